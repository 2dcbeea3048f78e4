#include <fmt/core.h>

#include "core/random.hpp"
#include "model/storage/server/striping.hpp"
#include "support/storage.hpp"

namespace forerun::test {
namespace {

const std::string write_4_mb = steps(1, "write: { file: f, bytes: 4 MB }");

TEST_CASE("a striped write takes as long as one target's part") {
  CHECK(microseconds(with_storage(1), write_4_mb) == about(20 + 10'000));
  CHECK(microseconds(with_storage(1), write_4_mb, "--set platform.storage.stripe.count=1") ==
        about(20 + 40'000));
  CHECK(microseconds(with_storage(1), steps(1, "write: { file: f, bytes: 4.5 MB }")) == about(20 + 15'000));
  CHECK(microseconds(with_storage(1), steps(1, "read: { file: f, bytes: 4 MB }")) == about(20 + 5'000));
  CHECK(microseconds(with_storage(1), write_4_mb + "files: { f: { stripe: { count: 2 } } }") ==
        about(20 + 20'000));
}

TEST_CASE("the advice for busy targets is more servers only when all are used") {
  CHECK(predict(with_storage(1), write_4_mb).text("/limited_by") == "platform.storage.target.write");
  CHECK(predict(with_storage(1), write_4_mb).text("/limits/0/try") == "--set platform.storage.servers=4");
  CHECK(predict(with_storage(1), write_4_mb, "--set platform.storage.stripe.count=1").text("/limits/0/try") ==
        "--set platform.storage.stripe.count=all");
}

TEST_CASE("the advice for files with few stripes shortens the run") {
  for (const auto& [workload, options] :
       {std::pair(steps(2, "write: { file: f, bytes: 8 MB }"), "--set platform.storage.stripe.count=1"),
        std::pair(write_4_mb + "files: { f: { stripe: { count: 2 } } }", "")}) {
    const auto before = predict(with_storage(4), workload, options);
    const auto after =
        predict(with_storage(4), workload, fmt::format("{} {}", options, before.text("/limits/0/try")));
    CHECK(after.time() == about(before.time() / 2, 0.01));
  }
}

TEST_CASE("ranks write side by side in a shared file, and their own files go round the targets") {
  const auto* one_stripe = "--set platform.storage.stripe.count=1";
  const auto shared = steps(4, "write: { file: f, shared: true, bytes: 1 MB }");
  CHECK(microseconds(with_storage(4), shared) == about(23 + 10'000));
  CHECK(microseconds(with_storage(4), shared, one_stripe + storage({"locks.handover=0s"})) ==
        about(20 + 40'000));
  CHECK(microseconds(with_storage(4), steps(4, "write: { file: f, bytes: 1 MB }"), one_stripe) ==
        about(23 + 10'000));
}

TEST_CASE("a server's link and a client's link can each be the limit") {
  const auto* fast_targets = "--set platform.storage.target.write=100GB/s";
  CHECK(microseconds(with_storage(1), write_4_mb, fast_targets) == about(20 + 4000));
  const auto slow_servers = fmt::format("{} --set platform.storage.link.bandwidth=100MB/s", fast_targets);
  CHECK(microseconds(with_storage(1), write_4_mb, slow_servers) == about(20 + 20'000));
  CHECK(microseconds(with_storage(1), write_4_mb, slow_servers + " --set platform.storage.nics=2") ==
        about(20 + 10'000));
}

TEST_CASE("files and messages slow each other on one network, and not on two") {
  const auto workload = steps(
      2,
      "{ when: rank == 0, steps: [isend: { to: 1, bytes: 4 MB }, write: { file: f, bytes: 4 MB }, waitall],"
      "  else: [recv: { from: 0 }] }");
  const std::string fast_targets = "--set platform.storage.target.write=100GB/s";
  CHECK(microseconds(with_storage(2), workload, fast_targets) == about(2 + 8000));
  CHECK(microseconds(with_storage(2), workload, fast_targets + " --set platform.storage.network=separate") ==
        about(20 + 4000));
}

TEST_CASE("storage is reached through every topology") {
  for (const auto* topology : {"fat-tree, nodes_per_leaf: 2, leaves_per_pod: 2",
                               "dragonfly, nodes_per_router: 1, routers_per_group: 2", "torus"}) {
    for (const auto* routing : {"static", "spread"}) {
      const auto platform = with_storage(7, fmt::format("routing: {}, topology: {}", routing, topology));
      CAPTURE(platform);
      CHECK(microseconds(platform,
                         steps(7, "write: { file: f, bytes: 4 MB }, read: { file: f, bytes: 4 MB }")) ==
            about(105'000, 0.002));
    }
  }
}

TEST_CASE("small calls are limited by latency, or by a target's requests") {
  const auto workload = steps(1, "write: { file: f, bytes: 100 kB, call_size: 1 kB }");
  CHECK(microseconds(with_storage(1), workload) == about(10 + 100 * (10 + 10)));
  const auto slow = predict(with_storage(1), workload, "--set platform.storage.target.iops=1000");
  CHECK(slow.time() == about((10 + 100 * (10 + 1000)) * 1e-6));
  CHECK(slow.number("/io/data_writes") == 100);
  CHECK(slow.number("/io/data_bytes_written") == 100'000);
  CHECK(slow.text("/limited_by") == "platform.storage.target.iops");
}

TEST_CASE("metadata calls queue at their servers") {
  const auto workload = steps(64, "open: { file: f }", "files: { f: { directory: striped } }");
  CHECK(microseconds(with_storage(64), workload) == about(64 + 9));
  CHECK(microseconds(with_storage(64), workload, "--set platform.storage.metadata.servers=4") ==
        about(16 + 9));
}

TEST_CASE("ten million files on a thousand ranks need no memory for each" * caps_memory()) {
  const Sandbox sandbox;
  sandbox.write("p.yaml", with_storage(1000));
  sandbox.write(
      "w.yaml",
      steps(1000, "{ repeat: 20, read: { file: image, index: floor(random * 1e7), bytes: 1 kB } }"));
  CHECK(sandbox.shell("ulimit -v 1000000 && forerun run p.yaml w.yaml --json").number("/io/metadata_calls") ==
        20'000);
}

TEST_CASE("the stripe plan gives each object the bytes that lie in it") {
  Random random(1);
  for (int trial = 0; trial < 2000; ++trial) {
    const int size = 1 + random.below(8);
    const int count = 1 + random.below(7);
    const int offset = random.below(100);
    const int bytes = random.below(100);
    std::vector<double> expected(count);
    for (int at = offset; at < offset + bytes; ++at) ++expected[at / size % count];

    std::vector<double> planned(count);
    const auto runs = model::plan_stripes({Bytes(size), count}, Bytes(offset), Bytes(bytes));
    for (const auto& run : runs) {
      for (int step = 0; step < run.count; ++step) planned[(run.first + step) % count] += run.bytes.value();
    }
    REQUIRE(planned == expected);
    REQUIRE(runs.size() <= 5);
  }
}

}  // namespace
}  // namespace forerun::test
