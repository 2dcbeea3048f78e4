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
      {"node_aware", 2 * 2}}},
    {"bcast",
     {{"linear", 2 + 12},
      {"chain", 3 * 6},
      {"binary", 10 + 6},
      {"split_binary", 6 + 4 + 4},
      {"binomial", 2 * 6},
      {"binomial_at_once", 10 + 6},
      {"knomial", 2 + 12},
      {"scatter_allgather", 4 + 3 + 3 + 4},
      {"scatter_ring", 4 + 3 + 3 * 3},
      {"node_aware", 2 * 6}}},
    {"reduce",
     {{"linear", 2 + 12},
      {"sequential", 3 * 6},
      {"chain", 3 * 6},
      {"binary", 3 * 6},
      {"binomial", 2 * 6},
      {"rabenseifner", 4 + 3 + 3 + 4},
      {"node_aware", 2 * 6}}},
    {"allreduce",
     {{"recursive_doubling", 2 * 6},
      {"rabenseifner", 4 + 3 + 3 + 4},
      {"ring", 6 * 3},
      {"node_aware", 2 * 6},
      {"node_aware_rabenseifner", 4 + 3 + 3 + 4},
      {"binomial", 4 * 6},
      {"linear", 18 + 14},
      {"reduce_bcast", 14 + 12}}},
    {"gather", {{"linear", 2 + 12}, {"sequential", 3 * 6}, {"binomial", 6 + 10}}},
    {"scatter", {{"linear", 2 + 12}, {"sequential", 3 * 6}, {"binomial", 10 + 6}}},
    {"allgather",
     {{"linear", 2 + 12},
      {"ring", 3 * 6},
      {"bruck", 6 + 10},
      {"recursive_doubling", 6 + 10},
      {"neighbor_exchange", 6 + 10},
      {"node_aware", 6 + 10},
      {"node_aware_flat", 6 + 10},
      {"gather_bcast", 18 + 34 + 18}}},
    {"alltoall",
     {{"linear", 2 + 12}, {"scattered", 2 + 12}, {"ring", 3 * 6}, {"pairwise", 3 * 6}, {"bruck", 2 * 10}}},
    {"reduce_scatter",
     {{"recursive_halving", 10 + 6},
      {"butterfly", 10 + 6 + 6},
      {"ring", 3 * 6},
      {"pairwise", 3 * 6},
      {"linear", 50 + 14},
      {"binomial", 36 + 18}}},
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
      const auto choice = fmt::format("--set platform.mpi.collectives.{}={}", name, algorithm.name);
      CAPTURE(choice);
      const auto step = kind == CollectiveKind::barrier ? name : name + ": { bytes: 4000 }";
      CHECK(microseconds(plain_platform(4), steps(4, step), choice) ==
            about(by_hand.at(family).at(std::string(algorithm.name))));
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
  for (const auto* library : {"openmpi", "mpich", "smpi"}) {
    for (const int ranks : {1, 2, 3, 6, 17, 32, 70}) {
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

std::string chosen(const std::string& mpi, const model::CollectiveCall& call) {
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
  CHECK(chosen("{ library: mpich }", {allreduce, true, 64, Bytes(4096)}) == "rabenseifner");
  CHECK(chosen("{ library: mpich }", {barrier, true, 64, Bytes()}) == "dissemination");
  CHECK(chosen("{ library: mpich }", {bcast, true, 64, Bytes(8)}) == "node_aware");
  CHECK(chosen("{ library: mpich }", {reduce, true, 64, Bytes(8)}) == "node_aware");
  CHECK(chosen("{ library: smpi }", {allreduce, false, 64, Bytes(1e9)}) == "recursive_doubling");
}

TEST_CASE("a platform's rules come first, and the library's cover the rest") {
  const std::string rules = "{ collectives: { allreduce: [{ when: ranks > 100, use: { 1 KiB: ring } }] } }";
  CHECK(chosen(rules, {CollectiveKind::allreduce, false, 256, Bytes(1024)}) == "ring");
  CHECK(chosen(rules, {CollectiveKind::allreduce, false, 256, Bytes(1023)}) == "reduce_bcast");
  CHECK(chosen(rules, {CollectiveKind::allreduce, false, 8, Bytes(1024)}) == "recursive_doubling");
}

TEST_CASE("every shipped rule names an algorithm that exists") {
  for (const auto* library : {"openmpi", "mpich", "smpi"}) {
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
