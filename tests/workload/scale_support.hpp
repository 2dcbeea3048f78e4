// Helpers for the tests that learn and compare models.
#pragma once

#include <fmt/core.h>

#include <map>
#include <nlohmann/json.hpp>

#include "support/sandbox.hpp"

namespace forerun::test {

inline std::string pattern(const std::string& name) {
  return read_file(source_folder() / "tests/workload/patterns" / (name + ".yaml"));
}

// Exports the workload at each number of ranks, and returns the names of the traces.
inline std::string traced(const Sandbox& box, const std::string& workload, const std::vector<int>& sizes,
                          const std::string& ending = "trace") {
  box.write("w.yaml", workload);
  std::string names;
  for (const int ranks : sizes) {
    const auto name = fmt::format("{}.{}", ranks, ending);
    const auto output = box.forerun(fmt::format("trace export w.yaml --ranks {} -f -o {}", ranks, name));
    REQUIRE_MESSAGE(output.status == 0, output.err);
    names += name + " ";
  }
  return names;
}

// Learns m.yaml from the traces.
inline Output learned(const Sandbox& box, const std::string& traces, const std::string& options = "--json") {
  auto output = box.forerun(fmt::format("trace scale {} -f -o m.yaml {}", traces, options));
  REQUIRE_MESSAGE(output.status == 0, output.err);
  return output;
}

// Returns the relative difference in each metric of `trace compare --json`.
inline std::map<std::string, double> differences(const Output& compared) {
  std::map<std::string, double> all;
  for (const auto& metric : nlohmann::json::parse(compared.text("/metrics")))
    all[metric["name"]] = metric["difference"];
  return all;
}

}  // namespace forerun::test
