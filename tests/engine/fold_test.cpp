// Checks that simulating one node of each class gives the whole run's answer, and that folding stops wherever
// the symmetry does.
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "engine/fold/colour_refinement.hpp"
#include "support/sandbox.hpp"
#include "support/symmetric_scenario.hpp"

namespace forerun::test {
namespace {

constexpr double agreement = 0.001;

// Checks the folded run against the unfolded one, and returns the number of ranks that it simulated.
int simulated_ranks(std::string_view platform, std::string_view workload) {
  const auto folded = predict(platform, workload, "--no-try");
  const auto whole = predict(platform, workload, "--no-try --no-fold");
  REQUIRE_MESSAGE(folded.status == 0, folded.err);
  CHECK(whole.number("/simulated_ranks") == whole.number("/ranks"));
  CHECK(folded.time() == about(whole.time(), agreement));
  for (const std::string field : {"/messages", "/bytes_sent", "/gpus/used", "/io/data_bytes_written"})
    CHECK_MESSAGE(folded.number(field) == whole.number(field), field);
  for (const std::string part : {"compute", "gpu", "communication", "io", "idle"}) {
    const auto field = "/breakdown_s/" + part;
    CHECK_MESSAGE(std::abs(folded.number(field) - whole.number(field)) <= agreement * whole.time(), field);
  }
  CHECK(folded.err == whole.err);
  return static_cast<int>(folded.number("/simulated_ranks"));
}

// 64 nodes of one rank, under leaves of four nodes with one uplink each.
const std::string tapered = plain_platform(64, "topology: fat-tree, nodes_per_leaf: 4, oversubscription: 4");
const std::string across_leaves =
    "sendrecv: { to: (rank + 4) % ranks, from: (rank - 4) % ranks, bytes: 1 MB }";

TEST_CASE("colour refinement separates the vertices of a path by their distance from its ends") {
  engine::ColouredGraph graph;
  for (int vertex = 0; vertex < 5; ++vertex) graph.add_vertex(0);
  for (engine::Vertex vertex = 0; vertex < 4; ++vertex) {
    graph.add_edge(vertex, vertex + 1, 0);
    graph.add_edge(vertex + 1, vertex, 0);
  }
  const auto never = [](const auto& /*classes*/) { return false; };
  std::vector<std::pair<int, int>> classes;
  std::ranges::transform(graph.refine(10, never).value(), std::back_inserter(classes),
                         [](const auto& found) { return std::pair(found.first, found.size); });
  CHECK(classes == std::vector<std::pair<int, int>>{{0, 2}, {1, 2}, {2, 1}, {1, 2}, {0, 2}});
  CHECK_FALSE(graph.refine(1, never).has_value());
}

TEST_CASE("one rank loads an uplink as its whole class would, and the answer says so") {
  const auto output = predict(tapered, steps(64, across_leaves), "-v");
  // Four flows of 1 MB share each uplink of 1 GB/s. The handshake and the data cross four links three times.
  CHECK(output.time() == about(microseconds(tapered, steps(64, across_leaves)) * 1e-6));
  CHECK(output.time() == about(4e-3, 0.01));
  CHECK(output.number("/simulated_ranks") == 1);
  CHECK(output.number("/bytes_sent") == 64e6);
  CHECK(output.text("/notes") == has("By symmetry, 1 of the 64 ranks"));
}

TEST_CASE("--exact, --no-fold, a report and a second job each simulate every rank") {
  for (const std::string option : {"--exact", "--no-fold", "--report r.html"}) {
    const auto output = predict(tapered, steps(64, across_leaves), option);
    CHECK(output.number("/simulated_ranks") == 64);
    CHECK(output.text("/notes") != has("symmetry"));
  }
  CHECK(predict(tapered, steps(32, across_leaves, "copies: 2")).number("/simulated_ranks") == 64);
}

TEST_CASE("a ring has one class for each position that differs under a leaf") {
  CHECK(simulated_ranks(tapered, steps(64, "halo: { dims: 1, bytes: 1 MB }")) == 4);
  CHECK(simulated_ranks(plain_platform(64), steps(64, "halo: { dims: 1, bytes: 1 MB }")) == 1);
}

TEST_CASE("a flaw refines the classes as far as it reaches") {
  const auto pairs = [](std::string_view flaw, int ranks = 64) {
    return steps(
        ranks, fmt::format("{}sendrecv: {{ to: 'xor(rank, 4)', from: 'xor(rank, 4)', bytes: 1 MB }}", flaw));
  };
  CHECK(simulated_ranks(tapered, pairs("")) == 1);
  // The straggler and its partner, the other nodes under each of their leaves, and all the rest.
  CHECK(simulated_ranks(tapered, pairs("{ when: rank == 9, compute: { time: 1 ms } }, ")) == 5);
  CHECK(simulated_ranks(tapered, pairs("{ when: rank == 9, compute: { time: 1 ms, jitter: 0.1 } }, ")) == 5);
  CHECK(simulated_ranks(tapered, pairs("compute: { time: 1 ms, jitter: 0.1 }, ")) == 64);
  // A partly filled leaf breaks a ring everywhere, and so do open ends.
  CHECK(simulated_ranks(tapered, steps(62, "halo: { dims: 1, bytes: 1 MB }")) == 62);
  CHECK(simulated_ranks(tapered, steps(64, "halo: { dims: 1, bytes: 1 MB, periodic: false }")) == 64);
}

TEST_CASE("a rank that writes checkpoints is a class of its own, and its data meets the others' traffic") {
  const std::string platform = "extends: gpu-cluster\nnetwork: { nodes_per_leaf: 4, oversubscription: 16 }";
  const auto workload = steps(256,
                              "{ repeat: 4, steps: [nccl_allreduce: { bytes: 1 GB, stream: a }, { when: rank "
                              "== 0, write: { file: f, bytes: 1 GB } }] }",
                              "ranks_per_gpu: 1");
  // The writer's node, the other nodes under its leaf, and the rest.
  CHECK(simulated_ranks(platform, workload) == 12);
}

TEST_CASE("nothing is folded where the order of simultaneous events or the load decides") {
  CHECK(simulated_ranks(tapered, steps(64, "sendrecv: { to: (rank + 4) % ranks, from: any, bytes: 1 MB }")) ==
        64);
  CHECK(simulated_ranks(tapered, steps(64, "compute: { time: 1 ms * random }, " + across_leaves)) == 64);
  CHECK(simulated_ranks(tapered, steps(64, across_leaves + ", compute: { time: 1 us * last.source }")) == 64);
  CHECK(simulated_ranks(plain_platform(64, "topology: dragonfly, nodes_per_router: 2, routers_per_group: 4"),
                        steps(64, across_leaves)) == 64);
}

TEST_CASE("nothing is folded where simultaneous messages release work that races for a CPU or a GPU") {
  std::string schedule = "num_ranks 64\n";
  for (int rank = 0; rank < 64; ++rank)
    schedule += fmt::format(
        "rank {0} {{\nsend 8b to {1}\nsend 8b to {2}\na: recv 8b from {1}\nb: recv 8b from {2}\nc: calc "
        "1000000\n"
        "d: calc 1000000\ne: calc 1000000 cpu 1\nc requires a\nd requires b\ne requires c\n}}\n",
        rank, (rank + 1) % 64, (rank + 63) % 64);
  CHECK(simulated_ranks(plain_platform(64), schedule) == 64);

  const auto kernels = [](std::string_view second_stream, int per_gpu) {
    return steps(64,
                 fmt::format("allreduce: {{ bytes: 8 }}, kernel: {{ time: 1 ms, stream: a }}, kernel: {{ "
                             "time: 2 ms, stream: {} }}",
                             second_stream),
                 fmt::format("ranks_per_gpu: {}", per_gpu));
  };
  CHECK(simulated_ranks("extends: gpu-cluster", kernels("a", 1)) == 4);
  CHECK(simulated_ranks("extends: gpu-cluster", kernels("b", 1)) == 64);
  CHECK(simulated_ranks("extends: gpu-cluster", kernels("a", 2)) == 64);
}

TEST_CASE("a loop that differs between ranks only late, or only in its count, is not taken for equal") {
  const auto loop = [](std::string_view keys, std::string_view step) {
    return steps(64, fmt::format("{{ {}, steps: [{}] }}, {}", keys, step, across_leaves));
  };
  for (const auto& workload :
       {loop("repeat: 100 + (rank == 9)", "compute: { time: 1 ms }"),
        loop("repeat: 100, as: i", "{ when: i == 90 and rank == 9, compute: { time: 1 ms } }"),
        loop("repeat: 100, as: i", "{ when: i % 7 == 6 and rank == 9, compute: { time: 1 ms } }"),
        loop("repeat: 100", "{ every: 50, when: rank == 9, compute: { time: 1 ms } }"),
        loop("repeat: 100", "{ every: 50 - (rank == 9) * 20, compute: { time: 1 ms } }")})
    CHECK_MESSAGE(simulated_ranks(tapered, workload) > 16, workload);
}

TEST_CASE("a deadlock of a symmetric program is reported as in the whole run") {
  const auto workload =
      steps(64, "recv: { from: (rank - 4) % ranks }, send: { to: (rank + 4) % ranks, bytes: 8 }");
  const auto output = predict(tapered, workload);
  CHECK(output.err == has("deadlock"));
  CHECK(output.err == predict(tapered, workload, "--no-fold").err);
}

TEST_CASE("the replicas of a transformer are folded, with the same statistics") {
  const std::string platform =
      "extends: dgx-h100-pod\nnodes: 16\nnetwork: { nodes_per_leaf: 4, oversubscription: 2 }";
  const std::string workload =
      "ranks: 128\ntransformer: { model: llama3-8b, sequence: 2048, batch: { global: 64 }, parallel: { "
      "tensor: 4, pipeline: 2 } }";
  CHECK(simulated_ranks(platform, workload) <= 64);
  const auto folded = nlohmann::json::parse(predict(platform, workload, "--no-try").out);
  const auto whole = nlohmann::json::parse(predict(platform, workload, "--no-try --no-fold").out);
  for (const auto flat = whole["transformer"].flatten(); const auto& [key, value] : flat.items()) {
    if (value.is_number())
      CHECK_MESSAGE(
          folded["transformer"].flatten()[key].get<double>() == about(value.get<double>(), agreement), key);
  }
  CHECK(folded["limited_by"] == whole["limited_by"]);
}

TEST_CASE("a trace without jitter is folded, although its requests are named after their peers") {
  const Sandbox box;
  std::string trace;
  for (int rank = 0; rank < 64; ++rank)
    trace += fmt::format(
        "{0} init\n{0} irecv {1} 0 1000000\n{0} isend {2} 0 1000000\n{0} wait {1} {0} 0\n{0} waitall\n{0} "
        "finalize\n",
        rank, (rank + 60) % 64, (rank + 4) % 64);
  box.write("t.txt", trace);
  box.write("p.yaml", tapered);
  const auto output = box.forerun("run p.yaml t.txt --json");
  CHECK(output.number("/simulated_ranks") == 1);
  CHECK(output.time() == about(box.forerun("run p.yaml t.txt --json --exact").time()));
}

TEST_CASE("folded and unfolded runs of random programs agree within 0.1%") {
  const char* wanted = std::getenv("FORERUN_RANDOM_PROGRAMS");
  const int programs = wanted != nullptr ? std::atoi(wanted) : 100;
  std::array<int, 2> folded{};
  for (int seed = 1; seed <= programs; ++seed) {
    const SymmetricScenario scenario(seed, seed % 2 == 1);
    INFO("seed ", seed, "\n", scenario.platform, scenario.workload);
    if (simulated_ranks(scenario.platform, scenario.workload) <
        predict(scenario.platform, scenario.workload, "--no-try").number("/ranks"))
      ++folded.at(seed % 2);
  }
  MESSAGE(folded[0], " symmetric and ", folded[1], " nearly symmetric programs of ", programs,
          " were folded");
  CHECK(folded[0] > programs / 4);
  CHECK(folded[1] > programs / 10);
}

}  // namespace
}  // namespace forerun::test
