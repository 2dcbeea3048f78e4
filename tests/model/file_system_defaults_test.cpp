// What each kind of file system does when the platform gives only its targets.
#include "support/storage.hpp"

namespace forerun::test {
namespace {

Output by_default(const std::string& workload, const std::string& options = {}, int nodes = 1) {
  return predict(with_default_clients(nodes), workload, options + " --no-try");
}

const std::string fast = storage({"target.write=100GB/s", "target.read=100GB/s"}) +
                         " --set platform.network.link.bandwidth=100GB/s";

TEST_CASE("a Lustre client merges small writes, and one thread writes 2 GB/s") {
  // 1,000 calls take 2 us each, and 4 MB take 2 ms to copy and 40 ms to store.
  const auto small =
      by_default(steps(1, "write: { file: f, bytes: 4 MB, call_size: 4 kB }, sync: { file: f }"));
  CHECK(small.time() == about(0.002 + 0.002 + 0.040, 0.01));
  for (const auto* verb : {"write", "read"})
    CHECK(by_default(steps(1, fmt::format("{}: {{ file: f, bytes: 10 GB, call_size: 1 MB }}", verb)), fast)
              .time() == about(5, 0.02));
}

TEST_CASE("a Lustre client holds 2,000 MiB for each target, and the result says what is still dirty") {
  const auto write = steps(1, "write: { file: f, bytes: 5000 MiB, call_size: 10 MiB }");
  const auto output = by_default(write);
  CHECK(output.number("/io/dirty_bytes") <= 2000 << 20);
  CHECK(output.number("/io/dirty_bytes") > 1000 << 20);
  CHECK(output.time() + output.number("/io/drain_s") == about(5000.0 * (1 << 20) / 100e6, 0.01));
  CHECK(by_default(write, storage({"stripe.count=4"})).time() == about(5000.0 * (1 << 20) / 2e9, 0.01));

  const Sandbox box;
  box.write("p.yaml", with_default_clients(1));
  box.write("w.yaml", write);
  CHECK(box.forerun("run p.yaml w.yaml").out == has("still dirty in the nodes' caches"));
  box.write("w.yaml", steps(1, "write: { file: f, bytes: 1 MiB }, sync: { file: f }"));
  CHECK(box.forerun("run p.yaml w.yaml").out == has("includes storing all of the 1 MiB written"));
}

TEST_CASE("nodes that write the same Lustre object hold only what their locks cover") {
  const auto write = [](std::string_view shared) {
    return by_default(
        steps(2, fmt::format("write: {{ file: f, shared: {}, bytes: 1 GB, call_size: 1 MB }}", shared)),
        storage({"locks.sharing=0"}), 2);
  };
  CHECK(write("false").time() == about(0.5, 0.01));
  CHECK(write("true").time() == about(2e9 / 100e6, 0.04));
}

TEST_CASE("a read waits for the dirty data of another node") {
  const auto workload = steps(2,
                              "{ when: rank == 0, write: { file: f, index: 0, bytes: 100 MB } }, barrier,"
                              "{ when: rank == 1, read: { file: f, index: 0, bytes: 100 MB } }");
  CHECK(by_default(workload, "", 2).time() == about(1 + 0.5, 0.02));
}

TEST_CASE("NFS and BeeGFS store a file when it is closed, DAOS at once, and Lustre and GPFS later") {
  for (const auto* ending : {"", ", close: { file: f }, compute: { time: 0 s }"}) {
    const auto write = steps(1, fmt::format("write: {{ file: f, bytes: 8 MiB }}{}", ending));
    for (const auto* kind : {"model=nfs", "model=beegfs", "model=daos"}) {
      const auto output = by_default(write, storage({kind}));
      CHECK(output.number("/io/dirty_bytes") == 0);
      CHECK(output.time() == about(8.0 * (1 << 20) / 400e6, 0.2));
    }
    for (const auto* kind : {"model=lustre", "model=gpfs"})
      CHECK(by_default(write, storage({kind})).number("/io/dirty_bytes") > 0);
  }
  const auto twice =
      steps(1, "{ repeat: 2, read: { file: f, offset: 0, bytes: 8 MiB } }", "files: { f: { size: 8 MiB } }");
  CHECK(by_default(twice, storage({"model=nfs"})).number("/loading/bytes_fetched") == 8 << 20);
  CHECK(by_default(twice, storage({"model=daos"})).number("/loading/bytes_fetched") == 16 << 20);
}

TEST_CASE("a directory is on one Lustre metadata server, unless it is striped") {
  const auto time = [](std::string_view directory, std::string_view kind = "model=lustre") {
    return microseconds(
        with_storage(64),
        steps(64, "create: { file: f }", fmt::format("files: {{ f: {{ directory: {} }} }}", directory)),
        storage({"metadata.servers=4", kind}));
  };
  CHECK(time("shared") == about(64 + 9));
  CHECK(time("striped") == about(16 + 9));
  CHECK(time("own") == about(16 + 9));
  CHECK(time("shared", "model=gpfs") == about(16 + 9));
}

TEST_CASE("each stripe object, the slowest target and each doubling of the writers have a cost") {
  const auto objects = storage({"metadata.per_object=100us"});
  CHECK(microseconds(with_storage(2), steps(2, "create: { file: f }"), objects) == about(2 * 301 + 9));
  CHECK(microseconds(with_storage(2), steps(2, "create: { file: f, index: 0 }"), objects) == about(302 + 9));
  CHECK(microseconds(with_storage(2), steps(2, "stat: { file: f }"), objects) == about(2 + 309));

  const auto write = steps(1, "write: { file: f, bytes: 4 MB }");
  CHECK(microseconds(with_storage(1), write, storage({"target.jitter=1ms"})) == about(20 + 1000 + 10'000));
  CHECK(microseconds(with_storage(1), write, storage({"target.jitter=1ms", "stripe.count=1"})) ==
        about(20 + 40'000));

  const auto shared = steps(4, "write: { file: f, shared: true, bytes: 100 MB, call_size: 1 MB }");
  CHECK(predict(with_storage(4), shared, storage({"locks.sharing=0.25", "stripe.count=1"})).time() ==
        about(4 * 1.5, 0.01));
}

TEST_CASE("the ranks of a node share its requests in flight to a target") {
  const auto reads = steps(8, "read: { file: f, index: 0, bytes: 100, call_size: 1 }",
                           "ranks_per_node: 8\noversubscribe: true");
  const auto slow = storage({"target.latency=1ms"});
  CHECK(predict(with_storage(1), reads, slow).time() == about(0.1, 0.01));
  CHECK(predict(with_storage(1), reads, slow + storage({"client.in_flight=2"})).time() == about(0.4, 0.01));
}

TEST_CASE("targets need several streams to reach their bandwidth") {
  for (const int streams : {1, 4}) {
    const auto workload = steps(streams, "write: { file: f, bytes: 100 MB }");
    CHECK(predict(with_storage(4), workload, storage({"target.stream_rate=400MB/s"})).time() ==
          about(streams * 100e6 / 400e6 + 100e6 / 400e6, 0.001));
  }
}

TEST_CASE("joined calls take the time of the single calls") {
  for (const std::string access :
       {"write: { file: f, bytes: 8 MB, call_size: 100 kB", "read: { file: f, bytes: 8 MB, call_size: 2 MB",
        "write: { file: f, shared: true, bytes: 1 MB, call_size: 1 kB, stride: 2 kB"}) {
    const auto run = [&](std::string_view more) {
      return predict(with_storage(2),
                     steps(access.ends_with("2 kB") ? 2 : 1, access + std::string(more) + " }"));
    };
    CAPTURE(access);
    CHECK(run(", join: 20").time() == about(run("").time(), 0.1));
    CHECK(run(", join: 20").number("/io/data_writes") == run("").number("/io/data_writes"));
  }
}

TEST_CASE("NFS and BeeGFS send each small write that jumps, and NFS holds whole pages") {
  const auto time = [](std::string_view model, int size) {
    return predict(
               with_default_clients(1),
               steps(1, fmt::format("write: {{ file: f, bytes: 100 * {0}, call_size: {0}, stride: 2 * {0} }}",
                                    size)),
               storage({fmt::format("model={}", model), "target.latency=10ms", "target.jitter=0"}))
        .time();
  };
  CHECK(time("nfs", 5000) == about(1, 0.02));
  CHECK(time("nfs", 4096) < 0.1);
  CHECK(time("beegfs", 4096) == about(1, 0.02));
}

TEST_CASE("more servers never make the shipped checkpoint clearly slower") {
  const Sandbox box;
  double best = HUGE_VAL;
  for (const int servers : {8, 16, 31, 32, 33, 63, 64, 128}) {
    const double time =
        box
            .forerun(fmt::format(
                "run gpu-cluster checkpoint --json --no-try --set platform.storage.servers={}", servers))
            .time();
    CAPTURE(servers);
    CHECK(time < 1.15 * best);
    best = std::min(best, time);
  }
}

}  // namespace
}  // namespace forerun::test
