#include <fmt/core.h>

#include <cmath>

#include "support/study.hpp"

namespace forerun::test {
namespace {

// Against the reference, A speeds up solve 8 times and dump not at all, and B speeds up each 2 times.
const std::string tender = R"(
applications:
  solve: { workload: solve.yaml }
  dump: { workload: dump.yaml }
reference: {}
offers:
  A: { set: { platform.node.cpu.speed: 8 GFLOP/s }, cost: 100, power: 4 kW }
  B: { set: { platform.node.cpu.speed: 2 GFLOP/s, platform.storage.servers: 2 }, cost: 80, power: 2 kW }
)";

std::string replaced(std::string text, const std::string& old, const std::string& by) {
  return text.replace(text.find(old), old.size(), by);
}

std::string winner(const Output& output) {
  return column(output, "offer").at(static_cast<std::size_t>(output.number("/verdict/best")));
}

TEST_CASE("the shipped score is the weighted geometric mean of speedups") {
  const StudyBox box;
  const auto output = box.sweep(tender);
  CHECK(column(output, "offer") == Texts{"reference", "A", "B"});
  check_numbers(output, "score", {1, std::sqrt(8), 2});
  CHECK(winner(output) == "A");
  const auto weighted = box.sweep(replaced(tender, "dump.yaml", "dump.yaml, weight: 5"));
  check_numbers(weighted, "score", {1, std::pow(8, 1.0 / 6), 2});
  check_numbers(weighted, "time_s", {22, 11.5, 11});
  CHECK(winner(weighted) == "B");
}

TEST_CASE("a tender's own formula ranges over the applications, or names them") {
  const StudyBox box;
  const auto scores = [&](const std::string& formula) { return box.sweep(tender + "score: " + formula); };
  check_numbers(scores("mean(speedup)"), "score", {1, 4.5, 2});
  check_numbers(scores("harmonic(speedup)"), "score", {1, 16.0 / 9, 2});
  check_numbers(scores("worst(speedup)"), "score", {1, 1, 2});
  check_numbers(scores("total(machine_nodes / nodes / time)"), "score",
                {4 / 12.0 + 1, 4 / 1.5 + 1, 4 / 6.0 + 2});
  check_numbers(scores("reference.solve.time / solve.time + dump.speedup"), "score", {2, 9, 4});
  check_numbers(scores("100 * mean(speedup) / cost"), "score", {0, 4.5, 2.5});
}

TEST_CASE("energy is the job's share of the machine's power for its time") {
  const auto output = StudyBox().sweep(tender);
  check_numbers(output, "app.solve.energy_j", {0, 4000 * 1.5 / 4, 2000 * 6.0 / 4});
  check_numbers(output, "energy_j", {0, 1500 + 4000, 3000 + 1000});
}

TEST_CASE("a budget, a power cap and a minimum each rule an offer out, and say why") {
  const StudyBox box;
  const std::vector<Texts> cases{
      {tender + "budget: 90", "over budget", "it costs 100, and the budget is 90"},
      {tender + "power_cap: 3 kW", "over power cap", "it draws 4 kW, and the cap is 3 kW"},
      {replaced(tender, "dump.yaml", "dump.yaml, minimum: 1.5"), "below minimum", "its minimum is 1.5"}};
  for (const auto& one : cases) {
    const auto output = box.sweep(one[0]);
    CHECK(winner(output) == "B");
    CHECK(column(output, "status") == Texts{"reference", one[1], "ok"});
    CHECK(output.text("/verdict/reasons") == has("A scores 41% more, but "));
    CHECK(output.text("/verdict/reasons") == has(one[2]));
  }
  CHECK(winner(box.sweep(tender + "budget: 100")) == "A");
  CHECK(box.sweep(tender + "budget: 10").text("/verdict/headline") == "No design meets the limits");
}

TEST_CASE("a design whose memory is too small is a row with the reason") {
  const auto output = StudyBox().sweep(R"(platform: gpu-cluster
applications: { a: { workload: stencil, ranks: 4, params: { iterations: 1 }, memory: { gpu: 60 GiB, host: 100 GiB } } }
offers:
  fits: {}
  small GPU: { set: { platform.node.gpu.memory.size: 40 GiB } }
  small host: { set: { platform.node.memory.size: 256 GiB } })");
  CHECK(column(output, "status") == Texts{"ok", "does not fit", "does not fit"});
  CHECK(output.text("/rows/1/reason") == has("GPU"));
  CHECK(output.text("/rows/2/reason") == has("256 GiB"));
}

TEST_CASE("at the stated price the runner-up wins, and just above it does not") {
  const StudyBox box;
  const auto by_value = tender + "score: geomean(speedup) / cost";
  const auto output = box.sweep(by_value);
  CHECK(winner(output) == "A");
  const double price = output.number("/verdict/break_even_cost");
  CHECK(price == about(100 * 2 / std::sqrt(8), 1e-3));
  const auto at_price = [&](double cost) {
    return winner(box.sweep(replaced(by_value, "cost: 80", fmt::format("cost: {}", cost))));
  };
  CHECK(at_price(price * 0.999) == "B");
  CHECK(at_price(price * 1.001) == "A");
  CHECK(box.sweep(tender).number("/verdict/break_even_cost") == about(price));
}

TEST_CASE("the verdict says when the winner depends on the formula") {
  const StudyBox box;
  CHECK(box.sweep(tender).text("/verdict/reasons") == has("By the worst of the speedups, B wins by 100%."));
  const auto clear = box.sweep(replaced(tender, "8 GFLOP/s", "1 GFLOP/s"));
  CHECK(clear.text("/verdict/headline") == "Best design: B");
  CHECK(clear.text("/verdict/other_winners") == "[]");
  const auto by_energy =
      box.sweep(replaced(tender, "8 GFLOP/s", "1.5 GFLOP/s") + "other_scores: { thirst: power }");
  CHECK(by_energy.text("/verdict/other_winners/0/formula") == "thirst");
}

TEST_CASE("the verdict is too close to call within the uncertainty, or within the noise of the seeds") {
  const StudyBox box;
  const std::string close = "workload: solve.yaml\nsweep: { workload.params.n: [100, 97] }\n";
  CHECK(box.sweep(close).text("/verdict/headline") == has("Too close to call"));
  CHECK(box.sweep(close + "uncertainty: 0.02").text("/verdict/headline") == has("Best design"));
  const std::string noisy =
      "workload: solve.yaml\nsweep: { workload.ranks: [3, 4] }\nuncertainty: 0\nseeds: 3\n";
  CHECK(box.sweep(noisy).text("/verdict/too_close") == "[]");
  CHECK(box.sweep(noisy + "set: { workload.params.jitter: 1.5 }").text("/verdict/too_close") != "[]");
}

TEST_CASE("the Pareto front holds the designs that none beats in both cost and time") {
  const auto output = StudyBox().sweep(R"(workload: solve.yaml
params: { price: 0 }
cost: price
sweep: { zip: { workload.params.n: [8, 9, 4, 4, 2], params.price: [1, 2, 3, 4, 9] } })");
  CHECK(column(output, "pareto") == Texts{"true", "false", "true", "false", "true"});
  const auto by_value = StudyBox().sweep(
      "workload: solve.yaml\nsweep: { workload.ranks: [1, 2] }\ncost: workload.ranks^2\nscore: speedup / "
      "cost");
  CHECK(column(by_value, "pareto") == Texts{"true", "true"});
}

TEST_CASE("more nodes give more throughput, unless storage is the bottleneck") {
  const StudyBox box;
  const std::string doubling = "score: throughput\nsweep: { platform.nodes: [4, 8] }\n";
  const auto computing = box.sweep(doubling + "workload: solve.yaml");
  check_numbers(computing, "copies", {4, 8});
  check_numbers(computing, "score", {1, 2});
  const auto writing = box.sweep(doubling + "workload: dump.yaml");
  check_numbers(writing, "copies", {2, 4});
  check_numbers(writing, "throughput_per_s", {0.5, 0.5});
  check_numbers(writing, "score", {1, 1});
  // Copies that end with their data in the caches still occupy the servers.
  const auto cached =
      box.sweep(doubling + "workload: dump.yaml\nset: { platform.storage.client.cache: 4 GB }");
  CHECK(numbers(cached, "throughput_per_s").at(1) == about(0.5, 0.02));
  CHECK(numbers(cached, "time_s").at(1) == about(2, 0.02));
  check_numbers(
      box.sweep(doubling + "workload: dump.yaml\nset: { platform.storage.servers: platform.nodes / 4 }"),
      "score", {1, 2});
}

TEST_CASE("a burst buffer that drains for longer than the run gets a caution, and limits the throughput") {
  const StudyBox box;
  const std::string study =
      R"(applications: { dump: { workload: dump.yaml, files: { f: { tier: burst_buffer } } } }
set: { platform.storage.burst_buffer: { servers: 1, size: 1 TB, read: 1 GB/s, write: 1 GB/s } }
sweep: { platform.nodes: [2, 3] }
)";
  CHECK(box.sweep(study).text("/verdict/reasons") == has("burst buffer drains for"));
  CHECK(numbers(box.sweep(study + "score: throughput"), "throughput_per_s").at(0) < 0.5);
}

