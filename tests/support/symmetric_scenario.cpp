#include "support/symmetric_scenario.hpp"

#include <fmt/core.h>

#include <cmath>

#include "support/sandbox.hpp"

namespace forerun::test {

// Messages between all ranks spread a flaw to every node, so half of the programs keep them within groups.
SymmetricScenario::SymmetricScenario(std::uint64_t seed, bool has_flaw)
    : random_(seed), is_linked_by_messages_(random_.below(2) == 0) {
  const int flaw = has_flaw ? random_.below(8) : -1;
  const int per_node = 1 << random_.below(3);
  const int nodes = (32 << random_.below(2)) - (flaw == 0 ? 2 : 0);
  const int ranks = nodes * per_node;

  const auto fabric = network();
  const auto library =
      pick({"openmpi", "mpich", "smpi", "mpich, lockstep_from: 8", "openmpi, lockstep_from: 8"});
  const auto types =
      flaw == 1 ? "node_types: { usual: { count: 63 }, odd: { count: 1, nic_bandwidth: 10 GB/s } }" : "";
  const int nics = 1 << random_.below(3);
  platform = fmt::format(
      "extends: gpu-cluster\nnode: {{ nics: {} }}\nnetwork: {{ {} }}\nmpi: {{ library: {} }}\n{}\n", nics,
      fabric, library, types);

  std::string list = "compute: { time: 10 us }";
  for (int count = 1 + random_.below(4); count > 0; --count) list += ", " + step();
  if (flaw > 2) list += ", " + flawed_step(ranks);
  const auto placement = pick({"block", "block", "cyclic"});
  const int group_size = per_node << random_.below(2);
  workload = steps(
      ranks, fmt::format("{{ repeat: 3, as: i, steps: [{}, waitall] }}", list),
      fmt::format(
          "ranks_per_node: {0}\nplacement: {1}\n{2}groups: {{ near: {{ color: floor(rank / {3}) }}, far: {{ "
          "color: rank % {3} }} }}",
          per_node, placement, flaw == 2 && nodes < 64 ? "node_list: 2-63\n" : "", group_size));
}

std::string SymmetricScenario::pick(const std::vector<std::string>& choices) {
  return choices[random_.below(static_cast<int>(choices.size()))];
}

std::string SymmetricScenario::network() {
  const auto topology =
      pick({"topology: star", "topology: fat-tree, nodes_per_leaf: 4, oversubscription: 4",
            "topology: fat-tree, nodes_per_leaf: 8, oversubscription: 2, message_rate: 2 MHz",
            "topology: fat-tree, nodes_per_leaf: 4, rails: true, leaves_per_pod: 2, core_oversubscription: 2",
            "topology: torus"});
  return topology + ", routing: " + pick({"static", "spread", "spread"});
}

std::string SymmetricScenario::step() {
  const auto bytes = 8 * static_cast<int>(std::pow(10, 5.5 * random_.uniform()));
  const int number = 1 + random_.below(3);
  const auto group = is_linked_by_messages_ ? pick({"", ", group: far", ", group: near"}) : ", group: near";
  const auto nccl_group = pick({"", ", group: far", ", group: near"});
  switch (random_.below(is_linked_by_messages_ ? 9 : 7)) {
    case 0:
      return fmt::format(
          "kernel: {{ bytes: {0}00 * (1 + rank % 2), stream: b }}, copy: {{ bytes: {0}, to: host }}", bytes);
    case 1: return fmt::format("compute: {{ bytes: {}0 * (1 + i % 2) }}", bytes);
    case 2:
      return fmt::format("halo: {{ dims: {}, bytes: {}, buffer: {}{} }}", number, bytes,
                         pick({"host", "gpu"}), group);
    case 3:
      return fmt::format("{}{}: {{ bytes: {}{} }}", number == 1 ? "i" : "",
                         pick({"allreduce", "allgather", "alltoall", "reduce_scatter_block"}), bytes / 8,
                         group);
    case 4: return fmt::format("barrier: {{ {} }}", group.empty() ? "" : group.substr(2));
    case 5:
    case 6:
      return fmt::format("nccl_{}: {{ bytes: {}00{}, stream: a }}",
                         pick({"allreduce", "allgather", "reduce_scatter", "alltoall", "bcast"}), bytes,
                         nccl_group);
    case 7:
      return fmt::format(
          "sendrecv: {{ to: (rank + {0}) % ranks, from: (rank - {0}) % ranks, bytes: {1}, tag: {2} }}",
          pick({"1", "5", "16"}), bytes, ++tags_);
    default:
      return fmt::format(
          "nccl_sendrecv: {{ to: (rank + {0}) % ranks, from: (rank - {0}) % ranks, bytes: {1}0, stream: a }}",
          pick({"1", "4", "16"}), bytes);
  }
}

std::string SymmetricScenario::flawed_step(int ranks) {
  const int odd = random_.below(ranks);
  const int other = (odd + 1 + random_.below(ranks - 1)) % ranks;
  return pick(
      {fmt::format("{{ when: rank == {}, compute: {{ time: 30 us }} }}", odd),
       fmt::format("{{ when: rank == {} and i == 1, kernel: {{ time: 50 us, jitter: 0.3, stream: b }} }}",
                   odd),
       fmt::format("{{ when: rank == {}, every: 2, write: {{ file: f, bytes: 20 MB }} }}", odd),
       fmt::format(
           "{{ when: rank == {0}, isend: {{ to: {1}, bytes: 4 MB, tag: 99 }} }}, {{ when: rank == {1}, "
           "irecv: {{ from: {0}, tag: 99 }} }}",
           odd, other),
       fmt::format("halo: {{ dims: 1, bytes: 100 kB * (1 + (rank == {})), group: near }}", odd),
       "halo: { dims: 1, bytes: 100 kB, periodic: false, group: far }"});
}

}  // namespace forerun::test
