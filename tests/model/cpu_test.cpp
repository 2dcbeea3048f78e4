#include <fmt/core.h>

#include <cmath>

#include "support/sandbox.hpp"

namespace forerun::test {
namespace {

// Each of the four NUMA domains has four cores, 20 GB/s and 4 MB of cache. The clock is 1 GHz.
const std::string numa_node = R"(
nodes: 1
node:
  cpu:
    { cores: 16, sockets: 2, numa_domains: 2, speed: 16 GFLOP/s, flops_per_cycle: 16, efficiency: 0.5, ipc: 1,
      cache: { size: 8 MB, bandwidth: 50 GB/s } }
  memory: { bandwidth: 100 GB/s, efficiency: 0.8, core_bandwidth: 10 GB/s }
  gpus: 1
  gpu: { inherits: none, speed: 1 TFLOP/s, memory: { size: 1 GB, bandwidth: 100 GB/s }, launch_latency: 0 us }
  host_link: { bandwidth: 10 GB/s, latency: 0 us }
)";

double streaming_microseconds(int ranks, const std::string& more) {
  return microseconds(numa_node, steps(ranks, "compute: { bytes: 1 MB }", more));
}

TEST_CASE("a core, a NUMA domain and the node each limit memory traffic") {
  CHECK(streaming_microseconds(1, "") == about(100));
  CHECK(streaming_microseconds(4, "") == about(100));
  CHECK(streaming_microseconds(4, "binding: close") == about(200));
  CHECK(streaming_microseconds(5, "binding: close") == about(200));
  CHECK(streaming_microseconds(9, "binding: spread") == about(150));
  CHECK(streaming_microseconds(16, "") == about(200));
  CHECK(predict(numa_node, steps(1, "compute: { bytes: 1 MB }")).text("/limited_by") ==
        "platform.node.memory.core_bandwidth");
  CHECK(predict(numa_node, steps(4, "compute: { bytes: 1 MB }", "binding: close")).text("/limited_by") ==
        "platform.node.memory.bandwidth");
}

TEST_CASE("one core copies a message within a node") {
  const auto message =
      steps(2, "{ when: rank == 0, send: { to: 1, bytes: 10 MB }, else: [recv: { from: 0 }] }");
  CHECK(microseconds(numa_node, message) == about(1000, 0.01));
  CHECK(microseconds(numa_node, message, "--set platform.mpi.copy_rate=20GB/s") == about(500, 0.01));
}

TEST_CASE("spread deals neighbouring ranks over the domains, and even keeps them together") {
  const auto first_four = [](const std::string& binding) {
    return microseconds(numa_node,
                        steps(16, "{ when: rank < 4, compute: { bytes: 1 MB } }", "binding: " + binding));
  };
  CHECK(first_four("spread") == about(100));
  CHECK(first_four("even") == about(200));
}

TEST_CASE("a rank's threads draw on every domain that they run in") {
  CHECK(streaming_microseconds(1, "threads_per_rank: 4\nbinding: close") == about(50));
  CHECK(streaming_microseconds(1, "threads_per_rank: 4") == about(25));
  CHECK(streaming_microseconds(1, "threads_per_rank: 16") == about(12.5));
}

TEST_CASE("arithmetic runs at the sustained rate") {
  const auto work = steps(1, "compute: { flops: 16e6 }");
  CHECK(microseconds(numa_node, work) == about(2000));
  CHECK(microseconds(numa_node, work, "--set platform.node.cpu.efficiency=null") == about(1250));
}

TEST_CASE("the cache serves a working set that fits in a rank's part of it") {
  const auto time = [](int ranks, const char* size) {
    return microseconds(numa_node,
                        steps(ranks, fmt::format("compute: {{ bytes: 1 MB, working_set: {} }}", size)));
  };
  CHECK(time(1, "4 MB") == about(20));
  CHECK(time(16, "1 MB") == about(20));
  CHECK(time(16, "2 MB") == about(0.75 * 200));
  CHECK(time(16, "1 GB") == about(200));
}

// On a full node a rank has 5 GB/s, so 5 MB take 1 ms.
double moved_microseconds(int ranks, const std::string& step, const std::string& options = "",
                          const std::string& more = "") {
  const Sandbox box;
  box.write("p.yaml", numa_node);
  box.write("w.yaml", steps(ranks, "compute: { " + step + " }",
                            "recorded_on: { platform: p.yaml, ranks_per_node: 16 }\n" + more));
  return 1e6 * box.forerun("run p.yaml w.yaml --json " + options).time();
}

TEST_CASE("a measured time is reproduced on its own node, whatever bound it") {
  for (const char* counters : {"", ", bytes: 2 MB, flops: 1e6", ", bytes: 50 MB", ", flops: 1e9",
                               ", bytes: 1 MB, working_set: 2 MB", ", working_set: 1 kB"})
    CHECK(moved_microseconds(16, std::string("measured: 1 ms") + counters) == about(1000));
}

TEST_CASE("counter readings decide which rate a measured time follows") {
  const std::string wider =
      "--set platform.node.cpu.speed=32GFLOP/s --set platform.node.cpu.flops_per_cycle=32";
  const std::string better_core = "--set platform.node.cpu.ipc=2";
  const std::string memory_bound = "measured: 1 ms, bytes: 5 MB";
  CHECK(moved_microseconds(1, memory_bound) == about(500));
  CHECK(moved_microseconds(16, memory_bound, wider + " " + better_core) == about(1000));
  const std::string vectorised = "measured: 1 ms, flops: 8e6";
  CHECK(moved_microseconds(16, vectorised, wider) == about(500));
  CHECK(moved_microseconds(16, vectorised, better_core) == about(1000));
  const std::string scalar = "measured: 1 ms, flops: 1";
  CHECK(moved_microseconds(16, scalar, wider) == about(1000));
  CHECK(moved_microseconds(16, scalar, better_core) == about(500));
  // The memory time is 0.64 ms, and 0.64^1.5 is 0.512. Alone, the rank has twice the bandwidth.
  CHECK(moved_microseconds(1, "measured: 1 ms, bytes: 3.2 MB") ==
        about(1000 * std::pow(0.488 + std::pow(0.32, 1.5), 1 / 1.5)));
}

TEST_CASE("a larger cache shortens memory-bound time") {
  const std::string step = "measured: 1 ms, bytes: 5 MB, working_set: 100 MB";
  CHECK(moved_microseconds(16, step, "--set platform.node.cpu.cache.size=800MB") == about(100, 0.001));
  CHECK(moved_microseconds(16, "measured: 1 ms, bytes: 5 MB", "--set platform.node.cpu.cache.size=800MB",
                           "working_set: 100 MB") == about(100, 0.001));
}

TEST_CASE("threads shorten the threaded part of a measured time") {
  const auto time = [](const std::string& more) {
    return microseconds(numa_node, steps(1, "compute: { measured: 1 ms, serial: 0.2 }",
                                         "recorded_on: { threads_per_rank: 4 }\n" + more));
  };
  CHECK(time("") == about(1000));
  CHECK(time("threads_per_rank: 16") == about(200 + 200));
  CHECK(time("threads_per_rank: 1") == about(200 + 3200));
  CHECK(time("ranks_per_node: 8") == about(200 + 1600));
  CHECK(time("threads_per_rank: 32\noversubscribe: true") == about(200 + 100));
  CHECK(moved_microseconds(1, "measured: 1 ms, bytes: 5 MB", "", "threads_per_rank: 4\nbinding: close") ==
        about(250));
  CHECK(microseconds(numa_node, steps(1, "compute: { measured: 1 ms, serial: 0.2, max_threads: 2 }",
                                      "threads_per_rank: 16")) == about(200 + 400));
}

TEST_CASE("a measured step is checked") {
  check_refused(predict(numa_node, steps(1, "compute: { measured: 1 s, time: 1 s }")),
                {"cannot be combined with time"});
  check_refused(predict(numa_node, steps(1, "compute: { time: 1 s, serial: 0.5 }")),
                {"needs a measured duration"});
  check_refused(
      predict(numa_node, steps(1, "compute: { time: 1 s }", "recorded_on: { cpu: { part: xeon-1 } }")),
      {"there is no CPU part xeon-1", "xeon-8470"});
}

TEST_CASE("an offloaded phase runs on the GPU between its copies") {
  const auto program = [](int ranks, const std::string& keys) {
    return steps(ranks, "compute: { name: forces, time: 10 ms }, compute: { name: rest, time: 1 ms }",
                 "offload: { 'f*': { " + keys + " } }");
  };
  CHECK(microseconds(numa_node, program(1, "speedup: 10")) == about(1000 + 1000));
  CHECK(microseconds(numa_node, program(1, "speedup: 10, to_gpu: 2 MB, to_host: 1 MB")) ==
        about(200 + 1000 + 100 + 1000));
  CHECK(microseconds(numa_node, program(1, "speedup: 10, share: 0.9")) == about(1000 + 900 + 1000));
  CHECK(microseconds(numa_node, program(4, "speedup: 10")) == about(4 * 1000 + 1000));
  check_refused(predict(numa_node, program(1, "to_gpu: 1 MB")), {"speedup is missing"});
  check_refused(predict(numa_node, program(1, "speedup: 2"), "--set platform.node.gpus=0"), {"needs GPUs"});
  check_refused(predict(numa_node, steps(1, "compute: { time: 1 }", "offload: { solve: { speedup: 2 } }")),
                {"no phase matches solve"});
}

TEST_CASE("a CPU part brings the values of as many sockets as the node has") {
  const Sandbox box;
  box.write("w.yaml", "nodes: 1\nsteps: [compute: { bytes: 1 GB }]");
  const auto check_node = [&](const std::string& options, int cores, double gigabytes_per_second) {
    const auto output = box.forerun("run " + options + " w.yaml --json");
    CHECK(output.number("/ranks") == cores);
    CHECK(cores / output.time() == about(gigabytes_per_second));
  };
  check_node("archer2", 128, 409.6 * 0.75);
  check_node("archer2 --set platform.node.cpu.sockets=1", 64, 204.8 * 0.75);
  check_node("archer2 --set platform.node.cpu.part=Xeon-8470", 104, 614.4 * 0.78);
  check_node("archer2 --set platform.node.cpu.part=xeon-8470 --set platform.node.memory.bandwidth=100GB/s",
             104, 78);
  check_node("perlmutter --set workload.node_type=gpu", 64, 204.8 * 0.8);
  check_node("perlmutter --set workload.node_type=cpu", 128, 409.6 * 0.8);
  check_node("perlmutter --set workload.node_type=cpu --set platform.node.cpu.part=epyc-9654", 192,
             921.6 * 0.8);
  check_node("perlmutter --set workload.node_type=gpu --set platform.node.cpu.part=epyc-9654", 96,
             460.8 * 0.8);
}

TEST_CASE("naming the same part and sockets again keeps a platform's own values") {
  const Sandbox box;
  box.write("p.yaml", "extends: archer2\nnode: { memory: { bandwidth: 100 GB/s, efficiency: 0.64 } }");
  box.write("w.yaml", "nodes: 1\nsteps: [compute: { bytes: 1 GB }]");
  CHECK(box.forerun("run p.yaml w.yaml --json --set platform.node.cpu.part=EPYC-7742 --set "
                    "platform.node.cpu.sockets=2")
            .time() == about(2));
}

TEST_CASE("data has to fit in a part's high-bandwidth memory") {
  const Sandbox box;
  box.write("p.yaml", "extends: archer2\nnode: { cpu: { part: xeon-max-9480 } }");
  box.write("w.yaml", "ranks: 1\nmemory: { host: 200 GB }\nsteps: [compute: { bytes: 1 GB }]");
  CHECK(box.forerun("run p.yaml w.yaml").err == has("128 GiB"));
  CHECK(box.forerun("run p.yaml w.yaml --set platform.node.cpu.part=epyc-9654").status == 0);
}

TEST_CASE("every shipped CPU part runs, and has a source for each value") {
  const Sandbox box;
  box.write("w.yaml", "nodes: 1\nsteps: [compute: { bytes: 1 GB, flops: 1e9 }]");
  for (const auto& file : std::filesystem::directory_iterator(source_folder() / "platforms/cpus")) {
    const auto output = box.forerun("run archer2 w.yaml --verbose --set platform.node.cpu.part=" +
                                    file.path().stem().string());
    CHECK_MESSAGE(output.status == 0, output.err);
    CHECK(output.out != has("no stated source"));
  }
}

}  // namespace
}  // namespace forerun::test
