#include <fmt/core.h>

#include "audit/audit.hpp"
#include "support/random_scenario.hpp"

namespace forerun::test {
namespace {

// FORERUN_RANDOM_PROGRAMS asks for more.
int count_programs(int usual) {
  const char* wanted = std::getenv("FORERUN_RANDOM_PROGRAMS");
  return wanted != nullptr ? std::atoi(wanted) : usual;
}

// Whether the time moves when a latency changes in its ninth digit. Then rounding alone can move it.
bool is_chaotic(const std::string& platform, const std::string& workload, double usual_time) {
  return std::ranges::any_of(std::array{1, 2, 3, 4}, [&](int step) {
    const auto nudged =
        predict(platform, workload, fmt::format("--set platform.network.link.latency=600.00000{}ns", step));
    return std::abs(nudged.time() / usual_time - 1) > 0.002;
  });
}

void compare(const std::string& subject, const std::string& platform, const std::string& workload,
             const std::vector<std::string>& options, Findings& findings) {
  findings.count("programs");
  const auto usual = predict(platform, workload);
  if (usual.status != 0) return findings.fault(subject, usual.err + platform + workload);
  if (usual.number("/skipped_s") > 0) findings.count("programs with a skipped loop");
  for (const auto& option : options) {
    findings.count("comparisons");
    const auto other = predict(platform, workload, option);
    const auto name = fmt::format("{} {}", subject, option);
    if (other.status != 0) return findings.fault(name, fmt::format("{}{}{}", other.err, platform, workload));
    if (other.text("/notes") == has("of each epoch's")) findings.count("runs through a window");
    for (const std::string field :
         {"/time_s", "/io/data_bytes_written", "/io/data_bytes_read", "/bytes_sent"}) {
      const double difference = std::abs(other.number(field) - usual.number(field));
      const bool is_slight = difference < 0.05 * usual.number(field);
      if (difference > 0.01 * usual.number(field))
        findings.fault((is_slight && is_chaotic(platform, workload, usual.time()) ? "chaotic " : "") + name,
                       fmt::format("{} is {}, and otherwise {}\n{}{}", field, other.number(field),
                                   usual.number(field), platform, workload));
    }
  }
}

TEST_CASE("audit: the default path, --exact and --report agree on random programs") {
  audit("agreement", [](Findings& findings) {
    for (int seed = 1; seed <= count_programs(40); ++seed) {
      RandomScenario scenario(1000 + seed);
      const auto platform = scenario.platform();
      compare(fmt::format("program {}", seed), platform, scenario.workload(), {"--exact", "--report r.html"},
              findings);
    }
  });
}

TEST_CASE("audit: the default path, --exact and --report agree on long loops over files") {
  audit("agreement on files", [](Findings& findings) {
    for (int seed = 1; seed <= count_programs(40); ++seed) {
      RandomScenario scenario(2000 + seed);
      const auto platform = scenario.storage_platform();
      compare(fmt::format("loop {}", seed), platform, scenario.file_loop(), {"--exact", "--report r.html"},
              findings);
    }
  });
}

TEST_CASE("audit: any window agrees with the whole epochs") {
  audit("windows", [](Findings& findings) {
    for (int seed = 1; seed <= count_programs(40); ++seed) {
      RandomScenario scenario(3000 + seed);
      const auto platform = scenario.storage_platform();
      compare(fmt::format("training {}", seed), platform, scenario.training(),
              {"--set workload.training.window=1", "--set workload.training.window=50"}, findings);
    }
  });
}

}  // namespace
}  // namespace forerun::test
