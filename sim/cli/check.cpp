// The command check.
#include <algorithm>
#include <iostream>

#include "analysis/inspect.hpp"
#include "cli/commands.hpp"
#include "config/yaml.hpp"
#include "report/study/reasoning.hpp"
#include "study/run/sweep.hpp"
#include "study/spec/detection.hpp"

namespace forerun::cli {
namespace {

analysis::Inspection inspect_study(const std::string& file, const std::vector<Override>& overrides) {
  const study::Study study(file, {overrides});
  const study::Sweep sweep(study, {.processes = usable_cores()});
  analysis::Inspection inspection{
      "study " + study.title + ": " + (study.search ? "a search" : report::scope_of(study, sweep.findings())),
      study.tree};
  for (const auto& row : sweep.findings().rows) {
    if (row.status != study::Status::planned)
      inspection.warnings.push_back(name_of(study, row.point) + " cannot run: " + row.reason);
  }
  return inspection;
}

}  // namespace

void check(const std::string& file, const std::vector<Override>& overrides) {
  auto [summary, resolved, warnings] =
      study::is_study(file) ? inspect_study(file, overrides) : analysis::inspect(file, overrides);
  for (const auto& warning : warnings) warn(warning);
  std::ranges::replace(summary, '\n', ' ');  // The summary must stay a single YAML comment.
  std::cout << "# " << summary << "\n" << to_yaml(resolved);
}

}  // namespace forerun::cli
