#include "cli/record_series.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <csignal>
#include <iostream>
#include <set>

#include "analysis/listing.hpp"
#include "core/error.hpp"
#include "core/io/files.hpp"
#include "core/process_pool.hpp"
#include "core/text.hpp"
#include "report/table.hpp"

namespace forerun::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view placeholder = "{ranks}";

std::string with_ranks(const std::string& text, int ranks) {
  return boost::replace_all_copy(text, placeholder, std::to_string(ranks));
}

fs::path command_file(const fs::path& folder, int ranks) {
  return folder / "logs" / fmt::format("{}-command.txt", ranks);
}

std::string command_text(const RecordingSeries& series) {
  return fmt::format("{}\n{}\n", series.preparation, fmt::join(series.command, " "));
}

bool is_recorded(const RecordingSeries& series, int ranks, const fs::path& folder) {
  const auto file = command_file(folder, ranks);
  return fs::exists(file) && read_source(file)->text == command_text(series);
}

void check_series(const RecordingSeries& series, const OutputFile& folder) {
  const auto has_placeholder = [](const std::string& word) {
    return word.find(placeholder) != std::string::npos;
  };
  if (std::ranges::none_of(series.command, has_placeholder))
    throw InputError({}, "the command has no {ranks}, so every recording would be the same",
                     "write it as in: mpirun -n {ranks} ./solver");
  const std::set distinct(series.ranks.begin(), series.ranks.end());
  if (distinct.size() < 3 || distinct.size() < series.ranks.size())
    throw InputError({}, "--ranks needs at least three numbers, all different",
                     "write it as in: --ranks 8,16,32,64");
  for (const int ranks : series.ranks) {
    if (const auto trace = folder.path / std::to_string(ranks);
        !folder.may_replace && fs::exists(trace) && !is_recorded(series, ranks, folder.path))
      throw InputError({}, trace.string() + " already exists, and was not recorded by this command",
                       "add --force to record it again, or learn from it with trace scale");
  }
}

// Runs a function that turns its process into a command, whose output goes to the log as it comes.
void run_logged(const std::function<void()>& become_command, const std::string& what, const fs::path& log) {
  bool has_succeeded = false;
  ProcessPool child(1);
  child.start(
      [&]() -> std::string {
        prctl(PR_SET_PDEATHSIG, SIGTERM);  // A launcher that is killed cannot end its ranks.
        const int file = creat(log.c_str(), 0666);
        for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) dup2(file, stream);
        become_command();
        return {};
      },
      [&](const ChildResult& end) { has_succeeded = end.cause == ChildResult::Cause::returned; });
  child.finish();
  if (!has_succeeded)
    throw InputError({}, what + " failed, and no model is learned",
                     "its output is in " + log.string() + "; the same command goes on from this size");
}

void require_ranks(const fs::path& trace, int ranks) {
  if (const int found = analysis::Listing({.workload = trace}).facts().job.ranks; found != ranks)
    throw InputError(
        {}, fmt::format("the run on {} ranks was recorded with {}", ranks, format_count(found, "rank")),
        "check that the command starts an MPI program, through the launcher of its MPI library");
}

// An earlier trace is replaced only once the new one is complete.
void record_size(const RecordingSeries& series, int ranks, const fs::path& folder) {
  const auto name = std::to_string(ranks);
  const auto size = format_count(ranks, "rank");
  if (!series.preparation.empty())
    run_logged(
        [&] {
          throw std::system_error(exec_command({"sh", "-c", with_ranks(series.preparation, ranks)}));
        },
        "the preparation for " + size, folder / "logs" / (name + "-prepare.txt"));
  auto command = series.command;
  for (auto& word : command) word = with_ranks(word, ranks);
  const auto unfinished = folder / (name + ".unfinished");
  run_logged(
      [&] {
        record(command, {unfinished, true}, 0);
      },
      "the run on " + size, folder / "logs" / (name + ".txt"));
  if (ranks == series.ranks.front()) require_ranks(unfinished, ranks);
  remove_trace(folder / name);
  fs::rename(unfinished, folder / name);
  write_file(command_file(folder, ranks), command_text(series));
}

}  // namespace

void show_stage(const std::string& stage) {
  std::cerr << report::printable(stage) << "...\n";
}

void record_series(const RecordingSeries& series, const OutputFile& folder) {
  check_series(series, folder);
  const OutputClaim claim({folder.path / "logs" / "claim", true});
  for (int done = 0; const int ranks : series.ranks) {
    const bool is_kept = !folder.may_replace && fs::exists(folder.path / std::to_string(ranks));
    show_stage(fmt::format("{} on {} ({} of {})", is_kept ? "Using the earlier recording" : "Recording",
                           format_count(ranks, "rank"), ++done, series.ranks.size()));
    if (!is_kept) record_size(series, ranks, folder.path);
  }
}

}  // namespace forerun::cli
