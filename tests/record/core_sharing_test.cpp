#include "traces/native/core_sharing.hpp"

#include "support/sandbox.hpp"

namespace forerun::test {
namespace {

using namespace std::chrono_literals;

TEST_CASE("only the compute soon after a pause is taken to be slowed by other ranks on its core") {
  const auto corrected = [](traces::native::CoreSharing& sharing, double microseconds, auto call) {
    op::Compute work{.time = Seconds(microseconds * 1e-6)};
    sharing.correct({.call = call}, work);
    return work.time.value() * 1e6;
  };
  traces::native::CoreSharing shared(16);  // Four doublings slow the first 150 us by 24%.
  corrected(shared, 0, 1ms);
  CHECK(corrected(shared, 100, 1us) == about(76));
  CHECK(corrected(shared, 1000, 1us) == about(1000 - 12));
  CHECK(corrected(shared, 1000, 1ms) == about(1000));
  CHECK(corrected(shared, 1000, 1us) == about(1000 - 36));

  traces::native::CoreSharing alone(1);
  corrected(alone, 0, 1ms);
  CHECK(corrected(alone, 100, 1us) == about(100));
}

TEST_CASE("a synthetic workload refuses the keys that only correct a recording") {
  const Sandbox sandbox;
  for (const std::string key : {"core_sharing", "profiler_overhead"})
    check_refused(sandbox.forerun("run gpu-cluster stencil --set workload." + key + "=keep"),
                  {key + " is for a trace"});
}

}  // namespace
}  // namespace forerun::test
