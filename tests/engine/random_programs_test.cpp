#include "support/random_scenario.hpp"
#include "support/sandbox.hpp"

namespace forerun::test {
namespace {

TEST_CASE("random programs end, repeat exactly, and agree between the two paths within 1%") {
  const char* wanted = std::getenv("FORERUN_RANDOM_PROGRAMS");
  for (int seed = 1; seed <= (wanted != nullptr ? std::atoi(wanted) : 100); ++seed) {
    RandomScenario scenario(seed);
    const auto platform = scenario.platform();
    const auto workload = scenario.workload();
    INFO("seed ", seed, "\n", platform, workload);
    const auto fast = predict(platform, workload);
    const auto exact = predict(platform, workload, "--exact");
    CHECK(fast.out == predict(platform, workload).out);
    CHECK(fast.time() == about(exact.time(), 0.01));
    CHECK(fast.number("/bytes_sent") == exact.number("/bytes_sent"));
    CHECK(fast.err != has("never received"));

    double sum = 0;
    for (const std::string part : {"compute", "gpu", "communication", "io", "idle"}) {
      sum += fast.number("/breakdown_s/" + part);
    }
    CHECK(sum == about(fast.time(), 1e-9));
  }
}

}  // namespace
}  // namespace forerun::test