TEST_CASE("a study that extends another can remove its offers") {
  const StudyBox box;
  box.write("base.yaml", "workload: solve.yaml\noffers: { A: { cost: 1 }, B: { cost: 2 } }");
  CHECK(column(box.sweep("extends: base.yaml\noffers: { A: null, C: { cost: 3 } }"), "offer") ==
        Texts{"B", "C"});
}

TEST_CASE("work keeps the score fair where a larger job does more") {
  const auto output = StudyBox().sweep(R"(
applications: { weak: { workload: solve.yaml, params: { n: 3 * ranks }, work: ranks } }
sweep: { workload.ranks: [1, 4] })");
  check_numbers(output, "time_s", {3, 3});
  check_numbers(output, "score", {1, 4});
}

TEST_CASE("the verdict cautions against a comparison that may mislead") {
  const StudyBox box;
  const auto reasons = [&](const std::string& study) { return box.sweep(study).text("/verdict/reasons"); };
  const std::string sizes = "\nsweep: { workload.ranks: [1, 4] }";
  CHECK(reasons("workload: dump.yaml" + sizes) == has("dump runs on 1 to 4 ranks"));
  CHECK(reasons("applications: { a: { workload: dump.yaml, work: ranks } }" + sizes) !=
        has("runs on 1 to 4"));
  CHECK(reasons("workload: solve.yaml\nscore: time" + sizes) == has("is the slowest"));
  CHECK(reasons("workload: solve.yaml\nreference: { set: { workload.params.n: 6 } }") ==
        has("slower than the reference"));
  CHECK(reasons("applications: { a: { workload: solve.yaml, minimum: 2 } }" + sizes) ==
        has("has no reference"));
}

