#include "analysis/summary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "analysis/assumptions.hpp"
#include "analysis/insensitive_time.hpp"
#include "analysis/overridden.hpp"
#include "core/text.hpp"
#include "platform/node_list.hpp"

namespace forerun::analysis {
namespace {

using Copies = std::vector<const engine::Job::Copy*>;

template <class T>
void append(std::vector<T>& to, const std::vector<T>& more) {
  to.insert(to.end(), more.begin(), more.end());
}

// Copies of a job have the same things to say.
void drop_repeats(std::vector<std::string>& lines) {
  std::set<std::string> seen;
  std::erase_if(lines, [&](const std::string& line) { return !seen.insert(line).second; });
}

// A rank's time is that of its own thread, and it idles from its end to the run's.
void add_times(Result& result, const Copies& copies) {
  Seconds most_work;
  Rank busiest = 0;
  int present = 0;
  for (const auto* copy : copies) {
    for (const auto& thread : copy->threads) {
      const bool is_absent =
          copy->allocation.nccl.has_absentees() && thread.clock() == copy->allocation.began;
      if (!thread.is_ranks_own() || is_absent) continue;
      ++present;
      for (const auto category : Breakdown::categories)
        result.breakdown[category] += thread.times()[category];
      result.breakdown[Category::idle] += result.time - thread.clock();
      if (const Seconds work = thread.times()[Category::compute] + thread.times()[Category::gpu];
          work > most_work) {
        most_work = work;
        busiest = thread.rank();
      }
    }
  }
  for (const auto category : Breakdown::categories) {
    result.breakdown[category] = result.breakdown[category] / present;
  }

  const Seconds mean_work = result.breakdown[Category::compute] + result.breakdown[Category::gpu];
  const auto gpus = copies.front()->allocation.gpus.used();
  const bool counts_queueing =
      gpus > 0 && gpus < result.ranks && !copies.front()->allocation.nccl.has_absentees();
  if (most_work - mean_work > result.time * 0.1 && !counts_queueing && copies.size() == 1) {
    result.notes.push_back({fmt::format("The load is uneven: rank {} works for {}, and the mean rank for {}.",
                                        busiest, to_string(most_work), to_string(mean_work)),
                            (most_work - mean_work) / result.time});
  }
}

// Returns the time that windows stood for, without being simulated.
Seconds add_epochs(Result& result, const Copies& copies) {
  Seconds skipped;
  double trainers = 0;
  for (const auto* copy : copies) {
    for (const auto& thread : copy->threads) {
      const engine::EpochStats* marks = thread.marks();
      if (marks == nullptr) continue;
      skipped = std::max(skipped, marks->skipped);
      if (marks->epochs.empty() || (trainers > 0 && marks->epochs.size() != result.epochs.size())) continue;
      result.epochs.resize(marks->epochs.size());
      ++trainers;
      for (std::size_t at = 0; const auto& [time, data_stall, in_mpi] : marks->epochs) {
        auto& mean = result.epochs[at++];
        mean = {mean.time + (time - mean.time) / trainers,
                mean.data_stall + (data_stall - mean.data_stall) / trainers,
                mean.in_mpi + (in_mpi - mean.in_mpi) / trainers};
      }
    }
  }
  return skipped;
}

void warn_of_crowded_loaders(Result& result, const Nodes& nodes, const engine::Job& job) {
  const int workers = job.workload().program().facts().loader_workers;
  const auto& placement = job.copies().front().allocation.placement;
  const NodeIndex node = placement.nodes().front();
  if (const int all = workers * placement.ranks_on(node); all > nodes[node].cores)
    result.warnings.push_back(
        fmt::format("a node has {} and {}; their compute is simulated as if each had one",
                    counted(all, "loader worker"), counted(nodes[node].cores, "core")));
}

std::vector<Bottleneck> find_limits(engine::Machine& machine, const Copies& copies, Seconds time) {
  auto all = machine.bottlenecks();
  for (const auto* copy : copies) append(all, copy->allocation.bottlenecks());
  if (copies.front()->steady_state) copies.front()->steady_state->add_to(all);
  if (machine.file_system) machine.file_system->refine(all);
  // In a pipeline no one link is busy for long, and yet the run waits for one after another.
  if (std::ranges::none_of(all, [&](const Bottleneck& limit) { return limit.busy > time / 2; })) {
    for (auto& limit : all) {
      if (limit.busy_in_turn < std::max(limit.busy * 2, time / 3)) continue;
      limit.busy = std::min(limit.busy_in_turn, time);
      limit.resource.subject += ", and others like it in turn";
      // Only a faster resource helps here. A remedy that adds more of them does not.
      if (limit.resource.remedy.find(limit.resource.parameter) == std::string::npos)
        limit.resource.remedy.clear();
    }
  }
  // Rounded, so that links that are equally busy stand in the order in which they were first used.
  std::ranges::stable_sort(all, std::greater(),
                           [](const Bottleneck& limit) { return static_cast<float>(limit.busy.value()); });
  std::set<std::string> seen;
  std::erase_if(all, [&](const Bottleneck& limit) {
    return limit.busy == Seconds() || !seen.insert(limit.resource.parameter).second;
  });
  return all;
}

// The ranks' own work grows as their windows say, and all else as the whole time does.
void stretch_limits(Result& result, const Copies& copies, double usual) {
  Breakdown skipped;
  for (const auto* copy : copies) {
    for (const auto& thread : copy->threads) {
      for (const auto category : {Category::compute, Category::gpu})
        skipped[category] +=
            thread.marks() != nullptr ? thread.marks()->skipped_on[category] / result.ranks : Seconds();
    }
  }
  for (auto& [resource, busy, busy_in_turn] : result.bottlenecks) {
    const auto category = resource.area == "compute"    ? Category::compute
                          : resource.area == "the GPUs" ? Category::gpu
                                                        : Category::idle;
    const Seconds all = result.breakdown[category];
    busy = std::min(result.time,
                    busy * (skipped[category] > Seconds() ? all / (all - skipped[category]) : usual));
  }
  std::ranges::stable_sort(result.bottlenecks, std::greater(), &Bottleneck::busy);
}

void add_usage(Result& result, const Nodes& nodes, const Copies& copies) {
  std::vector<std::int64_t> threads_on(nodes.size());  // the most, where jobs take turns
  std::int64_t gpus_used = 0;
  for (const auto* copy : copies) {
    const auto& placement = copy->allocation.placement;
    for (const NodeIndex node : placement.nodes()) {
      threads_on[node] =
          std::max(threads_on[node], std::int64_t{placement.ranks_on(node)} * placement.threads());
    }
    gpus_used += copy->allocation.nccl.has_absentees() ? placement.ranks() : copy->allocation.gpus.used();
  }
  int crowded_nodes = 0;
  for (NodeIndex node = 0; node < nodes.size(); ++node) {
    const auto& type = nodes[node];
    const auto threads = threads_on[node];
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
  result.gpus.used = std::min(gpus_used, result.gpus.held);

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
  if (result.gpus.used > 0 && result.gpus.used == result.gpus.held && result.ranks > gpus_used &&
      result.jobs.empty()) {
    result.notes.push_back(
        {fmt::format("{} take turns on {}.", counted(result.ranks, "rank"), counted(result.gpus.used, "GPU")),
         result.share_of(Category::gpu)});
  }
}

void warn_of_mismatches(Result& result, const engine::JobContext& allocation) {
  if (const auto& [count, first] = allocation.stray_waits; count > 0) {
    result.warnings.push_back(
        fmt::format("a wait ({}, first at {}) names no open request, and returns at once",
                    counted(count, "time"), to_string(first)));
  }
  if (const auto calls = allocation.file_calls_as_recorded; calls > 0) {
    result.warnings.push_back(fmt::format("the platform has no storage, so the recorded time stands for {}",
                                          counted(calls, "file call")));
  }
  if (const auto where = allocation.collectives.first_size_mismatch()) {
    result.warnings.push_back(fmt::format(
        "ranks give different sizes to the collective at {}; each sends its own", to_string(*where)));
  }
  if (const auto where = allocation.nccl.first_size_mismatch()) {
    result.warnings.push_back(fmt::format(
        "ranks give different sizes to the NCCL collective at {}; the largest counts", to_string(*where)));
  }
  const auto unreceived = allocation.messaging.unreceived();
  if (unreceived.empty()) return;
  const auto& first = unreceived.front();
  result.warnings.push_back(fmt::format("nothing received {}; one is from rank {} to rank {}, with tag {}",
                                        counted(std::ssize(unreceived), "message"), first.source,
                                        first.destination, first.tag));
}

void add_recorded_times(Result& result, const ProgramFacts& facts) {
  result.recorded_time = facts.recorded_time;
  result.recorded_io = facts.recorded_io;
  result.unexplained_time = facts.unexplained_time;
}

JobResult result_of(const engine::Job& job, Seconds alone) {
  const auto& workload = job.workload();
  const auto copies = static_cast<int>(job.copies().size());
  return {.name = workload.name(),
          .copies = copies,
          .ranks = copies * workload.job().ranks,
          .nodes = static_cast<int>(job.nodes().size()),
          .node_list = to_node_list(job.nodes()),
          .start = workload.start(),
          .wait = std::max(job.began() - workload.start(), Seconds()),
          .time = job.ended() - job.began(),
          .alone = alone};
}

}  // namespace

Result summarise(const Platform& platform, engine::Machine& machine, const std::deque<engine::Job>& jobs,
                 const std::vector<Seconds>& alone) {
  Result result{.platform = platform.name(),
                .ranks = machine.ranks,
                .io = machine.file_system ? machine.file_system->counts() : IoCounts(),
                .warnings = input_warnings(machine, jobs)};
  Copies copies;
  for (const auto& job : jobs) {
    for (const auto& copy : job.copies()) copies.push_back(&copy);
    result.time = std::max(result.time, job.ended());
    if (!alone.empty()) result.jobs.push_back(result_of(job, alone[result.jobs.size()]));
  }
  add_times(result, copies);
  add_usage(result, machine.network->nodes(), copies);
  const Seconds simulated = result.time - add_epochs(result, copies);
  result.bottlenecks = find_limits(machine, copies, simulated);
  if (simulated < result.time) stretch_limits(result, copies, result.time / simulated);
  for (const auto* copy : copies) {
    double messages = 0;
    for (const auto& thread : copy->threads) {
      messages += thread.account().messages;
      result.bytes_sent += thread.account().sent;
    }
    result.messages += std::llround(messages);
    if (const auto use = copy->allocation.gpu_memory.use();
        use.peak_reserved > result.allocations.peak_reserved)
      result.allocations = use;
  }
  for (const auto& job : jobs) {
    warn_of_crowded_loaders(result, machine.network->nodes(), job);
    append(result.recipes, job.workload().program().facts().recipes);
  }
  for (const auto* copy : copies) {
    if (copy->steady_state) copy->steady_state->add_to(result);
    warn_of_mismatches(result, copy->allocation);
  }
  if (jobs.size() == 1) add_recorded_times(result, jobs.front().workload().program().facts());
  add_assumptions(result, platform, machine, jobs);
  warn_of_overridden_settings(result, platform, jobs);
  add_insensitive_times(result, platform, machine, jobs);
  drop_repeats(result.warnings);
  return result;
}

std::vector<std::string> input_warnings(const engine::Machine& machine, const std::deque<engine::Job>& jobs) {
  auto warnings = machine.network->warnings();
  for (const auto& job : jobs) {
    append(warnings, job.workload().program().facts().warnings);
    for (const auto& copy : job.copies()) append(warnings, copy.allocation.placement.warnings());
  }
  drop_repeats(warnings);
  return warnings;
}

}  // namespace forerun::analysis
