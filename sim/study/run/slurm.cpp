#include "study/run/slurm.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <system_error>

#include "core/error.hpp"
#include "core/io/files.hpp"
#include "core/process_pool.hpp"
#include "core/text.hpp"

namespace forerun::study {
namespace {

namespace fs = std::filesystem;

// All text from the user is quoted, and comes after the first command, where sbatch no longer looks for
// options.
std::string batch_script(const SlurmPlan& plan) {
  auto command = shell_quoted(fs::read_symlink("/proc/self/exe").string());
  for (const auto& argument : plan.arguments) command += " " + shell_quoted(argument);
  return fmt::format(R"(#!/bin/sh
# As a task of an array, runs one shard of the study. Otherwise runs what is missing, and writes the report.
set -eu
cd {}
if [ -n "${{SLURM_ARRAY_TASK_ID:-}}" ]; then set -- --shard "$SLURM_ARRAY_TASK_ID/{}"; fi
exec {} -j "${{SLURM_CPUS_PER_TASK:-1}}" "$@"
)",
                     shell_quoted(fs::current_path().string()), plan.tasks, command);
}

// Slurm expands patterns such as %j anywhere in a log's path, but expands none if the path contains a
// backslash. In that case Slurm's default names are used, which it appends to --chdir unchanged.
void add_log_option(const SlurmPlan& plan, std::string_view pattern, std::vector<std::string>& words) {
  const auto folder = fs::absolute(plan.folder).string();
  if (folder.find('\\') != std::string::npos) return;
  std::string option = "--output=";
  for (const char letter : folder) option.append(letter == '%' ? 2 : 1, letter);
  words.push_back(fmt::format("{}/{}", option, pattern));
}

std::string hint_for(const SlurmPlan& plan, std::string_view output) {
  if (output.find("job array specification") != std::string_view::npos)
    return "--slurm-tasks must be less than MaxArraySize in `scontrol show config`";
  return plan.waits ? "the jobs' logs are in " + plan.folder.string() : "";
}

// Returns the job's number.
std::string sbatch(const SlurmPlan& plan, std::string_view log, const std::vector<std::string>& job_options) {
  std::vector<std::string> words{"sbatch", "--parsable",
                                 "--job-name=" + plan.title.substr(0, plan.title.find('\n')).substr(0, 64),
                                 "--chdir=" + fs::absolute(plan.folder).string()};
  add_log_option(plan, log, words);
  words.insert(words.end(), job_options.begin(), job_options.end());
  words.insert(words.end(), plan.options.begin(), plan.options.end());
  words.push_back(fs::absolute(plan.folder / "sweep.sbatch"));

  std::string job;
  ProcessPool child(1);
  child.start(
      [&]() -> std::string {
        // Jobs inherit the environment, and the report job must not mistake itself for a shard.
        unsetenv("SLURM_ARRAY_TASK_ID");
        throw std::system_error(exec_command(words), "cannot run it");
      },
      [&](const ChildResult& end) {
        const auto output = trimmed(end.text);
        if (end.cause != ChildResult::Cause::returned) {
          throw InputError({}, fmt::format("sbatch failed: {}", output), hint_for(plan, output));
        }
        job = output.substr(output.rfind('\n') + 1);  // A site's own messages may come first.
      });
  child.finish();
  return job.substr(0, job.find(';'));
}

}  // namespace

SlurmJobs submit_to_slurm(const SlurmPlan& plan) {
  make_folder(plan.folder);
  write_file(plan.folder / "sweep.sbatch", batch_script(plan));
  SlurmJobs jobs;
  jobs.array = sbatch(plan, "slurm-%A_%a.log", {fmt::format("--array=1-{}", plan.tasks)});
  std::vector<std::string> report_options{"--dependency=afterany:" + jobs.array};
  if (plan.waits) report_options.emplace_back("--wait");
  jobs.report = sbatch(plan, "slurm-%j.log", report_options);
  return jobs;
}

}  // namespace forerun::study
