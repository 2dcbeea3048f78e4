#include <fmt/core.h>

#include "support/sandbox.hpp"

namespace forerun::test {
namespace {

double alone(std::string_view list, std::string_view more = {}) {
  return microseconds(plain_platform(1), steps(1, list, more));
}

TEST_CASE("loops count from 0, nest, and run a step every so often") {
  CHECK(alone("{ repeat: 4, as: i, compute: { time: i * 1 us } }") == about(0 + 1 + 2 + 3));
  CHECK(alone("{ repeat: 3, as: i, steps: [{ repeat: i, compute: { time: 1 us } }] }") == about(0 + 1 + 2));
  CHECK(alone("{ repeat: 10, as: i, steps: [{ compute: { time: i * 1 us }, every: 4 }] }") == about(3 + 7));
  CHECK(alone("{ repeat: 100, as: i, until: i == 2, compute: { time: 1 us } }") == about(3));
}

TEST_CASE("a condition picks steps by rank, and parameters may depend on the rank") {
  const auto output =
      predict(plain_platform(4),
              steps(4, "{ when: is_leader, compute: { time: 8 us }, else: [sleep: { time: share }] }",
                    "params: { share: 4 us / ranks, is_leader: rank == 0 }"));
  CHECK(output.time() == about(8e-6));
  CHECK(output.number("/breakdown_s/compute") == about(2e-6));
  CHECK(output.number("/breakdown_s/idle") == about(6e-6));
}

TEST_CASE("jitter follows the seed") {
  const auto time = [](std::string_view seed) {
    return predict(plain_platform(2), steps(2, "{ repeat: 400, compute: { time: 1 ms, jitter: 0.1 } }"), seed)
        .time();
  };
  CHECK(time("--seed 5") == time("--seed 5"));
  CHECK(time("--seed 5") != time("--seed 6"));
  CHECK(time("--seed 5") == about(0.4, 0.02));
}

TEST_CASE("a halo sends each face to its neighbour") {
  const auto halo = [](int ranks, std::string_view settings) {
    return predict(plain_platform(ranks), steps(ranks, fmt::format("halo: {{ {} }}", settings)));
  };
  CHECK(halo(27, "dims: 3, bytes: 1000").number("/messages") == 27 * 6);
  CHECK(halo(27, "dims: 3, bytes: 1000").time() == about(8e-6));  // six faces share each link
  CHECK(halo(6, "grid: [3, 2], bytes: [10, 1], periodic: false").number("/bytes_sent") == 8 * 10 + 6 * 1);
  check_refused(halo(6, "grid: [2, 2], bytes: 1"), {"4 cells, for 6 ranks"});
}

TEST_CASE("a halo with a request overlaps compute") {
  const auto workload =
      steps(3, "halo: { dims: 1, bytes: 4000, request: h }, compute: { time: 7 us }, wait: { request: h }");
  CHECK(microseconds(plain_platform(3), workload) == about(10));
}

TEST_CASE("peers and roots count within a group") {
  const auto workload = steps(4,
                              "{ when: pair.rank == 0, send: { to: 1, bytes: 1000, group: pair } },"
                              "{ when: pair.rank == 1, recv: { from: 0, group: pair } },"
                              "{ when: rank == 0, compute: { time: last.source * 10 us } }",
                              "groups: { pair: { color: rank % 2, key: -rank } }");
  CHECK(microseconds(plain_platform(4), workload) == about(3 + 20));  // rank 0 heard from rank 2
}

TEST_CASE("100 samples over 7 ranks in batches of 3 finish") {
  const auto output = predict(plain_platform(7), R"(
ranks: 7
params: { samples: 100, batch: 3, mine: ceil((samples - rank) / ranks) }
steps:
  - repeat: ceil(samples / ranks / batch)
    as: step
    steps:
      - compute: { time: 1 ms * max(0, min(batch, mine - step * batch)) }
      - allreduce: { bytes: 1000 }
)");
  CHECK(output.number("/breakdown_s/compute") * 7 == about(0.1));
}

TEST_CASE("a declared memory footprint has to fit") {
  const auto run = [](std::string_view memory) {
    return predict("extends: gpu-cluster",
                   steps(8, "kernel: { flops: 1 }", fmt::format("memory: {{ {} }}", memory)));
  };
  CHECK(run("gpu: 40 GiB").number("/gpu_memory/peak_live_bytes") == 80 * 0x1p30);  // two ranks on each
  CHECK(run("gpu: 41 GiB").status == 1);
  CHECK(run("gpu: 41 GiB").err == has("out of GPU memory"));
  CHECK(run("host: (rank == 3) * 513 GiB").err == has("out of host memory"));
}

TEST_CASE("a bad step is named with its place") {
  const auto refused = [](std::string_view list, const std::string& cause) {
    check_refused(predict(plain_platform(2), steps(2, list)), {"w.yaml:2:", cause});
  };
  refused("alreduce: { bytes: 8 }", "did you mean allreduce?");
  refused("allreduce: { byte: 8 }", "did you mean bytes?");
  refused("allreduce: {}", "allreduce.bytes is missing");
  refused("allreduce: { bytes: 8 us }", "takes a size");
  refused("bcast: { bytes: 8, root: 2 }", "the root is 2");
  refused("send: { to: rank + 1, bytes: 0 }", "on rank 1 this peer is 2");
  refused("compute: { time: rank - 1 }", "at least 0");
  refused("{ barrier: {}, compute: { time: 1 } }", "second action");
  refused("{ barrier: {}, every: 2 }", "needs a repeat");
  refused("barrier: { group: rows }", "not among the workload's groups");
  refused("wait: { request: r }", "no step posts a request named r");
  refused("isend: { to: none, bytes: 1, request: r }, start: { request: r }", "has not set up");
  refused("write: { file: a, bytes: 1 }", "no storage");
  refused("", "is empty");
}

TEST_CASE("an exchange has the degree and the sizes that it is given, and needs name the nearest ranks") {
  const auto platform = plain_platform(500);
  const auto exchanged =
      predict(platform, steps(500, "exchange: { degree: 4.5, bytes: 1000, spread: 0.5, far: 20 }"));
  CHECK(exchanged.number("/messages") == about(2250, 0.03));
  CHECK(exchanged.number("/bytes_sent") == about(2.25e6, 0.05));
  CHECK(predict(platform, steps(1, "exchange: { degree: 3, bytes: 8 }")).number("/messages") == 0);
  CHECK(predict(platform, steps(12, "compute: { time: 'dims(ranks, 3, 0) + 10 * dims(ranks, 2, 1)' }"))
            .time() == 33);
  const std::string needs = "params: { n: 60 }\nneeds: { a divisor of n: n % ranks == 0 }";
  CHECK(predict(platform, steps(12, "barrier", needs)).status == 0);
  check_refused(predict(platform, steps(13, "barrier", needs)), {"needs a divisor of n", "are 12 and 15"});
  check_refused(predict(platform, steps(61, "barrier", needs)), {"works is 60"});
}

}  // namespace
}  // namespace forerun::test
