// The command sweep.
#include "study/run/sweep.hpp"

#include <fmt/core.h>

#include <algorithm>

#include <iostream>

#include "cli/commands.hpp"
#include "core/error.hpp"
#include "core/io/digest.hpp"
#include "core/io/files.hpp"
#include "core/text.hpp"
#include "report/progress.hpp"
#include "report/signatures.hpp"
#include "report/study/assumptions.hpp"
#include "report/study/outputs.hpp"
#include "report/study/reasoning.hpp"
#include "report/terminal.hpp"
#include "study/run/slurm.hpp"
#include "study/spec/overlaps.hpp"

namespace forerun::cli {
namespace {

void warn_of_invalid_designs(const study::Study& study, const study::Findings& findings) {
  const auto cannot_run = [](const study::Row& row) { return row.status != study::Status::planned; };
  const auto first = std::ranges::find_if(findings.rows, cannot_run);
  if (first == findings.rows.end()) return;
  warn(report::printable(fmt::format("{} cannot run; for {}: {}",
                                     format_count(std::ranges::count_if(findings.rows, cannot_run), "design"),
                                     name_of(study, first->point), first->reason)));
}

void submit(const study::Study& study, const study::Findings& findings, const SweepRequest& request) {
  const auto simulations = study.search ? study.search->runs : std::max<std::size_t>(findings.simulations, 1);
  const int tasks = static_cast<int>(std::min<std::size_t>(request.slurm_tasks, simulations));
  const auto jobs = study::submit_to_slurm(
      {study.title, request.folder, request.arguments, tasks, request.slurm_options, request.waits});
  if (request.waits) return;
  if (request.as_json) {
    std::cout << fmt::format("{{ \"format\": 1, \"array_job\": \"{}\", \"report_job\": \"{}\" }}\n",
                             jobs.array, jobs.report);
    return;
  }
  std::cout << fmt::format("Submitted job {}, an array of {}. Job {} follows it, and writes {}.\n",
                           jobs.array, format_count(tasks, "shard"), jobs.report,
                           (request.folder / "report.html").string());
}

// Returns the path of an empty marker file. If the marker exists, a sweep wrote this table and nobody has
// edited it since.
std::filesystem::path marker_path(std::string_view table, const std::filesystem::path& folder) {
  return folder / ".tables" / Digest().add(table).hex();
}

void report(const study::Study& study, const study::Findings& findings, const SweepRequest& request) {
  const auto table = report::to_csv(study, findings);
  const auto marker = marker_path(table, request.folder);
  make_folder(marker.parent_path());
  write_file(marker, "");
  write_file(request.folder / "runs.csv", table);
  write_file(request.folder / "report.html", report::to_html(study, findings));
  constexpr std::size_t max_warnings = 5;
  for (std::size_t i = 0; i < std::min(findings.warnings.size(), max_warnings); ++i)
    warn(report::printable(report::to_string(findings.warnings[i], findings)));
  if (findings.warnings.size() > max_warnings)
    warn(fmt::format("{} more warnings are in the report", findings.warnings.size() - max_warnings));
  if (request.as_json) {
    std::cout << report::to_json(study, findings);
  } else {
    std::cout << report::to_text(study, findings, wants_colour())
              << fmt::format("\n  Wrote {} and {}, which lists the assumptions.\n",
                             (request.folder / "runs.csv").string(),
                             (request.folder / "report.html").string());
  }
  if (!findings.verdict.reference)
    throw ProgramFailure(study.reference ? "the reference did not run" : "no design ran");
}

}  // namespace

void sweep(const SweepRequest& request) {
  const study::Study study(request.study, request.options);
  if (request.folder.empty() && !request.is_dry_run)
    throw InputError({}, "sweep needs a folder for its results", "add -o DIR, or --dry-run");
  const auto shard = request.shard ? study::parse_shard(*request.shard) : Share();
  const auto rank = launcher_rank().value_or(Share());
  const bool is_reporting_rank = rank.index == 0;

  report::PhaseProgress progress;
  study::RunnerOptions options{request.processes.value_or(rank.count > 1 ? 1 : usable_cores()), rank};
  if (is_reporting_rank) options.on_progress = [&](auto... state) { progress.update(state...); };
  study::Sweep sweep(study, options);
  progress.clear();
  const auto& findings = sweep.findings();
  if (request.is_dry_run) {
    for (const auto& overlap : study::overridden_settings(study)) warn(report::printable(overlap));
    if (is_reporting_rank)
      std::cout << (request.as_json ? report::to_json(study, findings)
                                    : report::plan_to_text(study, findings));
    return;
  }
  const auto in_folder = [&](const char* name) {
    return OutputFile{request.folder / name, request.may_replace};
  };
  const OutputClaim table_file(in_folder("runs.csv"), [&](std::string_view table) {
    const auto marker = marker_path(table, request.folder);
    return std::filesystem::exists(marker.parent_path()) ? std::filesystem::exists(marker)
                                                         : report::is_study_table(table);
  });
  const OutputClaim report_file(in_folder("report.html"), report::is_study_report);
  const OutputClaim script_file(request.uses_slurm ? in_folder("sweep.sbatch") : OutputFile(),
                                report::is_study_batch_script);
  if (is_reporting_rank) warn_of_invalid_designs(study, findings);
  const study::Store store(request.folder, request.merged);
  if (request.uses_slurm) {
    if (!is_reporting_rank) return;
    submit(study, findings, request);
    if (!request.waits) return;
  }

  const bool is_whole = sweep.run(store, shard);
  progress.clear();
  if (!is_reporting_rank) return;
  std::cerr << fmt::format(
      "Ran {}, and found {} already done{}.\n",
      format_count(static_cast<std::int64_t>(findings.simulated), "simulation"),
      format_integer(static_cast<std::int64_t>(findings.simulations - findings.simulated)),
      rank.count > 1 ? " by other ranks or runs" : "");
  if (is_whole) return report(study, findings, request);
  std::cerr << "This shard is done. When all shards are done, run the study without --shard; add --merge DIR "
               "for shards in other folders.\n";
}

}  // namespace forerun::cli
