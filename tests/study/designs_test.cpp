#include <fmt/core.h>

#include <cmath>

#include "support/study.hpp"

namespace forerun::test {
namespace {

const std::string solve = "workload: solve.yaml\n";

Texts values_of(const std::string& path, const std::string& axis) {
  return column(StudyBox().sweep(fmt::format("{}sweep: {{ {}: {} }}", solve, path, axis), "--json --dry-run"),
                path);
}

TEST_CASE("every combination runs, in order, and equals the matching run") {
  const StudyBox box;
  const auto output = box.sweep(R"(platform: gpu-cluster
workload: stencil
set: { workload.ranks: 16, workload.params.iterations: 100 }
sweep:
  platform.storage.servers: [8, 16]
  platform.network.link.bandwidth: [200 Gb/s, 400 Gb/s, 100 Gb/s]
cost: { storage: 1000 * platform.storage.servers, network: platform.network.link.bandwidth / 1e9 })");
  const auto servers = column(output, "platform.storage.servers");
  const auto rates = column(output, "platform.network.link.bandwidth");
  CHECK(servers == Texts{"8", "8", "8", "16", "16", "16"});
  check_numbers(output, "cost", {8025, 8050, 8012.5, 16025, 16050, 16012.5});
  const auto times = numbers(output, "time_s");
  for (std::size_t at = 0; at < times.size(); ++at) {
    const auto run = box.shell(
        fmt::format("forerun run gpu-cluster stencil --json --ranks 16 --set workload.params.iterations=100 "
                    "--set platform.storage.servers={} --set 'platform.network.link.bandwidth={}'",
                    servers[at], rates[at]));
    CHECK(run.time() + run.number("/io/drain_s") == times[at]);
  }
  CHECK(box.file("out/runs.csv")
            .starts_with("platform.storage.servers,platform.network.link.bandwidth,time_s,cost,"));
  CHECK(box.file("out/runs.csv") == has(fmt::format("\n8,200 Gb/s,{},8025,", times[0])));
}

TEST_CASE("a range is linear or geometric, in the unit of its start") {
  CHECK(values_of("workload.params.n", "{ from: 1, to: 8, step: 3 }") == Texts{"1", "4", "7"});
  CHECK(values_of("workload.params.n", "{ from: 0.1, to: 0.3, step: 0.1 }") == Texts{"0.1", "0.2", "0.3"});
  CHECK(values_of("workload.params.n", "{ from: 3, to: 1, step: -1 }") == Texts{"3", "2", "1"});
  CHECK(values_of("workload.params.n", "{ from: 2, to: 4, count: 3 }") == Texts{"2", "3", "4"});
  CHECK(values_of("workload.params.n", "{ from: 1, to: 100, count: 3, spacing: geometric }") ==
        Texts{"1", "10", "100"});
  CHECK(values_of("platform.storage.stripe.size", "{ from: 512 KiB, to: 2 MiB, factor: 2 }") ==
        Texts{"512 KiB", "1024 KiB", "2048 KiB"});
}

TEST_CASE("zipped paths move together, and constraints drop combinations") {
  const auto output = StudyBox().sweep(solve + R"(
sweep:
  zip: { workload.ranks: [1, 2, 4], workload.params.n: [1, 4, 16] }
  platform.nodes: [2, 4]
constraints: [workload.ranks <= platform.nodes, cost != 14]
cost: 3 * platform.nodes + workload.ranks)");
  CHECK(column(output, "workload.ranks") == Texts{"1", "1", "2", "4"});
  CHECK(column(output, "platform.nodes") == Texts{"2", "4", "2", "4"});
  check_numbers(output, "time_s", {1, 1, 2, 4});
}

TEST_CASE("a study's parameter can be swept, and can drive several paths") {
  const auto output = StudyBox().sweep(solve + R"(
params: { size: 1 }
set: { workload.ranks: platform.nodes, platform.nodes: 2 * size }
sweep: { params.size: [1, 3] })");
  check_numbers(output, "time_s", {6, 2});
}

TEST_CASE("platforms, workloads, whole maps and traces can be swept") {
  const StudyBox box;
  box.write("fast.yaml", "extends: p.yaml\nnode: { cpu: { speed: 2 GFLOP/s } }");
  box.write("trace.txt", "0 init\n0 compute 4e9\n0 finalize\n");
  check_numbers(box.sweep("sweep: { platform: [p.yaml, fast.yaml], workload: [solve.yaml, trace.txt] }"),
                "time_s", {12, 4, 6, 2});
  check_numbers(
      box.sweep(solve + "sweep: { platform.node.cpu: [{ speed: 3 GFLOP/s }, { speed: 4 GFLOP/s }] }"),
      "time_s", {4, 3});
}

TEST_CASE("an offer changes how one application runs, and the command line changes them all") {
  const std::string study = R"(
applications:
  small: { workload: solve.yaml, params: { n: 4 } }
  large: { workload: solve.yaml }
offers:
  A: {}
  B: { applications: { large: { nodes: 4 } } }
  C: { set: { platform.node.cpu.speed: 2 GFLOP/s } })";
  const StudyBox box;
  const auto output = box.sweep(study);
  check_numbers(output, "app.small.time_s", {4, 4, 2});
  check_numbers(output, "app.large.time_s", {12, 3, 6});
  check_numbers(output, "app.large.nodes", {1, 4, 1});
  check_numbers(box.sweep(study, "--json --set workload.params.n=8"), "time_s", {16, 10, 8});
  check_numbers(box.sweep(study + "\nsweep: { applications.small.nodes: [1, 2] }"), "app.small.time_s",
                {4, 2, 4, 2, 2, 1});
}

TEST_CASE("seeds give the mean and the spread of the matching runs") {
  const StudyBox box;
  const auto output = box.sweep(solve + "set: { workload.params.jitter: 0.2 }\nseeds: [5, 9]");
  const auto run = [&](int seed) {
    return box
        .forerun(fmt::format("run p.yaml solve.yaml --json --set workload.params.jitter=0.2 --seed {}", seed))
        .time();
  };
  const double mean = (run(5) + run(9)) / 2;
  check_numbers(output, "time_s", {mean});
  check_numbers(output, "spread", {std::abs(run(5) - run(9)) / std::sqrt(2) / mean});
}

TEST_CASE("a dry run lists and checks every design, and writes nothing") {
  const StudyBox box;
  const auto output = box.sweep(solve + "sweep: { workload.ranks: [2, 5] }\ncost: 7", "--dry-run");
  CHECK(output.status == 0);
  CHECK(output.out == has("2 designs: 1 simulation"));
  CHECK(output.out == has("5 ranks do not fit"));
  CHECK_FALSE(std::filesystem::exists(box.path() / "out"));
}

TEST_CASE("a faulty study is refused before the first run, with the place and the cause") {
  const std::vector<std::pair<std::string, Texts>> cases{
      {"sweep: { platform.storage.server: [1, 2] }", {"s.yaml:2:10", "server", "servers"}},
      {"sweep: { platfrom.nodes: [1, 2] }", {"s.yaml:2:10", "not a path that can be swept"}},
      {"sweep: { workload.params.m: [1, 2] }", {"s.yaml:2:10", "m"}},
      {"sweep: { platform.network.link.bandwidth: [1 GB/s, 2] }", {"s.yaml:2:52", "needs a unit"}},
      {"sweep: { platform.nodes: [4,,8] }", {"s.yaml:2:29", "has an empty item"}},
      {"sweep: { platform.nodes: [] }", {"s.yaml:2:10", "has no values"}},
      {"sweep: { platform.nodes: { from: 8, to: 4, step: 1 } }", {"s.yaml:2:", "range is empty"}},
      {"sweep: { platform.nodes: { from: 1, to: 4, factor: 1 } }", {"s.yaml:2:", "range is empty"}},
      {"sweep: { platform.nodes: { from: 1, to: 4 } }", {"s.yaml:2:", "one of step, factor and count"}},
      {"sweep: { platform.nodes: { from: 1, to: 1e9, step: 1 } }", {"s.yaml:2:", "limit of 100,000"}},
      {"sweep: { zip: { platform.nodes: [1, 2], workload.ranks: [1] } }", {"s.yaml:2:41", "is zipped with"}},
      {"sweep: { platform.nodes: { from: 1, to: 1000, step: 1 }, workload.params.n: { from: 1, to: 1000, "
       "step: 1 } }",
       {"s.yaml:2:1", "1,000,000 combinations", "search"}},
      {"cost: expensive", {"s.yaml:2:7", "expensive"}},
      {"cost: { a: 3 * platform.node.cpu.sped }", {"s.yaml:2:12", "platform.node.cpu.speed"}},
      {"cost: 2 * platform.network.topology", {"s.yaml:2:7", "cannot be read as one"}},
      {"cost: 1 / (platform.nodes - 8)\nsweep: { platform.nodes: [16, 8] }", {"s.yaml:2:7"}},
      {"cost: -5", {"s.yaml:2:7", "below zero"}},
      {"budget: 10", {"s.yaml:2:1", "no cost"}},
      {"score: geomean(sped)", {"s.yaml:2:16", "speedup"}},
      {"score: speedup / cost", {"s.yaml:2:8", "needs a cost"}},
      {"constraints: platform.nodes > 100", {"s.yaml:2:14", "drop every design"}},
      {"offers: { A: { cost: 1 }, B: {} }", {"s.yaml:2:27", "has no cost"}},
      {"offers: { A: { applications: { slove: { nodes: 2 } } } }", {"s.yaml:2:32", "solve"}},
      {"sensitivity: [platform.nodez]", {"s.yaml:2:15", "platform.nodes"}},
      {"seeds: 0", {"s.yaml:2:", "from 1 to 1,000"}},
      {"params: { price: 1 }\noffers: { A: { params: { prise: 2 } } }\ncost: price",
       {"s.yaml:3:26", "uses prise"}},
      {"reference: {}\npower: 1 kW\nscore: reference.energy / energy",
       {"s.yaml:4:8", "the reference's power"}},
      {"reference: {}\ncost: 1\nscore: reference.cost / cost", {"s.yaml:4:8", "the reference's cost"}},
      {"sweep: { platform.storage.servers: [1, 2], platform.storage: [{ servers: 3 }] }",
       {"s.yaml:2:44", "swept twice"}},
      {"swep: {}", {"s.yaml:2:1", "sweep"}},
  };
  for (const auto& one : cases) {
    CAPTURE(one.first);
    const StudyBox box;
    check_refused(box.sweep(solve + one.first), one.second);
    CHECK_FALSE(std::filesystem::exists(box.path() / "out"));
  }
}

TEST_CASE("a study gives the same rows however it is saved") {
  const std::string study =
      "{ platform: p.yaml, workload: solve.yaml,\nsweep: { workload.params.n: [1, 2] },\ncost: 5 }\n";
  const StudyBox box;
  for (const auto& text : as_people_save(study)) {
    CAPTURE(text);
    box.write("s.yaml", text);
    check_numbers(box.forerun("sweep s.yaml -o out --json"), "time_s", {1, 2});
  }
}

TEST_CASE("forerun check recognises a study") {
  const StudyBox box;
  box.write("s.yaml", solve + "platform: p.yaml\nsweep: { platform.nodez: [1] }");
  check_refused(box.forerun("check s.yaml"), {"s.yaml:3:10", "nodes"});
  CHECK(box.forerun("check stripes").out == has("stripe.count"));
  box.write("base.yaml", "extends: stripes");
  box.write("more.yaml", "extends: base.yaml\nseeds: 2");
  CHECK(box.forerun("check more.yaml").out == has("stripe.count"));
}

TEST_CASE("an application takes a workload's keys for files and GPUs too") {
  const StudyBox box;
  box.write("one.yaml", steps(1, "write: { file: out, bytes: 100 MB }"));
  const auto* study =
      "applications: { a: { workload: one.yaml, gpu_allocator: caching, files: { out: { tier: scratch, "
      "cache: direct } } } "
      "}\n"
      "set: { platform.storage.scratch: { size: 1 GB, read: 1 GB/s, write: 50 MB/s } }";
  CHECK(numbers(box.sweep(study), "time_s").at(0) == about(2, 0.01));
}

}  // namespace
}  // namespace forerun::test
