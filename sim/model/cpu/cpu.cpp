#include "model/cpu/cpu.hpp"

#include "fabric/node_memory.hpp"
#include "result/remedy.hpp"

namespace forerun::model {
namespace {

// Shared cores are a link, on which a nanosecond of one core counts as a byte.
constexpr Bandwidth one_core{1e9};

}  // namespace

Cpus::Cpus(FlowEngine& engine, Network& network, const Placement& placement,
           std::optional<RecordedCpu> recorded)
    : engine_(engine),
      network_(network),
      placement_(placement),
      recorded_(std::move(recorded)),
      shared_cores_(engine.links().add_family(
          "shared cores", {"platform.node.cpu.cores", "compute", "ranks share the busiest node's cores"})),
      given_time_({"workload.compute", "compute", "the slowest rank does work of a fixed duration"}) {
  for (const auto& type : network.nodes().types()) {
    const auto path = type.path_of("cpu.speed");
    arithmetic_.emplace_back(
        Resource{path, "compute", "the slowest rank computes at " + to_string(type.core_speed) + " a core",
                 network.nodes().names().empty() ? set_option(path, type.core_speed * 2) : ""});
    memory_.emplace_back(NodeMemory::resource_of(type, network.nodes()));
  }
}

Seconds Cpus::scaled(Rank rank, const op::Compute& work, const RecordedCpu& recorded) {
  const NodeIndex node = placement_.node_of(rank);
  const auto& type = network_.nodes()[node];
  const double share =
      recorded.memory_bandwidth ? recorded.memory_bound[work.phase].value_or(assumed_share_) : 0;
  const int sharers = std::min(placement_.ranks_on(node), type.cores);
  const Bandwidth then = recorded.memory_bandwidth.value_or(Bandwidth()) /
                         (recorded.sharers.empty() ? sharers : recorded.sharers[rank]);
  const Seconds in_memory = work.time * share * (then / (type.memory_link.bandwidth / sharers));
  const Seconds in_core = work.time * (1 - share) * (recorded.speed / type.core_speed);
  memory_[network_.nodes().type_index(node)].add(rank, in_memory);
  arithmetic_[network_.nodes().type_index(node)].add(rank, in_core);
  return in_core + in_memory;
}

void Cpus::compute(Rank rank, const op::Compute& work, Callback done) {
  const NodeIndex node = placement_.node_of(rank);
  const auto& type = network_.nodes()[node];
  const int threads = placement_.threads();
  const Seconds given = recorded_ ? scaled(rank, work, *recorded_) : work.time;
  const Seconds arithmetic = work.flops / (type.core_speed * threads);
  arithmetic_[network_.nodes().type_index(node)].add(rank, arithmetic);
  if (!recorded_) given_time_.add(rank, given);

  if (work.memory > Bytes()) {
    done = joins_.after(2, done);
    route_.clear();
    route_.add(network_.memory(node));
    engine_.transfer(engine_.now() + given, route_, work.memory, done);
  }
  if (std::int64_t{placement_.ranks_on(node)} * threads <= type.cores) {
    return engine_.at(engine_.now() + given + arithmetic, done);
  }
  route_.clear();
  route_.add(shared_cores_.at(placement_.position_of(node), one_core * type.cores));
  route_.cap = one_core * threads;
  engine_.transfer(engine_.now(), route_, route_.cap * (given + arithmetic), done);
}

std::vector<Bottleneck> Cpus::bottlenecks() const {
  std::vector<Bottleneck> all{given_time_.bottleneck()};
  for (const auto& tally : arithmetic_) all.push_back(tally.bottleneck());
  for (const auto& tally : memory_) all.push_back(tally.bottleneck());
  return all;
}

}  // namespace forerun::model
