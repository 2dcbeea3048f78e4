#include "engine/summary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/text.hpp"
#include "platform/provenance.hpp"

namespace forerun {
namespace {

template <class T>
void append(std::vector<T>& to, const std::vector<T>& more) {
  to.insert(to.end(), more.begin(), more.end());
}

// A rank's time is that of its own lane, and it idles from its end to the run's.
void add_times(Result& result, const std::deque<Lane>& lanes) {
  for (const auto& lane : lanes) result.time = std::max(result.time, lane.clock());
  Seconds most_work;
  Rank busiest = 0;
  Rank next = 0;
  for (const auto& lane : lanes) {
    if (lane.rank() != next) continue;
    ++next;
    for (const auto category : Breakdown::categories) result.breakdown[category] += lane.times()[category];
    result.breakdown[Category::idle] += result.time - lane.clock();
    if (const Seconds work = lane.times()[Category::compute] + lane.times()[Category::gpu];
        work > most_work) {
      most_work = work;
      busiest = lane.rank();
    }
  }
  for (const auto category : Breakdown::categories) {
    result.breakdown[category] = result.breakdown[category] / result.ranks;
  }

  const Seconds mean_work = result.breakdown[Category::compute] + result.breakdown[Category::gpu];
  const bool counts_queueing = result.gpus.used > 0 && result.gpus.used < result.ranks;
  if (most_work - mean_work > result.time * 0.1 && !counts_queueing) {
    result.notes.push_back(fmt::format("The load is uneven: rank {} works for {}, and the mean rank for {}.",
                                       busiest, to_string(most_work), to_string(mean_work)));
  }
}

std::vector<Limit> find_limits(const Allocation& allocation, Seconds time) {
  auto& machine = allocation.machine;
  auto all = machine.fabric.links().limits();
  append(all, allocation.cpus.limits());
  append(all, allocation.gpus.limits());
  append(all, allocation.messaging.limits());
  append(all, {allocation.collectives.limit(), allocation.delays.limit()});
  if (machine.file_system) {
    append(all, machine.file_system->limits());
    machine.file_system->refine(all);
  }
  // In a pipeline no one link is busy for long, and yet the run waits for one after another.
  if (std::ranges::none_of(all, [&](const Limit& limit) { return limit.busy > time / 2; })) {
    for (auto& limit : all) {
      if (limit.busy_in_turn < std::max(limit.busy * 2, time / 3)) continue;
      limit.busy = std::min(limit.busy_in_turn, time);
      limit.resource.subject += ", and others like it in turn";
    }
  }
  // Rounded, so that links that are equally busy stand in the order in which they were first used.
  std::ranges::stable_sort(all, std::greater(),
                           [](const Limit& limit) { return static_cast<float>(limit.busy.value()); });
  std::set<std::string> seen;
  std::erase_if(all, [&](const Limit& limit) {
    return limit.busy == Seconds() || !seen.insert(limit.resource.parameter).second;
  });
  return all;
}

void add_usage(Result& result, const Allocation& allocation) {
  const auto& nodes = allocation.machine.network->nodes();
  int crowded_nodes = 0;
  for (NodeIndex node = 0; node < nodes.size(); ++node) {
    const auto& type = nodes[node];
    const auto threads = std::int64_t{allocation.placement.ranks_on(node)} * allocation.placement.threads();
    const auto add = [&](Usage& usage, std::int64_t used, int count) {
      usage.used += used;
      usage.held += threads > 0 ? count : 0;
      usage.available += count;
    };
    add(result.nodes, threads > 0 ? 1 : 0, 1);
    add(result.cores, std::min<std::int64_t>(threads, type.cores), type.cores);
    add(result.gpus, 0, type.gpus);
    if (threads > type.cores) ++crowded_nodes;
  }
  result.gpus.used = allocation.gpus.used();

  if (crowded_nodes > 0) {
    result.warnings.push_back(fmt::format("there are more threads than cores on {}; they share the cores",
                                          counted(crowded_nodes, "node")));
  }
  if (const auto idle = result.gpus.held - result.gpus.used; idle > 0) {
    result.warnings.push_back(fmt::format("{} of the {} in the job's nodes {} idle{}", idle,
                                          counted(result.gpus.held, "GPU"), idle == 1 ? "is" : "are",
                                          result.gpus.used == 0 ? ": the workload runs nothing on them"
                                                                : "; see ranks_per_node and ranks_per_gpu"));
  }
  if (result.gpus.used > 0 && result.gpus.used == result.gpus.held && result.ranks > result.gpus.used) {
    result.notes.push_back(
        fmt::format("{} take turns on {}.", counted(result.ranks, "rank"), counted(result.gpus.used, "GPU")));
  }
}

void warn_of_mismatches(Result& result, const Allocation& allocation) {
  if (const auto& [count, first] = allocation.stray_waits; count > 0) {
    result.warnings.push_back(
        fmt::format("a wait ({}, first at {}) names no open request, and returns at once",
                    counted(count, "time"), to_string(first)));
  }
  if (const auto where = allocation.collectives.first_size_mismatch()) {
    result.warnings.push_back(fmt::format(
        "ranks give different sizes to the collective at {}; each sends its own", to_string(*where)));
  }
  const auto unreceived = allocation.messaging.unreceived();
  if (unreceived.empty()) return;
  const auto& first = unreceived.front();
  result.warnings.push_back(fmt::format("nothing received {}; one is from rank {} to rank {}, with tag {}",
                                        counted(std::ssize(unreceived), "message"), first.source,
                                        first.destination, first.tag));
}

void add_assumptions(Result& result, const Platform& platform, const Workload& workload,
                     const Allocation& allocation) {
  const auto& facts = workload.program().facts();
  append(result.notes, facts.notes);
  if (const auto speed = workload.recorded_speed()) {
    result.notes.push_back(
        fmt::format("Recorded compute is scaled from cores of {} to this platform's.", to_string(*speed)));
  } else if (facts.has_recorded_compute) {
    result.notes.emplace_back(
        "Recorded compute keeps its duration; --set workload.recorded_on.cpu.speed=SPEED scales it.");
  }

  const bool uses_files = result.io.metadata_calls + result.io.data_reads + result.io.data_writes > 0;
  std::vector<std::string> parts{"node", "node_types"};
  if (result.nodes.used > 1 || uses_files || platform.simgrid_xml()) {
    parts.emplace_back("network");
    append(result.notes, allocation.machine.network->notes());
  }
  if (uses_files) parts.emplace_back("storage");
  append(result.notes, describe_sources(platform.document(), parts));
  if (result.messages > 0 || allocation.uses_collectives) {
    result.notes.push_back(allocation.machine.mpi.describe());
  }
  if (result.gpus.used > 0) {
    result.notes.emplace_back("Not modelled: GPU streams. A rank waits for each kernel and copy.");
  }
  if (uses_files) {
    result.notes.emplace_back("Not modelled: file caches and locks. Every call goes to the servers.");
  }
}

}  // namespace

Result summarise(const Platform& platform, const Workload& workload, const Allocation& allocation,
                 const std::deque<Lane>& lanes) {
  const auto& machine = allocation.machine;
  Result result{.platform = platform.name(),
                .workload = workload.name(),
                .ranks = allocation.placement.ranks(),
                .messages = allocation.messages,
                .bytes_sent = allocation.bytes_sent,
                .io = machine.file_system ? machine.file_system->counts() : IoCounts(),
                .warnings = input_warnings(workload, allocation)};
  add_usage(result, allocation);
  add_times(result, lanes);
  result.limits = find_limits(allocation, result.time);
  warn_of_mismatches(result, allocation);
  add_assumptions(result, platform, workload, allocation);
  return result;
}

std::vector<std::string> input_warnings(const Workload& workload, const Allocation& allocation) {
  auto warnings = allocation.machine.network->warnings();
  append(warnings, workload.program().facts().warnings);
  append(warnings, allocation.placement.warnings());
  return warnings;
}

}  // namespace forerun
