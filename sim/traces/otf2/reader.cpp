#include "traces/otf2/reader.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/error.hpp"
#include "traces/otf2/thread_converter.hpp"

namespace forerun::traces {
namespace {

using namespace otf2;

// Returns the CPU threads of each rank, the main thread first. Without MPI, each process is a rank.
std::vector<std::vector<Thread>> threads_by_rank(const Archive& archive) {
  const auto& definitions = archive.definitions();
  std::map<std::uint32_t, std::vector<Thread>> by_process;
  std::unordered_map<std::uint64_t, std::uint32_t> process_of;
  for (const auto& thread : definitions.threads) {
    if (thread.is_gpu) continue;
    by_process[thread.process].push_back(thread);
    process_of[thread.id] = thread.process;
  }
  std::vector<std::vector<Thread>> ranks;
  for (const auto id : definitions.thread_of_rank) {
    if (!process_of.contains(id)) {
      throw InputError(Location::whole_file(archive.path()),
                       fmt::format("rank {} has no location", ranks.size()));
    }
    auto& threads = ranks.emplace_back(by_process[process_of[id]]);
    std::iter_swap(threads.begin(), std::ranges::find(threads, id, &Thread::id));
  }
  if (definitions.thread_of_rank.empty()) {
    for (const auto& [process, threads] : by_process) ranks.push_back(threads);
  }
  return ranks;
}

std::vector<int> recorded_hosts(const Definitions& definitions,
                                const std::vector<std::vector<Thread>>& ranks) {
  std::map<std::uint32_t, int> numbers;
  std::vector<int> hosts;
  for (const auto& threads : ranks) {
    const auto host = definitions.host_of_process.find(threads.front().process);
    if (host == definitions.host_of_process.end()) return {};
    hosts.push_back(numbers.try_emplace(host->second, static_cast<int>(numbers.size())).first->second);
  }
  return hosts;
}

std::unordered_map<std::uint64_t, ThreadSummary> summarise_threads(
    Archive& archive, Conversion& conversion, const std::vector<std::vector<Thread>>& ranks) {
  std::unordered_map<std::uint64_t, ThreadSummary> summaries;
  for (const auto& threads : ranks) {
    for (const auto& thread : threads) {
      auto& summary = summaries[thread.id];
      if (&thread != threads.data() && thread.events == 0) continue;  // it may have no file
      archive.read_events(thread, [&](const Event& event) { summary.add(event, conversion); });
    }
  }
  return summaries;
}

// A recorded thread that never calls MPI needs no rank thread, because the time of its work also passes on
// the rank's main thread.
Seconds convert_rank(Archive& archive, Conversion& conversion, Rank rank, const std::vector<Thread>& threads,
                     const std::unordered_map<std::uint64_t, ThreadSummary>& summaries) {
  std::uint64_t start = 0;
  Seconds duration;
  for (const auto& thread : threads) {
    const bool is_main = &thread == threads.data();
    const auto& summary = summaries.at(thread.id);
    if (is_main) start = summary.init_end.value_or(summary.first_time.value_or(0));
    if (!is_main && !summary.uses_mpi) continue;

    const int rank_thread =
        is_main ? rank : conversion.recording.add_thread(rank, conversion.recording.world().size());
    const auto* source =
        Source::keep({.name = fmt::format("{}, location {}", archive.path().string(), thread.id),
                      .kind = Source::Kind::events});
    ThreadConverter converter(conversion, rank, rank_thread, summary, start, source);
    archive.read_events(thread, [&](const Event& event) { converter.add(event); });
    duration = std::max(duration, converter.finish());
  }
  return duration;
}

}  // namespace

bool is_otf2(const std::filesystem::path& /*path*/, std::string_view head) {
  return head.size() > 2 && head.substr(2).starts_with(std::string_view("OTF2\0", 5));
}

std::unique_ptr<Program> read_otf2(const std::vector<std::filesystem::path>& files) {
  const auto whole = Location::whole_file(files.front());
  if (files.size() > 1) throw InputError(whole, "give only the anchor file of an OTF2 archive");
  Archive archive(files.front());
  const auto& definitions = archive.definitions();
  const auto ranks = threads_by_rank(archive);
  if (definitions.ticks_per_second == 0) throw InputError(whole, "the archive does not define its clock");

  auto recording = std::make_unique<Recording>(Pairing::Unpaired::repair);
  recording->world() = Communicator::world(static_cast<int>(ranks.size()));
  Conversion conversion{*recording, {definitions, *recording}, definitions.ticks_per_second};
  for (const auto& [region, name] : definitions.regions) {
    conversion.calls.emplace(region, classify(name));
    if (name.starts_with("EZTrace")) conversion.counting.is_per_peer = false;
  }
  const auto summaries = summarise_threads(archive, conversion, ranks);
  Seconds recorded_time;
  for (Rank rank = 0; rank < std::ssize(ranks); ++rank) {
    recorded_time = std::max(recorded_time, convert_rank(archive, conversion, rank, ranks[rank], summaries));
  }
  // The clock of an exported archive counts compute alone, and no run was timed.
  const bool is_exported = archive.creator() == "forerun";
  if (recorded_time == Seconds() && !is_exported) {
    throw InputError(whole, "the archive is empty: nothing happens after MPI_Init");
  }

  // A call that has records elsewhere lacks them only when its peer was MPI_PROC_NULL.
  for (const auto& name : conversion.calls_with_records)
    recording->trace_warnings.forget(name, without_records);
  for (const auto& thread : definitions.threads) {
    if (thread.is_gpu) {
      recording->trace_warnings.add("a GPU stream",
                                    "is not modelled from OTF2; waiting for it counts as compute", whole);
    }
  }
  const auto with_extension = [&](const char* extension) {
    return std::filesystem::path(files.front()).replace_extension(extension);
  };
  recording->finish(
      {.job = {.ranks = static_cast<int>(ranks.size()), .recorded_hosts = recorded_hosts(definitions, ranks)},
       .has_recorded_compute = true,
       .read_from = {files.front(), with_extension(".def"), with_extension("")},
       .recorded_time = is_exported ? std::nullopt : std::optional(recorded_time)});
  return recording;
}

}  // namespace forerun::traces
