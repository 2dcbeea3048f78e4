#include "traces/darshan/darshan.hpp"

#include <fmt/core.h>

#include <fstream>

#include "core/error.hpp"
#include "core/io/files.hpp"
#include "core/io/lines.hpp"
#include "core/text.hpp"
#include "traces/darshan/binary.hpp"
#include "traces/darshan/calls.hpp"
#include "traces/darshan/gaps.hpp"
#include "traces/darshan/stripes.hpp"
#include "traces/darshan/times.hpp"

namespace forerun::traces {
namespace {

namespace fs = std::filesystem;
using namespace darshan;

void read_file(Log& log, const fs::path& file) {
  const auto head = read_head(file);
  if (!is_darshan(file, head))
    throw InputError(Location::whole_file(file),
                     "the first file of the trace is a Darshan log, but this file is not");
  if (is_binary(head)) return read_binary(log, file, head);
  std::ifstream text(file);
  log.read(text, Source::keep({file.string()}));
}

// Refuses a log that does not say how much data its job moved.
void require_totals(const Log& log, const Location& where) {
  const auto traced = log.incomplete_modules.find("DXT_POSIX");
  if (traced != log.incomplete_modules.end() && !log.lines_of_modules.contains("POSIX"))
    throw InputError(
        traced->second, "DXT ran out of memory, so this text holds only some of the job's calls",
        "also give the output of darshan-parser for the same log, whose counters cover the other calls");
  if (log.counters.empty() && log.segments.empty())
    throw InputError(
        where, "the log has no records of POSIX, STDIO, MPI-IO, DFS or DXT_POSIX",
        log.listed_modules.empty()
            ? ""
            : "run darshan-parser with --show-incomplete, and without --total, --file or --perf");
}

void store_recorded_hosts(const Log& log, ProgramFacts& facts) {
  std::map<std::string, int> hosts;
  for (const auto& [rank, host] : log.hosts) {
    if (std::ssize(log.hosts) == log.ranks)
      facts.job.recorded_hosts.push_back(
          hosts.try_emplace(host, static_cast<int>(hosts.size())).first->second);
  }
}

void describe_modules(const Log& log, const Calls& calls, ProgramFacts& facts) {
  for (const std::string module : {"POSIX", "STDIO", "DFS"}) {
    const bool is_traced = module == "POSIX" && !log.segments.empty();
    if (log.incomplete_modules.contains(module)) {
      facts.warnings.push_back(
          fmt::format("Darshan ran out of memory for its {} records, so some files are missing", module));
    } else if (log.listed_modules.contains(module) && !log.lines_of_modules.contains(module) && !is_traced) {
      facts.warnings.push_back(
          fmt::format("the log has {} records that this text lacks, so their calls are missing; "
                      "darshan-parser prints them",
                      module));
    }
  }
  if (log.lines_of_modules.contains("DAOS") && !log.lines_of_modules.contains("DFS"))
    facts.warnings.emplace_back("the log's DAOS objects are not files, so their calls are missing");
  std::vector<std::string> skipped_modules;
  for (const auto& [module, lines] : log.lines_of_modules) {
    if (!calls.modules.contains(module) && !calls.totals.contains(module) && module != "LUSTRE")
      skipped_modules.push_back(fmt::format("{} ({})", module, format_count(lines, "line")));
  }
  if (!skipped_modules.empty())
    facts.details.push_back(
        fmt::format("These Darshan modules are not replayed, because they describe the same I/O at another "
                    "layer or describe no file calls: {}.",
                    join_words(skipped_modules)));
}

void add_notes_and_warnings(const Log& log, const Calls& calls, Seconds dropped, ProgramFacts& facts) {
  if (calls.is_reconstructed)
    facts.warnings.emplace_back(
        "the log has only counters for some or all calls, so their pattern is a reconstruction: the totals "
        "are Darshan's, but the order, offsets and timing are estimated");
  if (calls.kept < 1)
    facts.warnings.push_back(
        fmt::format("the log counts too many calls to replay, so up to {:.3g} metadata calls, syncs or "
                    "collective calls are merged into one",
                    1 / calls.kept));
  if (log.run_time > Seconds() && facts.recorded_io > log.run_time * 2)
    facts.warnings.emplace_back(
        "a rank spent longer in file calls than the job ran, so its threads overlapped or waited at pipes; "
        "the "
        "replay has one thread for each rank and no such waits, so its time does not predict the job's");
  describe_modules(log, calls, facts);
  facts.notes.emplace_back(
      "Darshan records only file I/O: the time between calls counts as compute, and ranks wait for each "
      "other "
      "only in collective calls and after long bursts of I/O.");
  if (!calls.collective_paths.empty())
    facts.notes.emplace_back(
        "The log does not show how the ranks' pieces of a collective call interleave, so each rank's part is "
        "assumed to be "
        "one block. Independent calls on finer pieces would be slower than predicted.");
  if (auto note = note_on_slow_target(log); !note.empty()) facts.notes.push_back(std::move(note));
  if (dropped > log.run_time / 100)
    facts.notes.push_back(
        fmt::format("Up to {} of a rank's time between calls is assumed to be a wait for the slowest rank's "
                    "I/O, and is dropped. If the rank was computing instead, as with a dedicated I/O server, "
                    "the run takes at least {}.",
                    to_string(dropped), to_string(facts.longest_gaps)));
  for (const auto& [module, moved] : calls.totals)
    facts.details.push_back(fmt::format("{} read {} B and wrote {} B of file data.", module,
                                        format_integer(byte_count(moved.first)),
                                        format_integer(byte_count(moved.second))));
}

}  // namespace

bool is_darshan(const fs::path& /*path*/, std::string_view head) {
  std::string text(head);
  strip_formatting(text);
  return is_binary(head) ||
         lower_case(single_spaced(text)).find("# darshan log version") != std::string::npos;
}

std::unique_ptr<Program> read_darshan(const std::vector<fs::path>& files) {
  Log log;
  for (const auto& file : files) read_file(log, file);
  require_totals(log, Location::whole_file(files.front()));
  ProgramFacts facts{.job = {log.ranks}, .has_recorded_compute = true, .read_from = files};
  if (log.run_time > Seconds()) facts.recorded_time = log.run_time;
  facts.recorded_io = io_time_of_slowest_rank(log);
  store_recorded_hosts(log, facts);

  auto recording = std::make_unique<Recording>(Pairing::Unpaired::keep);
  recording->world() = Communicator::world(log.ranks);
  recording->trace_warnings = log.trace_warnings;
  Calls calls;
  add_striped_files(log, *recording);
  gather_calls(log, *recording, calls);
  const auto gaps = write_threads(log, calls, facts.recorded_io, *recording);
  facts.unexplained_time = gaps.unexplained + calls.exchange;
  facts.logged_compute = gaps.compute;
  for (const auto& [module, moved] : calls.totals) facts.logged_bytes += moved.first + moved.second;
  facts.longest_gaps = gaps.recorded;
  add_notes_and_warnings(log, calls, gaps.dropped, facts);
  recording->finish(std::move(facts));
  return recording;
}

}  // namespace forerun::traces
