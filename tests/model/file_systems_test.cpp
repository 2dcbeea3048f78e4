#include "support/storage.hpp"

namespace forerun::test {
namespace {

const std::string write_4_mb = steps(1, "write: { file: f, bytes: 4 MB }");

TEST_CASE("a progressive layout stripes each part of a file in its own way") {
  const auto layout =
      steps(1, "write: { file: f, bytes: 2 MB }, write: { file: f, bytes: 4 MB }",
            "files: { f: { stripe: { layout: [{ end: 2 MB, count: 1 }, { count: all }] } } }");
  CHECK(microseconds(with_storage(1), layout) == about(10 + 10 + 20'000 + 10 + 10'000));
  CHECK(predict(with_storage(1), layout).text("/recipes/0") ==
        has("lfs setstripe -E 2000000 -c 1 -E -1 -c -1"));
  check_refused(
      predict(with_storage(1), write_4_mb + "files: { f: { stripe: { layout: [{ end: 2 MB }] } } }"),
      {"stops before the end"});
  check_refused(predict(with_storage(1), write_4_mb + "files:\n  f: { stripe: { count: 5 } }"),
                {"w.yaml:5:3", "f has 5 stripes", "4 targets"});
}

TEST_CASE("GPFS spreads every file over all targets, and says that stripes have no effect") {
  const auto output = predict(with_storage(1), write_4_mb + "files: { f: { stripe: { count: 1 } } }",
                              storage({"model=gpfs"}));
  CHECK(output.time() == about(10'020e-6));
  CHECK(output.err == has("only Lustre"));
}

TEST_CASE(
    "a slow target holds up a striped file, a failed one is passed over, and others' load takes its part") {
  CHECK(microseconds(with_storage(1), write_4_mb, storage({"slow.targets=2", "slow.speed=0.25"})) ==
        about(20 + 40'000));
  CHECK(microseconds(with_storage(1), write_4_mb, storage({"failed=[0,3]"})) == about(20 + 20'000));
  CHECK(microseconds(with_storage(1), write_4_mb, storage({"background=0.5"})) == about(21 + 20'000));
  check_refused(predict(with_storage(1), write_4_mb, storage({"failed=4"})), {"names target 4"});
}

TEST_CASE("a read out of sequence pays a seek") {
  const auto options = storage({"target.seek=5ms", "stripe.count=1"});
  CHECK(microseconds(with_storage(1), steps(1, "read: { file: f, bytes: 400 kB, call_size: 100 kB }"),
                     options) == about(10 + 4 * 510 + 5000));
  CHECK(microseconds(with_storage(1),
                     steps(1, "read: { file: f, bytes: 400 kB, call_size: 100 kB, stride: 1 MB }"),
                     options) == about(10 + 4 * 5510));
}

TEST_CASE("requests in flight, a thread and a node's client can each be the limit") {
  CHECK(microseconds(with_storage(1), write_4_mb, storage({"request_size=100B", "client.in_flight=5"})) ==
        about(20 + 20'000));
  CHECK(microseconds(with_storage(1), write_4_mb, storage({"client.rate=100MB/s"})) == about(20 + 40'000));
  CHECK(microseconds(with_storage(1),
                     steps(2, "write: { file: f, bytes: 4 MB }", "ranks_per_node: 2\noversubscribe: true"),
                     storage({"client.bandwidth=100MB/s"})) == about(20 + 80'000));
}

// IO500's easy write has a file for each rank, and its hard one interleaves 47,008 B in one.
TEST_CASE("locks make IO500's hard write over 20 times slower than its easy one") {
  const auto rate = [](std::string_view benchmark, int bytes, std::string_view options) {
    const Sandbox box;
    box.write("t.csv",
              fmt::format("benchmark,nodes,ranks,bytes,time_s\nposix.{},10,80,{},1", benchmark, bytes));
    return 80.0 * bytes /
           box.forerun(fmt::format("validate gpu-cluster t.csv --json {}", options))
               .number("/rows/0/predicted_s");
  };
  const double hard = rate("write_strided", 47008, "");
  CHECK(rate("write", 2 << 20, "") > 20 * hard);
  CHECK(rate("write", 47008, "") > 5 * hard);
}

TEST_CASE("only writers on different nodes take turns at a lock, and under GPFS only in one block") {
  const auto interleaved = [](std::string_view size, std::string_view more = {}) {
    return steps(
        2,
        fmt::format("write: {{ file: f, shared: true, bytes: 10 * {0}, call_size: {0}, stride: 2 * {0} }}",
                    size),
        more);
  };
  const auto dear = storage({"locks.handover=1s", "stripe.count=1"});
  CHECK(predict(with_storage(2), interleaved("1 kB"), dear).time() == about(19, 0.01));
  CHECK(predict(with_storage(2), interleaved("1 kB"), dear).text("/limited_by") ==
        "platform.storage.locks.handover");
  CHECK(predict(with_storage(2), interleaved("1 kB", "ranks_per_node: 2\noversubscribe: true"), dear).time() <
        0.01);
  CHECK(predict(with_storage(2), interleaved("1 MB"), dear).time() == about(18 + 20e6 / 100e6, 0.001));
  CHECK(predict(with_storage(2), interleaved("1 MB"), dear + storage({"model=gpfs"})).time() < 1);
  CHECK(predict(with_storage(2), interleaved("1 kB"), dear + storage({"model=gpfs"})).time() > 18);
}

TEST_CASE("creates in one directory queue at its lock") {
  const auto workload = steps(8, "create: { file: f }");
  const auto options = storage({"metadata.directory_rate=1000"});
  CHECK(microseconds(with_storage(8), workload, options) == about(8000 + 9));
  CHECK(microseconds(with_storage(8), workload + "files: { f: { directory: own } }", options) ==
        about(8 + 9));
  CHECK(microseconds(with_storage(8), steps(8, "stat: { file: f }"), options) == about(8 + 9));
}

TEST_CASE("a checkpoint slows another job's halo exchange only where they share links") {
  const auto slowdown = [](std::string_view halo_nodes, std::string_view options = {}) {
    const auto jobs = fmt::format(R"(jobs:
  halo: {{ ranks: 2, node_list: "{}", steps: [{{ repeat: 10, halo: {{ dims: 1, bytes: 1 MB }} }}] }}
  checkpoint: {{ ranks: 1, node_list: "1", steps: [write: {{ file: f, bytes: 100 MB }}] }})",
                                  halo_nodes);
    return predict(with_storage(8, "topology: fat-tree, nodes_per_leaf: 2, oversubscription: 2"), jobs,
                   storage({"target.write=10GB/s"}) + std::string(options))
        .number("/jobs/0/slowdown");
  };
  CHECK(slowdown("0,2") > 1.3);
  CHECK(slowdown("2,3") == about(1));
  CHECK(slowdown("0,2", storage({"network=separate"})) == about(1));
}

TEST_CASE("scratch disks and a burst buffer have their own rates, and fill up") {
  const auto on = [](std::string_view tier) {
    return write_4_mb + fmt::format("files:\n  f: {{ tier: {} }}", tier);
  };
  const auto buffer = storage({"burst_buffer.servers=2", "burst_buffer.size=1GB", "burst_buffer.read=1GB/s",
                               "burst_buffer.write=500MB/s", "burst_buffer.latency=6us"});
  CHECK(microseconds(with_storage(1), on("scratch"), with_scratch) == about(4000));
  CHECK(microseconds(with_storage(1), on("burst_buffer"), buffer) == about(20 + 8000));
  check_refused(predict(with_storage(1), on("scratch"), with_scratch + storage({"scratch.size=1MB"})),
                {"w.yaml:5:3", "scratch disk of node 0 would hold"});
  check_refused(predict(with_storage(1), on("burst_buffer")), {"needs storage.burst_buffer"});
}

TEST_CASE("staging copies the files once for each node, and then reads them there") {
  const auto workload = [](std::string_view how) {
    return steps(2, "read: { file: f, index: 0, bytes: 4 MB }",
                 fmt::format("files:\n  f: {{ count: 2, size: 4 MB, stage: {} }}", how));
  };
  const auto all = predict(with_storage(2), workload("files"), with_scratch);
  CHECK(all.number("/loading/bytes_staged") == 16e6);
  CHECK(all.number("/loading/staging_s") == about(16e6 / 800e6, 0.01));
  CHECK(all.time() == about(0.02 + 0.002, 0.01));
  CHECK(predict(with_storage(2), workload("share"), with_scratch).number("/loading/bytes_staged") == 8e6);
  check_refused(predict(with_storage(2), workload("files"), with_scratch + storage({"scratch.size=5MB"})),
                {"w.yaml:4:3", "the files of f", "scratch.size"});
}

}  // namespace
}  // namespace forerun::test
