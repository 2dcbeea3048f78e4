// Capacity, parity, pools, the servers' caches and the burst buffer, and the settings that real systems
// refuse.
#include "support/storage.hpp"

namespace forerun::test {
namespace {

const std::string write_8_mb = steps(1, "write: { file: f, bytes: 8 MB }");
const std::string flash =
    storage({"pools.flash.read=1GB/s", "pools.flash.write=500MB/s", "pools.flash.latency=6us"});

TEST_CASE("parity costs capacity and write bandwidth, and more so for small writes") {
  const auto raid = storage({"target.redundancy.data=4", "target.redundancy.parity=1", "target.size=1GB"});
  CHECK(microseconds(with_storage(1), write_8_mb, raid) == about(20 + 20'000 * 1.25));
  CHECK(predict(with_storage(1), write_8_mb, raid).number("/io/capacity_bytes") == 3.2e9);
  CHECK(microseconds(with_storage(1), steps(1, "write: { file: f, bytes: 100 kB }"), raid) ==
        about(20 + 1000 * 4));
  CHECK(microseconds(with_storage(1), steps(1, "read: { file: f, bytes: 8 MB }"), raid) ==
        about(20 + 10'000));
  CHECK(microseconds(with_storage(1), write_8_mb, storage({"target.redundancy.parity=2"})) ==
        about(20 + 60'000));
}

TEST_CASE("data beyond the capacity is refused at its place") {
  const auto small = storage({"target.size=3MB"});
  CHECK(predict(with_storage(1), write_8_mb, small).status == 0);
  check_refused(predict(with_storage(2), steps(2, "write: { file: f, bytes: 8 MB }"), small),
                {"w.yaml:2", "the file system would hold"});
  check_refused(predict(with_storage(1), write_8_mb, small + storage({"stripe.count=2"})),
                {"outgrows the 5.72 MiB of its 2 targets"});
  check_refused(
      predict(with_storage(1),
              steps(1, "read: { file: f, bytes: 1 }", "files:\n  f: { count: 13, size: 1 MB }"), small),
      {"w.yaml:4:3", "would hold"});
  const auto loop = [&](std::string_view more) {
    return predict(
        with_storage(1),
        steps(1, fmt::format("{{ repeat: 1e6, steps: [write: {{ file: f, bytes: 4 MB }}{}] }}", more)),
        storage({"target.size=100GB"}));
  };
  check_refused(loop(""), {"would hold"});
  CHECK(loop(", unlink: { file: f }").status == 0);
}

TEST_CASE("each component of a layout is in its own pool") {
  const auto layout =
      write_8_mb + "files:\n  f: { stripe: { layout: [{ end: 4 MB, pool: flash }, { count: all }] } }";
  const auto in_turn =
      steps(1, "write: { file: f, bytes: 8 MB, call_size: 4 MB }") + layout.substr(write_8_mb.size());
  CHECK(microseconds(with_storage(1), in_turn, flash) == about(10 + 10 + 4000 + 10 + 10'000));
  CHECK(microseconds(with_storage(1), write_8_mb + "files: { f: { stripe: { pool: flash } } }", flash) ==
        about(20 + 8000));
  check_refused(predict(with_storage(1), layout, flash + storage({"pools.flash.size=1MB"})),
                {"the pool flash would hold"});
  check_refused(predict(with_storage(1), layout), {"w.yaml:5:3", "no pool flash"});
}

TEST_CASE("the servers' caches answer a second node's read at the rate of the links") {
  const auto workload = steps(2,
                              "{ when: rank == 0, read: { file: f, index: 0, bytes: 8 MB } }, barrier,"
                              "{ when: rank == 1, read: { file: f, index: 0, bytes: 8 MB } }");
  const auto time = [&](std::string_view cache) {
    return predict(with_storage(2), workload, storage({"target.read=20MB/s", cache})).time();
  };
  CHECK(time("server_cache=1GB") == about(0.1 + 0.008, 0.01));
  CHECK(time("server_cache=1MB") == about(0.2, 0.01));
}

TEST_CASE("a burst buffer drains to the file system, and its writers wait while it is full") {
  const auto buffer =
      storage({"burst_buffer.servers=2", "burst_buffer.read=10GB/s", "burst_buffer.write=10GB/s"});
  const auto workload =
      steps(1, "write: { file: f, bytes: 4 GB, call_size: 40 MB }", "files:\n  f: { tier: burst_buffer }");
  const auto roomy = predict(with_storage(1), workload, buffer + storage({"burst_buffer.size=10GB"}));
  CHECK(roomy.time() == about(4, 0.01));
  CHECK(roomy.time() + roomy.number("/io/buffer_drain_s") > 10);
  const auto small = buffer + storage({"burst_buffer.size=400MB"});
  CHECK(predict(with_storage(1), workload, small).time() == about(9.5, 0.1));
  check_refused(predict(with_storage(1), workload, small + storage({"burst_buffer.drains=false"})),
                {"the burst buffer would hold"});
}

TEST_CASE("stripes that the real tool would refuse are refused at their place") {
  const auto with = [](std::string_view stripe, const std::string& options = {}) {
    return predict(with_default_clients(1), write_8_mb + fmt::format("files:\n  f: {{ stripe: {} }}", stripe),
                   options);
  };
  check_refused(with("{ size: 1 MB }"), {"w.yaml:5:3", "multiple of 64 KiB"});
  check_refused(with("{ size: 4 GiB }"), {"less than 4 GiB"});
  check_refused(with("{ layout: [{ end: 6 MiB, size: 4 MiB }, { count: 2 }] }"),
                {"6 MiB is not a multiple of 4 MiB"});
  check_refused(with("{ count: 2 }", storage({"stripe.size=100kB"})), {"stripe.size", "multiple of 64 KiB"});
  CHECK(with("{ size: 192 KiB }").status == 0);
  check_refused(with("{ size: 192 KiB }", storage({"model=beegfs"})), {"power of two"});
  check_refused(with("{ layout: [{ end: 8 MiB }, { count: 2 }] }", storage({"model=beegfs"})),
                {"no progressive"});
  CHECK(predict(with_storage(1), write_8_mb).err == has("the platform's stripes are not possible"));
}

TEST_CASE("two nodes cannot write one file on their scratch disks") {
  const auto write = [](std::string_view shared, std::string_view more = {}) {
    return predict(with_storage(2),
                   steps(2, fmt::format("write: {{ file: f, shared: {}, bytes: 1 MB }}", shared),
                         fmt::format("files:\n  f: {{ tier: scratch }}\n{}", more)),
                   with_scratch);
  };
  check_refused(write("true"), {"w.yaml:4:3", "cannot share a file"});
  CHECK(write("false").status == 0);
  CHECK(write("true", "ranks_per_node: 2\noversubscribe: true").status == 0);
}

TEST_CASE("a study can require capacity, and shows the rates of I/O benchmarks") {
  const Sandbox box;
  box.write("p.yaml", with_storage(1));
  box.write("w.yaml", write_8_mb);
  box.write("m.yaml", steps(1, "create: { file: f }"));
  box.write("s.yaml", R"(platform: p.yaml
applications: { data: { workload: w.yaml }, files: { workload: m.yaml } }
set: { platform.storage.target.size: 1 TB }
sweep: { platform.storage.servers: [1, 2] }
constraints: [platform.storage.capacity >= 3 TB]
)");
  const auto output = box.forerun("sweep s.yaml -o out");
  CHECK(output.out == has("400 MB/s"));
  CHECK(output.out == has("100,000 op/s"));
  CHECK(std::ranges::count(read_file(box.path() / "out/runs.csv"), '\n') == 2);
}

}  // namespace
}  // namespace forerun::test
