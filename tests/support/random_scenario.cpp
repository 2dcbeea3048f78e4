#include "support/random_scenario.hpp"

#include <fmt/core.h>

#include "ops/operation.hpp"
#include "support/sandbox.hpp"

namespace forerun::test {

std::string RandomScenario::platform() {
  const auto network = pick(
      {"topology: star", "topology: fat-tree, nodes_per_leaf: 3, oversubscription: 2",
       "topology: fat-tree, nodes_per_leaf: 2, rails: true, leaves_per_pod: 2",
       "topology: dragonfly, nodes_per_router: 2, routers_per_group: 2, global_links: 2", "topology: torus"});
  const auto routing = pick({"static", "spread"});
  const auto library = pick({"openmpi", "mpich", "smpi"});
  const auto storage = pick({"compute", "separate"});
  const auto cache = pick({"", ", client: { cache: 16 MiB }"});
  return fmt::format(
      "extends: gpu-cluster\nnode: {{ nics: {} }}\nnetwork: {{ {}, routing: {} }}\nmpi: {{ library: {} }}\n"
      "storage: {{ servers: 2, network: {}{} }}\n",
      1 + random_.below(3), network, routing, library, storage, cache);
}

std::string RandomScenario::workload() {
  std::string list = "compute: { time: 10 us, jitter: 0.2 }";
  for (int count = 3 + random_.below(6); count > 0; --count) list += ", " + step();
  const int ranks = 2 + random_.below(63);
  const auto placement = pick({"block", "cyclic", "random"});
  return steps(ranks, fmt::format("{{ repeat: 3, steps: [{}, waitall] }}", list),
               fmt::format("ranks_per_node: {}\nplacement: {}\ngroups: {{ part: {{ color: rank % 3 }} }}",
                           1 + random_.below(4), placement));
}

std::string RandomScenario::pick(const std::vector<std::string>& choices) {
  return choices[random_.below(static_cast<int>(choices.size()))];
}

std::string RandomScenario::step() {
  const auto bytes = static_cast<int>(std::pow(10, 6 * random_.uniform()));
  const int number = 1 + random_.below(3);
  const auto group = pick({"", ", group: part"});
  const auto stream = pick({"", ", stream: a", ", stream: b"});
  switch (random_.below(12)) {
    case 0:
      return fmt::format("kernel: {{ bytes: {}00, jitter: 0.1 }}, copy: {{ bytes: {}, to: host }}", bytes,
                         bytes);
    case 1: return fmt::format("halo: {{ dims: {}, bytes: {}{} }}", number, bytes, group);
    case 2:
      return fmt::format(
          "sendrecv: {{ to: (rank + {0}) % ranks, from: (rank - {0}) % ranks, bytes: {1} * (1 + random) }}",
          5 * number, bytes);
    case 3:
      return fmt::format(
          "isend: {{ to: 0, bytes: {0}, tag: {1} }}, {{ when: rank == 0, repeat: ranks, irecv: {{ from: "
          "any, tag: {1} }} }}",
          bytes, ++tags_);
    case 4:
      return fmt::format("{}: {{ file: f, shared: {}, bytes: {}0 }}", pick({"read", "write"}), number == 1,
                         bytes);
    case 5:
      return fmt::format("kernel: {{ flops: {0}000, jitter: 0.1{1} }}, copy: {{ bytes: {0}0, to: {2}{1} }}",
                         bytes, stream, pick({"host", "gpu"}));
    case 6:
      return fmt::format("nccl_{}: {{ bytes: {}0{}, stream: a }}",
                         pick({"allreduce", "allgather", "reduce_scatter", "alltoall", "bcast"}), bytes,
                         group);
    case 7:
      return fmt::format(
          "gpu_alloc: {{ name: block, bytes: {0} }}, nccl_sendrecv: {{ to: (rank + 1) % ranks, from: (rank "
          "- 1) % ranks, bytes: {0}, stream: a }}, gpu_sync, gpu_free: {{ name: block }}",
          bytes);
    case 8:
      return fmt::format(
          "halo: {{ dims: {0}, bytes: {1}, buffer: gpu }}, write: {{ file: g, bytes: {1}0 }}, sync: {{ "
          "file: g }}",
          number, bytes);
    default: {
      const auto kind = static_cast<CollectiveKind>(1 + random_.below(collective_kinds - 1));
      return fmt::format("{}{}: {{ bytes: {}{} }}", number == 1 ? "i" : "", name_of(kind), bytes / 4, group);
    }
  }
}

std::string RandomScenario::storage_platform() {
  const std::vector<std::string> parts{
      pick({"model: lustre", "model: lustre", "model: gpfs", "model: sharded"}),
      pick({"", "", ", slow: { targets: [2], speed: 0.05 }"}), pick({"", ", client: { cache: 64 MiB }"}),
      pick({"64 KiB", "1 MiB", "16 MiB"})};
  return fmt::format("extends: gpu-cluster\nstorage: {{ servers: 2, {}{}{}, stripe: {{ size: {} }} }}\n",
                     parts[0], parts[1], parts[2], parts[3]);
}

std::string RandomScenario::file_loop() {
  std::string list = pick({"compute: { time: 1 us }", "compute: { time: 1 ms }", "barrier"});
  for (int file = random_.below(2); file >= 0; --file) {
    const std::vector<std::string> parts{pick({"write", "write", "read"}), pick({"true", "false"}),
                                         pick({"4 KiB", "10 kB", "256 KiB", "16 KiB * (1 + rank % 3)"})};
    list += fmt::format(", {}: {{ file: f{}, shared: {}, bytes: {} }}", parts[0], file, parts[1], parts[2]);
  }
  const int ranks = 1 + random_.below(6);
  const int iterations = 4000 + random_.below(8000);
  return steps(
      ranks,
      fmt::format("{{ repeat: {}, steps: [{}] }}, write: {{ file: f0, bytes: 1 MiB }}", iterations, list),
      "ranks_per_node: " + pick({"1", "4"}));
}

std::string RandomScenario::training() {
  const std::vector<std::string> parts{
      pick({"compute: { time: 5 ms }", "compute: { time: 1 ms, jitter: 0.3 }",
            "read: { file: data, index: sample, bytes: 2 MB }",
            "read: { file: data, bytes: 100 kB }, compute: { time: 2 ms }"}),
      pick({"kernel: { time: 8 ms }", "kernel: { time: 8 ms, stream: a }",
            "kernel: { time: 3 ms, jitter: 0.1 }"}),
      pick({"", ", allreduce: { bytes: 10 MB }", ", nccl_allreduce: { bytes: 10 MB, stream: a }"}),
      pick({"", "", ", write: { file: log, bytes: 8 MB }",
            ", { when: step % 70 == 69, write: { file: weights, bytes: 2 GB } }",
            ", compute: { time: 5 s * floor(hash(step) + 0.001) }",
            ", { when: step == 777, sleep: { time: 3 s } }"}),
      pick({"barrier", "gpu_sync", "write: { file: last, bytes: 1 GB }"}),
      pick({"0", "1", "3"})};
  const int ranks = 1 + random_.below(4);
  const int steps_of_epoch = 1500 + random_.below(random_.below(2) == 0 ? 3000 : 60000);
  const int epochs = 1 + random_.below(2);
  return fmt::format(
      "ranks: {}\nranks_per_gpu: 1\ntraining:\n  samples: {}\n  batch: 2\n  epochs: {}\n  workers: {}\n"
      "  load: [{}]\n  step: [{}{}{}]\n  after_epoch: [{}]\n",
      ranks, 2 * ranks * steps_of_epoch, epochs, parts[5], parts[0], parts[1], parts[2], parts[3], parts[4]);
}

}  // namespace forerun::test
