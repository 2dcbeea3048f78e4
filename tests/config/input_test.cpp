#include <fmt/core.h>

#include "support/sandbox.hpp"

namespace forerun::test {
namespace {

Output check(std::string_view text, std::string_view options = {}) {
  const Sandbox sandbox;
  sandbox.write("pod.yaml", text);
  return sandbox.forerun(fmt::format("check pod.yaml {}", options));
}

TEST_CASE("a missing unit is shown with its line, its column and a hint") {
  CHECK(check("extends: two-nodes\nnetwork:\n  link: { bandwidth: 200, latency: 600 ns }\n").err ==
        "pod.yaml:3:22: error: network.link.bandwidth needs a unit\n"
        "    3 |   link: { bandwidth: 200, latency: 600 ns }\n"
        "      |                      ^^^\n"
        "  hint: 200 Gb/s is gigabits, 200 GB/s is gigabytes\n");
}

TEST_CASE("bad values exit 2 with the place and the cause") {
  const auto refused = [](std::string_view line, const std::string& cause) {
    check_refused(check(fmt::format("extends: gpu-cluster\n{}\n", line)), {"pod.yaml:2:", cause});
  };
  refused("network: { link: { bandwith: 1 GB/s } }", "did you mean bandwidth?");
  refused("network: { link: { bandwidth: 5 us } }", "takes a bandwidth, and this is a time");
  refused("network: { link: { bandwidth: 0 GB/s } }", "must be more than 0");
  refused("network: { link: { latency: -1 us } }", "must be at least 0");
  refused("network: { topology: fat-three }", "did you mean fat-tree?");
  refused("network: { topology: star, dimensions: [4, 4, 4] }", "belongs to a torus");
  refused("network: 5", "takes keys with values");
  refused("nodes: 2.5", "a whole number");
  refused("nodes: 1 / 0", "a finite number");
  refused("nodes: 1e12", "at most");
  refused("node: { nics: 1, nics: 2 }", "nics is given twice");
  refused("node: { cpu: { speed: 1,5 GFLOP/s } }", "comma");
  refused("storage: { stripe: { count: 17 } }", "more than the 16 targets");
  refused("mpi: { collectives: { allreduce: rign } }", "has no algorithm rign");
  refused("sources: { node: a guess }", "measured, datasheet or estimate");
  refused("nodes: [1 }", "not valid YAML");
  check_refused(check(""), {"empty"});
  check_refused(check("nodes: 2\n"), {"node.cpu.cores is missing"});
}

TEST_CASE("extends merges key by key, with paths relative to each file") {
  const Sandbox sandbox;
  sandbox.write("parts/base.yaml", "extends: fast.yaml\nnodes: 8\n");
  sandbox.write("parts/fast.yaml", "extends: two-nodes\nnetwork: { link: { bandwidth: 9 GB/s } }\n");
  sandbox.write("mine.yaml", "extends: parts/base.yaml\nnode: { cpu: { cores: 4 } }\n");
  const auto resolved = sandbox.forerun("check mine.yaml").out;
  CHECK(resolved == has("# platform mine: 8 nodes, 32 cores"));
  CHECK(resolved == has("bandwidth: 9 GB/s"));
  CHECK(resolved == has("latency: 1 us"));
  CHECK(resolved == has("nics: 1"));  // a default

  sandbox.write("parts/fast.yaml", "extends: ../mine.yaml\n");
  check_refused(sandbox.forerun("check mine.yaml"), {"fast.yaml:1:10", "extends itself"});
}

TEST_CASE("what check prints is an input with the same result") {
  const Sandbox sandbox;
  sandbox.write("p.yaml", sandbox.forerun("check gpu-cluster").out);
  sandbox.write("w.yaml", sandbox.forerun("check stencil --ranks 8").out);
  CHECK(sandbox.forerun("run p.yaml w.yaml --json").time() ==
        sandbox.forerun("run gpu-cluster stencil --ranks 8 --json").time());
}

TEST_CASE("--set takes YAML, and its errors point to the option") {
  const Sandbox sandbox;
  CHECK(sandbox.forerun("check gpu-cluster --set platform.nodes=2*8").out == has("16 nodes"));
  CHECK(sandbox.shell("forerun check gpu-cluster --set 'platform.node={gpus: 1}'").out ==
        has("4,096 cores, 64 GPUs"));
  CHECK(sandbox.forerun("check gpu-cluster --set platform.network.topology=torus").err ==
        has("belongs to a fat-tree, and this is a torus, so it is ignored"));
  CHECK(sandbox.forerun("check stencil --set workload.steps.0.repeat=7").out == has("repeat: 7"));
  check_refused(sandbox.forerun("check gpu-cluster --set platform.node.nic=2"),
                {"--set platform.node.nic=2", "did you mean nics?"});
  check_refused(sandbox.forerun("check stencil --set workload.params.iteration=2"),
                {"did you mean iterations?"});
  check_refused(sandbox.forerun("check stencil --set nodes=2"), {"platform. or workload."});
  check_refused(sandbox.forerun("check stencil --set workload.ranks"), {"PATH=VALUE"});
}

TEST_CASE("commas in calls, leading zeros, merge keys and a BOM do not change a value") {
  const auto platform = plain_platform(1);
  CHECK(microseconds(platform, steps(1, "compute: { time: max(1 us, min(3 us, 5 us)), flops: 010 }")) ==
        about(3.01));
  CHECK(microseconds(platform,
                     steps(1, "compute: &a { time: 1 us, flops: 1000 }, compute: { <<: *a, flops: 0 }")) ==
        about(3));
  CHECK(microseconds("\xEF\xBB\xBF" + platform, "ranks: 1\r\n\r\nsteps:\r\n  - compute: { time: 2 us }") ==
        about(2));
}

TEST_CASE("aliases that expand without bound are refused") {
  std::string text = "a0: &a0 [1, 1, 1, 1, 1, 1, 1, 1]\n";
  for (int level = 1; level < 12; ++level) {
    text += fmt::format("a{0}: &a{0} [*a{1}, *a{1}, *a{1}, *a{1}, *a{1}, *a{1}, *a{1}, *a{1}]\n", level,
                        level - 1);
  }
  check_refused(check(text), {"limit of a million values"});
}

}  // namespace
}  // namespace forerun::test
