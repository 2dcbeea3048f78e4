#include <fmt/core.h>

#include <map>

#include "model/mpi/library.hpp"
#include "support/sandbox.hpp"

namespace forerun::test {
namespace {

// Four ranks on a star, and 4,000 bytes. A round takes 2 us, plus 1 us for each 1,000 bytes on its busiest
// link.
const std::map<std::string, std::map<std::string, double>> by_hand{
    {"barrier",
     {{"linear", 2 + 2},
      {"tree", 4 * 2},
      {"recursive_doubling", 2 * 2},
      {"dissemination", 2 * 2},
      {"node_aware", 2 * 2},
      {"smp", 2 + 2},
      {"han", 2 + 2}}},
    {"bcast",
     {{"linear", 2 + 12},
      {"chain", 3 * 6},
      {"binary", 10 + 6},
      {"split_binary", 6 + 4 + 4},
      {"binomial", 2 * 6},
      {"binomial_at_once", 10 + 6},
      {"binomial_swapped", 10 + 6},
      {"two_level", 2 * 6},
      {"smp", 2 + 12},
      {"han", 2 * 6},
      {"knomial", 2 + 12},
      {"scatter_allgather", 4 + 3 + 3 + 4},
      {"scatter_ring", 4 + 3 + 3 * 3},
      {"node_aware", 2 * 6}}},
    {"reduce",
     {{"linear", 2 + 12},
      {"sequential", 3 * 6},
      {"chain", 3 * 6},
      {"binary", 3 * 6},
      {"segmented_chain", 3 * 6},
      {"in_order_binary", 3 * 6},
      {"binomial_swapped", 2 * 6},
      {"reduce_scatter_gather", 4 + 3 + 3 + 4},
      {"two_level", 2 * 6},
      {"smp", 2 + 12},
      {"han", 2 * 6},
      {"binomial", 2 * 6},
      {"rabenseifner", 4 + 3 + 3 + 4},
      {"node_aware", 2 * 6}}},
    {"allreduce",
     {{"recursive_doubling", 2 * 6},
      {"rabenseifner", 4 + 3 + 3 + 4},
      {"ring", 6 * 3},
      {"node_aware", 2 * 6},
      {"node_aware_rabenseifner", 4 + 3 + 3 + 4},
      {"binomial", 2 * 6 + 10 + 6},
      {"reduce_scatter_allgather", 4 + 3 + 3 + 4},
      {"two_level", 2 * 6},
      {"smp", 2 * 6},
      {"han", 14 + 14},
      {"linear", 18 + 14},
      {"reduce_bcast", 14 + 12}}},
    {"gather",
     {{"linear", 2 + 12},
      {"sequential", 3 * 6},
      {"binomial", 6 + 10},
      {"linear_sync", 3 * (2 + 6)},
      {"han", 6 + 10}}},
    {"scatter", {{"linear", 2 + 12}, {"sequential", 3 * 6}, {"binomial", 10 + 6}, {"han", 10 + 6}}},
    {"allgather",
     {{"linear", 2 + 12},
      {"ring", 3 * 6},
      {"bruck", 6 + 10},
      {"recursive_doubling", 6 + 10},
      {"neighbor_exchange", 6 + 10},
      {"node_aware", 6 + 10},
      {"node_aware_flat", 6 + 10},
      {"segmented_ring", 3 * 6},
      {"smp", 6 + 10 + 10 + 6 + 6 + 10},
      {"han", 6 + 10},
      {"gatherv_bcast", 14 + 2 * 18},
      {"gather_bcast", 18 + 34 + 18}}},
    {"alltoall",
     {{"linear", 2 + 12},
      {"scattered", 2 + 12},
      {"throttled", 2 + 12},
      {"ring", 3 * 6},
      {"pairwise", 3 * 6},
      {"bruck", 2 * 10}}},
    {"reduce_scatter",
     {{"recursive_halving", 10 + 6},
      {"butterfly", 10 + 6 + 6},
      {"ring", 3 * 6},
      {"pairwise", 3 * 6},
      {"linear", 50 + 14},
      {"binomial", 36 + 14},
      {"recursive_doubling", 14 + 10},
      {"reduce_then_scatter", 50 + 14}}},
    {"scan", {{"chain", 3 * 6}, {"recursive_doubling", 2 * 6}, {"linear", 2 + 12}}},
};

TEST_CASE("each collective algorithm takes the time worked out by hand") {
  for (int number = 0; number < collective_kinds; ++number) {
    const auto kind = static_cast<CollectiveKind>(number);
    const std::string name(name_of(kind));
    const auto family = name == "exscan"                 ? "scan"
                        : name == "reduce_scatter_block" ? "reduce_scatter"
                                                         : name.substr(0, name.find('v'));
    for (const auto& algorithm : model::collective::algorithms_for(kind)) {
      const auto choice =
          fmt::format("--set platform.mpi.collectives.{0}={2} --set platform.mpi.collectives.{1}={2}", name,
                      family, algorithm.name);
      CAPTURE(choice);
      const auto step = kind == CollectiveKind::barrier ? name : name + ": { bytes: 4000 }";
      // With equal blocks, the butterfly saves its last exchange.
      const bool is_reordered = kind == CollectiveKind::reduce_scatter_block && algorithm.name == "butterfly";
      CHECK(microseconds(plain_platform(4), steps(4, step), choice) ==
            about(is_reordered ? 10 + 6 : by_hand.at(family).at(std::string(algorithm.name))));
    }
  }
}

TEST_CASE("the v-forms move each rank's own size") {
  const auto time = [](std::string_view step) { return microseconds(plain_platform(3), steps(3, step)); };
  CHECK(time("gatherv: { bytes: 1000 * peer }") == about(2 + 1 + 2));
  CHECK(time("scatterv: { bytes: 1000 * rank, root: 1 }") == about(2 + 2));
  CHECK(time("allgatherv: { bytes: 3000 * (peer == 2) }") == about(2 + 2 * 3));
  CHECK(time("alltoallv: { bytes: 5000 * (rank == 0 and peer == 2) }") == about(2 + 5));
}

TEST_CASE("empty blocks cost a message only where the library sends one") {
  const auto time = [](std::string_view library, std::string_view first_step) {
    return microseconds(
        plain_platform(64),
        steps(64, fmt::format("{}, alltoallv: {{ bytes: 1000 * (peer == (rank + 1) % ranks) }}", first_step)),
        fmt::format(
            "--set platform.mpi.overhead=0 --set platform.mpi.eager_limit=1MB --set platform.mpi.library={}",
            library));
  };
  CHECK(time("openmpi", "sleep: { time: 0 }") == about(1 + 63 * 2));
  for (const auto* library : {"openmpi-5", "mpich", "cray-mpich"}) {
    CHECK(time(library, "sleep: { time: 0 }") == about(2 + 1));
    CHECK(time(library, "sleep: { time: 10 us * (rank == 5) }") == about(10 + 2 + 1));
  }
}

TEST_CASE("an empty allreduce synchronises, as the creation of a communicator does") {
  const auto late_then_busy =
      steps(2, "sleep: { time: 1 s * rank }, allreduce: { bytes: 0 }, sleep: { time: 1 s * (1 - rank) }");
  for (const std::string library : {"openmpi", "mpich"})
    CHECK(predict(plain_platform(2), late_then_busy, "--set platform.mpi.library=" + library).time() ==
          about(2));
}

TEST_CASE("each iteration of a loop has its own blocks") {
  CHECK(microseconds(
            plain_platform(3),
            steps(3, "{ repeat: 2, as: i, steps: [allgatherv: { bytes: size * (peer == 2) }, barrier] }",
                  "params: { size: 3000 * (i + 1) }")) == about((2 + 2 * 3) + (2 + 2 * 6) + 2 * 4));
}

TEST_CASE("Open MPI's binomial broadcast crosses the network once for each rank outside the root's node") {
  const auto time = [](std::string_view algorithm) {
    return microseconds(
        plain_platform(2), steps(8, "bcast: { bytes: 100 kB }"),
        fmt::format("--set platform.node.cpu.cores=4 --set platform.node.memory.bandwidth=1e9GB/s "
                    "--set platform.node.memory.core_bandwidth=1e9GB/s --set platform.node.memory.latency=0 "
                    "--set platform.mpi.collectives.bcast={}",
                    algorithm));
  };
  CHECK(time("binomial") == about(2 + 100));
  CHECK(time("binomial_at_once") == about(2 + 4 * 100));
}

const std::string free_memory =
    "--set platform.node.cpu.cores=16 --set platform.node.memory.bandwidth=1e9GB/s --set "
    "platform.mpi.overhead=0 "
    "--set platform.mpi.charge_reductions=false ";

TEST_CASE("a shared buffer costs flags and reads, and no messages") {
  const auto time = [](std::string_view list) {
    return microseconds(plain_platform(1), steps(16, list),
                        free_memory +
                            "--set platform.mpi.library=mpich --set platform.mpi.flag_latency=1us "
                            "--set platform.mpi.cell_rate=8.192GB/s");
  };
  // The tree of a reduction has two levels, and the tree of a broadcast has one.
  CHECK(time("barrier") == about(2 + 1));
  CHECK(time("bcast: { bytes: 80 KiB }") == about((1 + 10 - 1) + (10 + 1)));
  CHECK(time("reduce: { bytes: 80 KiB }") == about((2 + 10 - 1) * (1 + 4)));
  // The root waits for a late reader only if the data is more than the four cells.
  const auto* late_reader =
      "{{ when: rank == 3, sleep: {{ time: 50 us }} }}, bcast: {{ bytes: {} }}, "
      "{{ when: rank == 0, sleep: {{ time: 100 us }} }}";
  CHECK(time(fmt::format(fmt::runtime(late_reader), "32 KiB")) == about(4 + 100));
  CHECK(time(fmt::format(fmt::runtime(late_reader), "40 KiB")) == about(50 + 4 + 5 + 100));
}

TEST_CASE("HAN overlaps the segments between nodes with those within them") {
  // A segment takes one unit of time on the network, and one in a node.
  const double unit = 65.536;
  const auto time = [](int segments) {
    return microseconds(
        plain_platform(2),
        steps(4, fmt::format("bcast: {{ bytes: {} * 64 KiB }}", segments), "ranks_per_node: 2"),
        free_memory +
            "--set platform.mpi.library=openmpi-5 --set platform.mpi.copy_rate=1GB/s "
            "--set platform.node.memory.latency=0 --set platform.network.link.latency=0");
  };
  CHECK(time(1) == about(2 * unit));
  CHECK(time(10) == about(11 * unit));
  CHECK(time(6400) == about(6401 * unit, 0.02));
}

TEST_CASE("non-blocking collectives overlap compute and each other") {
  const auto platform = plain_platform(4);
  CHECK(microseconds(platform, steps(4, "iallreduce: { bytes: 4000 }, compute: { time: 10 us }, waitall")) ==
        about(12));
  CHECK(microseconds(platform, steps(4, "ibarrier, ibarrier, barrier, waitall")) == about(4));
}

TEST_CASE("ranks that disagree on a size get a warning") {
  CHECK(predict(plain_platform(2), steps(2, "allreduce: { bytes: 8 + rank }")).err ==
        has("different sizes to the collective at w.yaml:2:9"));
}

TEST_CASE("reducing costs a flop for every 8 bytes") {
  CHECK(microseconds(plain_platform(2), steps(2, "allreduce: { bytes: 8000 }"),
                     "--set platform.mpi.charge_reductions=true") == about(2 + 8 + 1));
}

TEST_CASE("alltoalls on rows, and then on columns, overlap in time") {
  const auto workload =
      steps(16, "alltoall: { bytes: 4000, group: row }, alltoall: { bytes: 4000, group: column }",
            "groups: { row: { color: floor(rank / 4) }, column: { color: rank % 4 } }");
  CHECK(microseconds(plain_platform(16), workload) == about(2 * 18));
}

TEST_CASE("ranks 4 to 7 reduce among themselves, and then all 8 gather") {
  const auto workload = steps(8, "reduce: { bytes: 4000, group: upper }, gather: { bytes: 1000 }",
                              "groups: { upper: { when: rank >= 4 } }");
  CHECK(microseconds(plain_platform(8), workload) == about(14 + 2 + 4));
}

TEST_CASE("every library runs every collective at any rank count") {
  std::string list = "barrier, ibarrier";
  for (int number = 1; number < collective_kinds; ++number) {
    list += fmt::format(", {0}: {{ bytes: size }}, i{0}: {{ bytes: size }}",
                        name_of(static_cast<CollectiveKind>(number)));
  }
  for (const auto* library : {"openmpi", "openmpi-5", "mpich", "cray-mpich", "cray-mpich-7", "smpi"}) {
    for (const int ranks : {1, 2, 3, 6, 17, 32, 70}) {
      // A library that is based on another has few rules of its own.
      if (std::string_view(library).find('-') != std::string_view::npos && ranks != 6 && ranks != 17)
        continue;
      const auto workload = steps(ranks, fmt::format("{{ repeat: 4, as: i, steps: [{}, waitall] }}", list),
                                  "params: { size: 100^i }");
      const auto output = predict("extends: gpu-cluster", workload,
                                  fmt::format("--ranks-per-node 2 --set platform.mpi.library={}", library));
      CHECK((output.time() > 0) == (ranks > 1));
      CHECK(output.number("/messages") == 0);
      CHECK(output.err != has("never received"));
    }
  }
}

std::string chosen(const std::string& mpi, const model::collective::Query& call) {
  const Sandbox sandbox;
  sandbox.write("p.yaml", "extends: two-nodes\nmpi: " + mpi);
  const Platform platform((sandbox.path() / "p.yaml").string(), {});
  return std::string(model::MpiLibrary(platform).choose(call).name);
}

TEST_CASE("each library chooses as its source does") {
  using enum CollectiveKind;
  CHECK(chosen("{}", {allreduce, false, 8, Bytes(8191)}) == "recursive_doubling");
  CHECK(chosen("{}", {allreduce, false, 8, Bytes(8192)}) == "rabenseifner");
  CHECK(chosen("{}", {allreduce, false, 256, Bytes(8)}) == "reduce_bcast");
  CHECK(chosen("{}", {allreduce, true, 256, Bytes(8)}) == "binomial");
  CHECK(chosen("{}", {alltoall, false, 64, Bytes(1023)}) == "bruck");
  CHECK(chosen("{}", {alltoall, false, 256, Bytes(32768)}) == "ring");
  CHECK(chosen("{}", {bcast, false, 2048, Bytes(262144)}) == "scatter_allgather");
  CHECK(chosen("{ library: mpich }", {bcast, false, 16, Bytes(20000)}) == "scatter_allgather");
  CHECK(chosen("{ library: mpich }", {bcast, false, 17, Bytes(20000)}) == "scatter_ring");
  CHECK(chosen("{ library: mpich }", {allreduce, true, 64, Bytes(4096)}) == "reduce_scatter_allgather");
  CHECK(chosen("{ library: mpich }", {barrier, true, 64, Bytes()}) == "dissemination");
  CHECK(chosen("{ library: mpich }", {bcast, true, 64, Bytes(8), false, 4}) == "two_level");
  CHECK(chosen("{ library: mpich }", {allreduce, false, 64, Bytes(4096), false, 4}) == "smp");
  CHECK(chosen("{ library: mpich }", {bcast, false, 64, Bytes(1e6), false, 4}) == "scatter_ring");
  CHECK(chosen("{ library: openmpi-5 }", {bcast, false, 64, Bytes(8), false, 4}) == "han");
  CHECK(chosen("{ library: openmpi-5 }", {bcast, false, 64, Bytes(8), false, 1}) == "knomial");
  CHECK(chosen("{ library: openmpi-5 }", {bcast, false, 64, Bytes(8), false, 5, false}) == "knomial");
  CHECK(chosen("{ library: cray-mpich }", {alltoall, false, 1024, Bytes(512)}) == "bruck");
  CHECK(chosen("{ library: cray-mpich }", {alltoall, false, 2048, Bytes(512)}) == "throttled");
  CHECK(chosen("{ library: cray-mpich }", {allgather, false, 2048, Bytes(4096)}) == "smp");
  CHECK(chosen("{ library: cray-mpich }", {scan, false, 64, Bytes(8)}) == "recursive_doubling");
  CHECK(chosen("{ library: smpi }", {allreduce, false, 64, Bytes(1e9)}) == "recursive_doubling");
}

TEST_CASE("a platform's rules come first, and the library's cover the rest") {
  const std::string rules = "{ collectives: { allreduce: [{ when: ranks > 100, use: { 1 KiB: ring } }] } }";
  CHECK(chosen(rules, {CollectiveKind::allreduce, false, 256, Bytes(1024)}) == "ring");
  CHECK(chosen(rules, {CollectiveKind::allreduce, false, 256, Bytes(1023)}) == "reduce_bcast");
  CHECK(chosen(rules, {CollectiveKind::allreduce, false, 8, Bytes(1024)}) == "recursive_doubling");
}

TEST_CASE("every shipped rule names an algorithm that exists") {
  for (const auto* library : {"openmpi", "openmpi-5", "mpich", "cray-mpich", "cray-mpich-7", "smpi"}) {
    const auto text = read_file(source_folder() / "platforms/mpi" / (std::string(library) + ".yaml"));
    std::string platform = "extends: two-nodes\nmpi:\n  ";
    for (const char c : text.substr(text.find("\ncollectives:") + 1)) {
      platform += c == '\n' ? "\n  " : std::string(1, c);
    }
    CHECK(predict(platform, steps(2, "barrier")).time() > 0);
  }
}

}  // namespace
}  // namespace forerun::test
