// The command run.
#include <unistd.h>

#include <chrono>
#include <iostream>

#include "analysis/predict.hpp"
#include "cli/commands.hpp"
#include "cli/interruption.hpp"
#include "config/yaml.hpp"
#include "core/error.hpp"
#include "core/host_memory.hpp"
#include "core/io/files.hpp"
#include "report/json.hpp"
#include "report/perfetto.hpp"
#include "report/progress.hpp"
#include "report/run_html.hpp"
#include "report/signatures.hpp"
#include "report/terminal.hpp"

namespace forerun::cli {

void run(const Scenario& scenario, const RunOptions& options) {
  require_distinct(options.report, options.timeline);
  report_interruptions();
  prefer_huge_pages(Bytes(64e6));  // enough for a few thousand ranks
  const auto start = std::chrono::steady_clock::now();
  report::ProgressBar bar(std::cerr, isatty(STDERR_FILENO) != 0);
  Listener listener;
  listener.on_warning = [&](const std::string& warning) {
    bar.clear();
    warn(warning);
  };
  listener.on_progress = [&](double fraction, Seconds simulated) {
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    note_progress(fraction, simulated);
    bar.update(fraction, simulated, Seconds(elapsed.count()));
  };
  Timeline timeline;
  if (!options.report.empty() || !options.timeline.empty()) listener.timeline = &timeline;

  traces::Recordings recordings;
  engine::Simulation simulation(scenario, recordings, listener);
  const OutputClaim report_file({options.report, options.may_replace}, report::is_run_report);
  const OutputClaim timeline_file({options.timeline, options.may_replace}, report::is_timeline);
  Result result;
  try {
    result = analysis::predict(simulation);
    analysis::try_advice(scenario, recordings, options.trials, result);
  } catch (const ProgramFailure& failure) {
    const auto title = simulation.jobs.front().workload().name() + " on " + simulation.platform.name();
    if (!options.report.empty())
      write_file(options.report,
                 report::to_failure_page(title, failure.what(), timeline, to_yaml(simulation.resolved())));
    if (!options.timeline.empty()) write_file(options.timeline, report::to_perfetto(Result(), timeline));
    throw;
  }
  bar.clear();
  std::cout << (options.as_json ? report::to_json(result)
                                : report::to_text(result, wants_colour(), options.is_verbose))
            << std::flush;
  if (!options.report.empty())
    write_file(options.report, report::to_html(result, timeline, to_yaml(simulation.resolved())));
  if (!options.timeline.empty()) write_file(options.timeline, report::to_perfetto(result, timeline));
}

}  // namespace forerun::cli
