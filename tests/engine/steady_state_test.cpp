#include <fmt/core.h>

#include "support/sandbox.hpp"

namespace forerun::test {
namespace {

const std::string cluster = "extends: gpu-cluster";
const std::string exchange =
    "compute: { time: 1 ms }, halo: { dims: 2, bytes: 100 kB }, allreduce: { bytes: 8 }";

std::string loop(double iterations, std::string_view body, int ranks = 8) {
  return steps(ranks, fmt::format("{{ repeat: {}, as: step, steps: [{}] }}", iterations, body),
               "ranks_per_node: 4");
}

// Returns the part of the time that was skipped.
double check_against_exact(std::string_view platform, std::string_view workload,
                           std::string_view options = {}) {
  const auto fast = predict(platform, workload, options);
  const auto exact = predict(platform, workload, fmt::format("{} --exact", options));
  const auto unskipped = predict(platform, workload, fmt::format("{} --timeline t.json", options));
  CHECK(exact.number("/skipped_s") + unskipped.number("/skipped_s") == 0);
  CHECK(fast.time() == about(exact.time(), 0.01));
  CHECK(fast.time() == about(unskipped.time(), 0.001));
  for (const std::string count : {"/messages", "/bytes_sent", "/io/data_writes", "/io/data_bytes_written",
                                  "/io/data_bytes_read", "/gpu_memory/peak_reserved_bytes"})
    CHECK(fast.number(count) == exact.number(count));
  for (const std::string part : {"compute", "gpu", "communication", "io", "idle"})
    CHECK(std::abs(fast.number("/breakdown_s/" + part) - unskipped.number("/breakdown_s/" + part)) <
          0.002 * exact.time());
  CHECK(fast.text("/limited_by") == exact.text("/limited_by"));
  return fast.number("/skipped_s") / fast.time();
}

TEST_CASE(
    "a billion iterations of a millisecond take a million seconds, and the answer says that it skipped") {
  const auto output =
      predict(plain_platform(2), steps(2,
                                       "{ repeat: 1e9, steps: [compute: { time: 997 us }, sendrecv: { to: 1 "
                                       "- rank, from: 1 - rank, bytes: 1000 }] }"));
  CHECK(output.time() == about(1e6));
  CHECK(output.number("/messages") == 2e9);
  CHECK(output.out == has("extrapolated from the steady state"));
}

TEST_CASE("a skipped loop agrees with --exact, with periodic checkpoints too") {
  CHECK(check_against_exact(cluster, loop(3000, exchange)) > 0.5);
  CHECK(check_against_exact(
            cluster,
            loop(3050, exchange + ", { every: 100, write: { file: f, shared: true, bytes: 100 MB } }")) >
        0.3);
  CHECK(check_against_exact(cluster,
                            loop(3000, exchange + ", { when: step % 7 == 3, sleep: { time: 5 ms } }")) > 0.5);
}

TEST_CASE("a loop of streams and NCCL is skipped once the host no longer runs ahead") {
  const std::string queued = "kernel: { time: 1 ms, stream: a }, nccl_allreduce: { bytes: 1 MB, stream: a }";
  CHECK(check_against_exact(cluster, loop(5000, queued + ", gpu_sync")) > 0.5);
  check_against_exact(cluster, loop(5000, queued));
}

TEST_CASE("nothing is skipped in a loop that draws random numbers, or changes with its counter") {
  CHECK(check_against_exact(cluster, loop(2000, "compute: { time: 1 ms, jitter: 0.0001 }, barrier")) == 0);
  CHECK(check_against_exact(
            cluster,
            loop(2000, "compute: { time: 1 ms }, barrier, { when: step > 1900, sleep: { time: 1 s } }")) ==
        0);
}

TEST_CASE("the random numbers after a skipped loop are what they would have been") {
  CHECK(
      check_against_exact(
          cluster,
          steps(8, "{ repeat: 5000, steps: [compute: { time: 1 us }, barrier] }, sleep: { time: random }")) >
      0);
}

TEST_CASE("a cache that fills is not taken for a steady state") {
  const auto writing = loop(4000, "compute: { time: 100 us }, write: { file: f, bytes: 1 MiB }, barrier");
  const std::string slow = "--set platform.storage.target.write=100MB/s --set platform.storage.client.cache=";
  check_against_exact(cluster, writing, slow + "40GiB");
  check_against_exact(cluster, writing, slow + "64MiB");
}

TEST_CASE("a loop that leaks GPU memory runs out where it would have") {
  const auto leaking = loop(1e6, "gpu_alloc: { name: leak, bytes: 16 MiB }, kernel: { time: 1 ms }", 1);
  const auto output = predict(cluster, leaking);
  CHECK(output.status == 1);
  CHECK(output.err == predict(cluster, leaking, "--exact").err);
}

TEST_CASE("a loop that leaves receives open is not skipped") {
  CHECK(check_against_exact(cluster,
                            steps(2,
                                  "{ repeat: 9000, steps: [irecv: { from: 1 - rank }, sleep: { time: 1 us }] "
                                  "}, { repeat: 9000, send: { to: 1 - rank, bytes: 8 } }, waitall")) == 0);
}

TEST_CASE("a loop that uses up old messages, and leaves as many others, is not skipped") {
  CHECK(check_against_exact(
            cluster, steps(2,
                           "{ repeat: 9000, send: { to: 1 - rank, bytes: 8, tag: 1 } }, "
                           "{ repeat: 9000, steps: [sleep: { time: 1 ms }, recv: { from: 1 - rank, tag: 1 }, "
                           "send: { to: 1 - rank, bytes: 8, tag: 2 }] }, "
                           "{ repeat: 9000, recv: { from: 1 - rank, tag: 2 } }")) == 0);
}

TEST_CASE("a loop that uses up old receives, and leaves as many others, is not skipped") {
  CHECK(check_against_exact(
            cluster, steps(16,
                           "{ repeat: 1000, irecv: { from: (rank + 8) % 16, tag: 1, request: old } }, "
                           "{ repeat: 1000, steps: [sleep: { time: 1 ms }, send: { to: (rank + 8) % 16, "
                           "bytes: 8, tag: 1 }, "
                           "irecv: { from: (rank + 8) % 16, tag: 2 }, waitany: { request: old }] }, "
                           "{ repeat: 1000, send: { to: (rank + 8) % 16, bytes: 8, tag: 2 } }, waitall")) ==
        0);
}

TEST_CASE("a loop is skipped only once a collective in the background is over") {
  CHECK(check_against_exact(
            cluster,
            steps(8, "iallreduce: { bytes: 40 GB }, { repeat: 20000, compute: { time: 1 ms } }, waitall",
                  "ranks_per_node: 4")) > 0.3);
}

TEST_CASE("a loop that counts by way of its messages is not skipped") {
  CHECK(check_against_exact(cluster, loop(9000,
                                          "sleep: { time: 1 ms * (1 + (last.bytes > 8000)) }, sendrecv: { "
                                          "to: 1 - rank, from: 1 - rank, bytes: last.bytes + 1 }",
                                          2)) == 0);
}

TEST_CASE("ranks that drift apart are not skipped at one pace") {
  check_against_exact(cluster, loop(5000, "compute: { time: 1 ms * (1 + rank) }"));
}

TEST_CASE("a trace's loop is skipped up to where it changes") {
  std::string trace;
  for (int rank = 0; rank < 4; ++rank) {
    trace += fmt::format("{} init\n", rank);
    for (int step = 0; step < 6000; ++step)
      trace += fmt::format("{0} compute {1}\n{0} allreduce 1000 0\n", rank, step < 5000 ? 1e6 : 9e6);
    trace += fmt::format("{} finalize\n", rank);
  }
  CHECK(check_against_exact(plain_platform(4), trace) > 0.1);
}

}  // namespace
}  // namespace forerun::test
