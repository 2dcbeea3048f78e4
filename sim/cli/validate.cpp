// The command validate.
#include <fmt/core.h>

#include <iostream>

#include "cli/commands.hpp"
#include "core/error.hpp"
#include "core/io/files.hpp"
#include "core/io/input_files.hpp"
#include "core/text.hpp"
#include "report/progress.hpp"
#include "report/signatures.hpp"
#include "report/validation/outputs.hpp"

namespace forerun::cli {

void validate(const ValidateRequest& request) {
  const auto& inputs = request.inputs;
  auto cases = inputs.size() < 2 ? fit::read_cases(inputs.empty() ? "" : inputs.front())
                                 : std::vector{fit::Case{std::filesystem::path(inputs.front()).stem(),
                                                         inputs.front(),
                                                         {inputs.begin() + 1, inputs.end()}}};
  for (auto& validation_case : cases) {
    if (!request.machine.empty()) validation_case.machine = request.machine;
    if (request.median_limit) validation_case.median_limit = request.median_limit;
    if (request.p90_limit) validation_case.p90_limit = request.p90_limit;
  }
  register_input(request.baseline);
  for (const auto& validation_case : cases) {
    register_input(validation_case.platform);
    for (const auto& table : validation_case.tables) register_input(table);
  }
  require_distinct(request.junit, request.report);
  const OutputClaim junit_file({request.junit, request.may_replace}, report::is_validation_junit);
  const OutputClaim report_file({request.report, request.may_replace}, report::is_validation_report);

  report::PhaseProgress progress;
  auto options = request.options;
  options.on_progress = [&](std::size_t done, std::size_t total) {
    progress.update("simulated", done, total);
  };
  auto validation = fit::validate(cases, options);
  progress.clear();
  if (!request.baseline.empty()) fit::add_baseline(validation, request.baseline);

  for (const auto& warning : validation.warnings) warn(report::printable(warning));
  std::cout << (request.as_json ? report::to_json(validation) : report::to_text(validation)) << std::flush;
  if (!request.junit.empty()) write_file(request.junit, report::to_junit(validation));
  if (!request.report.empty()) write_file(request.report, report::to_html(validation));

  constexpr std::size_t max_named = 10;
  const auto failures = validation.failures();
  if (failures.empty()) return;
  auto message = "the validation has " + format_count(std::ssize(failures), "failure");
  for (std::size_t i = 0; i < std::min(failures.size(), max_named); ++i)
    message += "\n  " + report::printable(failures[i]);
  throw ProgramFailure(message);
}

}  // namespace forerun::cli
