#include "model/cpu/measured_compute.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"

namespace forerun::model {

MeasuredCompute::MeasuredCompute(JobContext& job)
    : job_(job), recorded_(read_recorded_cpu(job.workload, job.facts)) {
  if (job.first_node().has_recorded_cpu) recorded_.cpu.reset();
  if (!changes_processor()) return;
  add_scalers();
  assumes_memory_bound_ = recorded_.states_bandwidth && !job.facts.has_counters_throughout &&
                          std::ranges::count(recorded_.memory_bound, std::optional<double>()) > 0 &&
                          std::ranges::any_of(uncertain_moves_, &TimeScaler::depends_on_memory_bound);
}

// A rank keeps its slot if its node has as many ranks as it had. Otherwise it is compared with the first rank
// of its recorded node, which was in the fullest NUMA domain.
void MeasuredCompute::add_scalers() {
  const auto& placement = job_.placement;
  const auto& nodes = job_.network.nodes();
  for (Rank rank = 0; rank < placement.ranks(); ++rank) {
    const NodeIndex node = placement.node_of(rank);
    const int ranks = placement.ranks_on(node);
    const int recorded_ranks = recorded_.sharers.empty() ? ranks : recorded_.sharers[rank];
    const CpuSpec& cpu = nodes[node].cpu;
    const std::array key{nodes.type_index(node), ranks, recorded_ranks, placement[rank].slot};
    if (!scalers_.contains(key)) {
      const auto before = recorded_.cores(cpu, recorded_ranks);
      const auto after = cores_of({cpu, placement.binding(), ranks, placement.threads()});
      for (int slot = 0; slot < ranks; ++slot)
        scalers_.try_emplace({key[0], ranks, recorded_ranks, slot},
                             before[recorded_ranks == ranks ? slot : 0], after[slot]);
      for (int slot = 0; slot < ranks; ++slot)
        uncertain_moves_.push_back(recorded_.anchor ? TimeScaler(cores_of_anchor(), after[slot])
                                                    : scalers_.at({key[0], ranks, recorded_ranks, slot}));
      if (recorded_.anchor && !to_anchor_) to_anchor_.emplace(before.front(), cores_of_anchor());
    }
    scaler_of_rank_.push_back(&scalers_.at(key));
  }
}

RankCores MeasuredCompute::cores_of_anchor() const {
  const CpuSpec& cpu = recorded_.anchor.value();
  const int threads = job_.placement.threads();
  const int most = std::max(cpu.cores / threads, 1);
  return cores_of({cpu, job_.placement.binding(), std::min(recorded_.ranks_on_anchor.value_or(most), most),
                   threads})
      .front();
}

ScaledTime MeasuredCompute::scale(Rank rank, op::Compute work) {
  if (!changes_processor()) {
    const Seconds time = work.time_on(job_.placement.threads(), recorded_.threads);
    return {.core = time, .busy_threads = time > Seconds() ? work.cpu_time(recorded_.threads) / time : 1};
  }
  const auto stated = recorded_.states_bandwidth ? recorded_.memory_bound[work.phase] : 0.0;
  has_assumed_ |= !stated && !work.has_counters() && work.time > Seconds();
  if (work.working_set == Bytes()) work.working_set = recorded_.working_set;
  const MemoryBound share{stated, job_.machine.assumed_memory_bound};
  // Whatever share is assumed, the time on the anchor stays as it was measured.
  if (to_anchor_ && !stated && work.time > Seconds() && share.assumed != Machine::typical_memory_bound)
    work = work.part(to_anchor_->scale(work, {{}, Machine::typical_memory_bound}).total() /
                     to_anchor_->scale(work, share).total());
  return scaler_of_rank_[rank]->scale(work, share);
}

std::optional<double> MeasuredCompute::error() const {
  std::optional<double> largest;
  for (const auto& scaler : uncertain_moves_)
    largest = std::max(largest, std::optional(scaler.error(job_.facts.has_counters_throughout)));
  return largest;
}

void MeasuredCompute::explain_threads(double share, Findings& findings) const {
  const int threads = job_.placement.threads();
  const auto& recording = job_.facts.recorded;
  if (!recording) return;
  if (recording->threaded_compute == Seconds()) {
    if (threads > 1)
      findings.notes.push_back(
          {"The recording has no OpenMP regions, so more threads do not shorten its compute.", share});
  } else if (threads > 2 * recording->threads) {
    findings.notes.push_back(
        {fmt::format("The threaded work was recorded with {}, and is assumed to divide evenly among {}. That "
                     "is too fast for critical sections and for loops with few iterations.",
                     format_count(recording->threads, "thread"), threads),
         share});
  } else if (recording->threads != threads && job_.workload.node().find("threads_per_rank") == nullptr) {
    findings.notes.push_back(
        {fmt::format("The ranks were recorded with {} on {} each, and are simulated on {}. Set "
                     "workload.threads_per_rank for another number.",
                     format_count(recording->threads, "thread"), format_count(recorded_.threads, "core"),
                     format_count(threads, "core")),
         share});
  }
}

void MeasuredCompute::explain(const Result& result, Findings& findings) const {
  const double share = result.share_of(Category::compute);
  const CpuSpec& cpu = job_.first_node().cpu;
  const double memory_per_core = cpu.sustained_bandwidth().value() / cpu.cores;
  explain_threads(share, findings);
  if (!recorded_.cpu) {
    if (job_.facts.has_recorded_compute && !job_.first_node().has_recorded_cpu)
      findings.notes.push_back(
          {"Recorded compute keeps its duration, because its processor is not known. To "
           "scale it, add --set workload.recorded_on.cpu.part=PART.",
           share});
    findings.insensitive_times.push_back(
        {"their processors differ, and timed compute keeps its duration without workload.recorded_on; record "
         "the program again, or measure its node with forerun calibrate measure cpu and name that node there",
         result.share_of("workload.compute"),
         {cpu.sustained_speed().value(), memory_per_core,
          cpu.clock().value_or(Frequency(1)).value() * cpu.ipc.value_or(1)}});
    return;
  }
  auto note = "Recorded compute is scaled from " +
              (recorded_.name.empty() ? "cores of " + to_string(recorded_.cpu->speed) : recorded_.name) +
              " to this platform";
  if (!recorded_.cpu->flops_per_cycle || !cpu.flops_per_cycle)
    note += fmt::format(" by peak rates alone, because {}.cpu.flops_per_cycle is not given",
                        cpu.flops_per_cycle ? "workload.recorded_on" : "platform.node");
  if (!recorded_.states_bandwidth) {
    note += ", as if none of it were memory-bound; see workload.recorded_on.memory.bandwidth";
    findings.insensitive_times.push_back(
        {"their memory bandwidths differ, and recorded compute ignores that without "
         "workload.recorded_on.memory.bandwidth",
         share,
         {memory_per_core}});
  }
  findings.notes.push_back({note + ".", share * error().value_or(0)});
  if (assumes_memory_bound_ && has_assumed_)
    findings.notes.push_back(
        {"Compute without counter readings or a workload.memory_bound has the memory traffic of typical "
         "code. "
         "The range of the time covers 0% to 100% memory-bound; trace record --memory-load measures the "
         "share.",
         share * error_of_scaled_work});
}

}  // namespace forerun::model
