#include "traces/native/recording_notes.hpp"

#include <fmt/core.h>

#include <set>

#include "core/text.hpp"
#include "traces/native/operations.hpp"

namespace forerun::traces::native {
namespace {

// A time below this share of the run gets no note.
constexpr double min_reported_share = 0.1;

// Returns a note on the recorded I/O and compute that the replay omits, or an empty string if there is
// little.
std::string left_out_note(const ProcessRankMap& rank_map, const RecordingSummary& totals, Seconds wall_time) {
  std::set<const Process*> rank_process_set;
  for (const auto& rank_processes : rank_map.ranks)
    rank_process_set.insert(rank_processes.processes.begin(), rank_processes.processes.end());
  Seconds non_rank_time;
  for (const auto& process : rank_map.processes) {
    if (!rank_process_set.contains(&process)) non_rank_time += to_seconds(process.threads.at(0).busy);
  }
  Bytes io_bytes;
  for (const auto& [path, traffic] : totals.io_outside_mpi)
    io_bytes += traffic.reads.bytes + traffic.writes.bytes;
  const Seconds compute = totals.compute_outside_mpi / static_cast<double>(rank_map.ranks.size());

  std::vector<std::string> parts;
  if (io_bytes > Bytes()) parts.push_back(to_string(io_bytes) + " of file I/O");
  if (compute > std::max(wall_time * min_reported_share, Seconds(0.01)))
    parts.push_back(to_string(compute) + " of compute per rank, on average,");
  if (!parts.empty()) parts = {join_words(parts) + " before MPI_Init or after MPI_Finalize"};
  if (non_rank_time > std::max(wall_time * min_reported_share, Seconds(0.01)))
    parts.push_back(to_string(non_rank_time) + " of work in processes that belong to no rank");
  return parts.empty() ? "" : "Left out: " + join_words(parts, "and also") + ".";
}

}  // namespace

void add_recording_notes(const ProcessRankMap& rank_map, const RecordingSummary& totals, Seconds wall_time,
                         ProgramFacts& facts) {
  const Seconds total_rank_time = wall_time * static_cast<double>(rank_map.ranks.size());
  auto& notes = facts.notes;
  facts.details.push_back(fmt::format("The recorded run took {} on {} ({}).", to_string(wall_time),
                                      format_count(totals.hosts, "host"),
                                      totals.facts.contains("cpu") ? totals.facts.at("cpu") : "unknown CPU"));
  if (const double share = totals.times.off_cpu / total_rank_time; share > min_reported_share) {
    notes.push_back(fmt::format(
        "Between recorded calls, the ranks were off the CPU for {:.0f}% of the recording, and that time "
        "is left out. This is correct if they waited for a core. If they waited for a worker "
        "in a way that is not recorded, or for a GPU that was not recorded, the prediction is too short.",
        100 * share));
  }
  if (totals.poll_gap_time > totals.times.compute * min_reported_share)
    facts.details.push_back(fmt::format(
        "{} spent between polls counts as waiting, not as compute (gaps under 1 us, and waking from sleeps).",
        to_string(totals.poll_gap_time)));
  if (totals.compute_between_polls > wall_time * min_reported_share)
    notes.push_back(fmt::format(
        "Up to {} of a rank's compute consists of short intervals in polling loops that succeeded. If  "
        "the program was only waiting there, the prediction is too long by that much.",
        to_string(totals.compute_between_polls)));
  if (auto left_out = left_out_note(rank_map, totals, wall_time); !left_out.empty())
    notes.push_back(std::move(left_out));
  if (!totals.datasets.empty())
    facts.details.emplace_back(
        "HDF5's recorded file calls are replayed, except where workload.datasets changes a layout.");
}

std::string spinning_threads_warning(const ProcessRankMap& rank_map) {
  std::map<std::string, double> threads_by_host;
  for (const auto& rank_processes : rank_map.ranks) {
    const Process& process = *rank_processes.processes.front();
    const auto numeric_property = [&](const char* key) {
      return process.facts.contains(key) ? parse_number(process.facts.at(key)).value_or(0) : 0;
    };
    const double threads = numeric_property("spinning_threads");
    if (threads < 2) continue;
    threads_by_host[process.host] += threads;
    if (threads_by_host[process.host] <= numeric_property("cores")) continue;
    return fmt::format(
        "OpenMP threads outnumbered the cores of {}, so their spinning may count as compute; record with "
        "OMP_WAIT_POLICY=passive",
        process.host);
  }
  return {};
}

}  // namespace forerun::traces::native
