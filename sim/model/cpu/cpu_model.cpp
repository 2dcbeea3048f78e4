#include "model/cpu/cpu_model.hpp"

#include <fmt/format.h>

#include "fabric/node_memory.hpp"

namespace forerun::model {
namespace {

// Oversubscribed cores are modelled as a link, on which one byte represents one nanosecond of one core.
constexpr Bandwidth one_core{1e9};

std::vector<OverrideRule> cpu_override_rules() {
  return {{"node.cpu.sockets", "platform.node.memory.between_sockets", "for as long as it is not given",
           [](const RunFacts& run) { return !run.node().between_sockets; }},
          {"node.cpu.speed", "the recorded or stated duration of compute",
           "unless workload.recorded_on.cpu.speed is given", [](const RunFacts& run) {
             return run.spends_time_on("workload.compute") && !run.job.get<CpuModel>().scales_times();
           }}};
}

}  // namespace

const ModelType CpuModel::type{
    .workload_schemas = {&recorded_cpu_schema},
    .calibration = {{"compute", "compute", Category::compute, {"node.cpu.speed", "node.memory.bandwidth"}}},
    .override_rules = cpu_override_rules};

CpuModel::CpuModel(JobContext& job)
    : job_(job),
      nodes_(job.network.nodes()),
      recorded_(read_recorded_cpu(job.workload, job.facts)),
      shared_cores_(job.engine.links().add_family(
          "shared cores",
          {"platform.node.cpu.cores", subsystem::compute, "ranks share the cores of the busiest node"})),
      given_time_({"workload.compute", subsystem::compute,
                   job.facts.transformer
                       ? "rank {} spends the times in transformer.framework.host or transformer.data.time"
                       : "rank {} computes for a stated or recorded time"}) {
  for (const auto& node : nodes_.types()) {
    const auto path = node.path_of("cpu.speed");
    arithmetic_.emplace_back(
        Resource{path, subsystem::compute, "rank {} computes at " + to_string(node.core_speed) + " per core",
                 nodes_.names().empty() ? set_option(path, node.core_speed * 2) : Remedy()});
    memory_.emplace_back(NodeMemory::resource_of(node, nodes_));
  }
}

Seconds CpuModel::scale_recorded_time(const Thread& thread, const op::Compute& work,
                                      const RecordedCpu& recorded) {
  const Rank rank = thread.rank();
  const NodeIndex index = job_.placement.node_of(rank);
  const auto& node = nodes_[index];
  const double share = recorded.memory_bandwidth
                           ? recorded.memory_bound[work.phase].value_or(job_.machine.assumed_memory_bound)
                           : 0;
  const int sharers = std::min(job_.placement.ranks_on(index), node.cores);
  const Bandwidth recorded_per_rank = recorded.memory_bandwidth.value_or(Bandwidth()) /
                                      (recorded.sharers.empty() ? sharers : recorded.sharers[rank]);
  const Seconds in_memory = work.time * share * (recorded_per_rank / (node.memory_link.bandwidth / sharers));
  const Seconds in_core = work.time * (1 - share) * (recorded.speed / node.core_speed);
  memory_[nodes_.type_index(index)].add(thread.index(), thread.rank(), thread.clock(), in_memory);
  arithmetic_[nodes_.type_index(index)].add(thread.index(), thread.rank(), thread.clock(), in_core);
  return in_core + in_memory;
}

bool CpuModel::run(Thread& thread, const op::Compute& work) {
  const Rank rank = thread.rank();
  const auto& placement = job_.placement;
  const NodeIndex index = placement.node_of(rank);
  const auto& node = nodes_[index];
  const int threads = placement.threads();
  const Seconds now = job_.engine.now();
  const Seconds fixed_time = recorded_ ? scale_recorded_time(thread, work, *recorded_) : work.time;
  const Seconds arithmetic = work.flops / (node.core_speed * threads);
  arithmetic_[nodes_.type_index(index)].add(thread.index(), thread.rank(), thread.clock(), arithmetic);
  if (!recorded_) given_time_.add(thread.index(), thread.rank(), thread.clock(), fixed_time);
  has_work_ |= work.flops > Flops() || work.memory > Bytes();

  Callback done = thread.wake(Category::compute);
  if (work.memory > Bytes()) {
    done = latches_.after(2, done);
    route_.clear();
    route_.add(job_.network.memory(index));
    job_.transfer(now + fixed_time, route_, work.memory, done);
  }
  if (std::int64_t{placement.ranks_on(index)} * threads <= node.cores) {
    job_.engine.at(now + fixed_time + arithmetic, done);
    return false;
  }
  route_.clear();
  route_.add(shared_cores_.at(placement.position_of(index), one_core * node.cores));
  route_.cap = one_core * threads;
  job_.transfer(now, route_, route_.cap * (fixed_time + arithmetic), done);
  return false;
}

void CpuModel::add_bottlenecks(Bottlenecks& bottlenecks) const {
  bottlenecks.push_back(given_time_.bottleneck());
  for (const auto& time : arithmetic_) bottlenecks.push_back(time.bottleneck());
  for (const auto& time : memory_) bottlenecks.push_back(time.bottleneck());
}

void CpuModel::add_activity(Activity& activity) const {
  if (has_work_) activity["compute.work"];
}

void CpuModel::explain(const Result& result, Findings& findings) const {
  const double share = result.share_of(Category::compute);
  const auto& node = job_.first_node();
  const double memory_per_core = node.memory_link.bandwidth.value() / node.cores;
  if (!recorded_) {
    if (job_.facts.has_recorded_compute)
      findings.notes.emplace_back() = {
          "Recorded compute keeps its duration. To scale it, add --set "
          "workload.recorded_on.cpu.speed=SPEED.",
          share};
    findings.insensitive_times.push_back(
        {"their processors differ, and recorded or timed compute keeps its duration without "
         "workload.recorded_on",
         result.share_of("workload.compute"),
         {node.core_speed.value(), memory_per_core}});
    return;
  }
  auto note = fmt::format("Recorded compute is scaled from cores of {}", to_string(recorded_->speed));
  if (recorded_->memory_bandwidth) {
    note += fmt::format(" and memory of {} to this platform.", to_string(*recorded_->memory_bandwidth));
  } else {
    note +=
        " to this platform, as if none of it were memory-bound; see workload.recorded_on.memory.bandwidth.";
    findings.insensitive_times.push_back(
        {"their memory bandwidths differ, and recorded compute ignores that without "
         "workload.recorded_on.memory.bandwidth",
         share,
         {memory_per_core}});
  }
  findings.notes.push_back({note, share * error_of_scaled_work});
  if (assumes_memory_bound())
    findings.notes.emplace_back() = {
        "Compute for which workload.memory_bound gives no share counts as 50% memory-bound. The range of the "
        "time covers 0% to 100%.",
        share * error_of_scaled_work};
}

}  // namespace forerun::model