TEST_CASE("a reference that names its own platform is left as it is") {
  const StudyBox box;
  const std::string study =
      "workload: solve.yaml\nset: { platform.node.cpu.speed: 2 GFLOP/s, workload.params.n: 8 }\n";
  check_numbers(box.sweep(study + "reference: {}"), "time_s", {4, 4});
  check_numbers(
      box.sweep(study + "reference: { platform: p.yaml }", "--json --set platform.node.cpu.speed=4GFLOP/s"),
      "time_s", {8, 2});
}

TEST_CASE("sensitivity: all leaves out the switches that are on") {
  const StudyBox box;
  box.write("w.yaml", steps(1, "kernel: { flops: 1e12 }"));
  const auto output =
      box.sweep("platform: dgx-h100-pod\nworkload: w.yaml\nsweep: { platform.nodes: [1] }\nsensitivity: all");
  CHECK(output.text("/sensitivity") == has("platform.node.gpu.speed"));
  CHECK(output.text("/sensitivity") != has("reduces"));
}

TEST_CASE("sensitivity ranks the swept axes, and the best design's own parameters") {
  const auto output = StudyBox().sweep(R"(workload: dump.yaml
sweep: { platform.node.cpu.speed: [1 GFLOP/s, 2 GFLOP/s], platform.storage.servers: [1, 2] }
sensitivity: [platform.node.cpu.speed, platform.storage.target.write])");
  CHECK(output.text("/effects/0/paths/0") == "platform.storage.servers");
  CHECK(output.number("/effects/0/time_ratio") == about(2, 1e-3));
  CHECK(output.number("/effects/1/time_ratio") == about(1));
  CHECK(output.text("/sensitivity/0/path") == "platform.storage.target.write");
  CHECK(output.number("/sensitivity/0/halved") == about(2, 1e-3));
  CHECK(output.number("/sensitivity/0/doubled") == about(0.5, 1e-3));
  CHECK(output.number("/sensitivity/1/halved") == about(1));
}

}  // namespace
}  // namespace forerun::test
