#include <fmt/core.h>

#include "record/recorded.hpp"
#include "traces/native/archive.hpp"
#include "traces/native/format/block.hpp"

namespace forerun::test {
namespace {

namespace fs = std::filesystem;

const std::string everything = R"(
ranks: 8
ranks_per_node: 2
memory: { gpu: 1 GiB }
groups: { row: { color: rank % 2 } }
files: { out: { stripe: { size: 2 MiB, count: 3 } } }
steps:
  - irecv: { from: any, request: p, persistent: true }
  - isend: { to: (rank + 1) % ranks, bytes: 70 kB, request: p, persistent: true }
  - repeat: 3
    steps:
      - start: { request: p }
      - compute: { time: 1 ms / 3, flops: 1e6, bytes: 1 MB, jitter: 0.1 }
      - kernel: { flops: 1e9 }
      - copy: { bytes: 1 MB, to: host }
      - waitall
      - halo: { dims: 2, bytes: 1000 }
      - ialltoallv: { bytes: 100 * peer + rank, group: row, request: c }
      - sleep: { time: 1 us }
      - wait: { request: c }
      - write: { file: out, bytes: 5 MiB }
      - read: { file: in, shared: true, bytes: 1 MiB }
)";

void check_same_run(const Sandbox& sandbox, const std::string& original, const std::string& copy,
                    const std::string& options = {}) {
  const auto first = sandbox.forerun(fmt::format("run gpu-cluster {} --json {}", original, options));
  const auto second = sandbox.forerun(fmt::format("run gpu-cluster {} --json", copy));
  for (const char* field :
       {"/time_s", "/breakdown_s", "/messages", "/bytes_sent", "/io", "/nodes", "/gpu_memory", "/limited_by"})
    CHECK(second.text(field) == first.text(field));
}

TEST_CASE("an export says that it leaves out copies and start") {
  const Sandbox box;
  box.write("w.yaml", steps(2, "barrier"));
  CHECK(box.forerun("trace export w.yaml -o one.trace").err.find("left out") == std::string::npos);
  for (const auto* key : {"copies=2", "start=1s"})
    CHECK(box.forerun(fmt::format("trace export w.yaml -f -o w.trace --set workload.{}", key)).err ==
          has("copies and start are left out"));
}

std::string shipped(const std::string& name) {
  return source_folder() / "workloads/traces" / name;
}

TEST_CASE(
    "an exported workload runs as the original does, at any number of ranks, and show counts what run does") {
  const Sandbox sandbox;
  sandbox.write("w.yaml", everything);
  REQUIRE(sandbox.forerun("trace export w.yaml --ranks 12 --seed 4 -o w.trace").status == 0);
  check_same_run(sandbox, "w.yaml", "w.trace", "--ranks 12 --seed 4");
  CHECK(sandbox.forerun("run gpu-cluster w.trace --json --ranks-per-gpu 1").number("/nodes/used") == 3);
  for (const char* field : {"/ranks", "/messages", "/bytes_sent", "/io/data_reads", "/io/data_writes",
                            "/io/data_bytes_read", "/io/data_bytes_written", "/io/metadata_calls"})
    CHECK(sandbox.forerun("trace show w.trace --json").text(field) ==
          sandbox.forerun("run gpu-cluster w.trace --json").text(field));
  CHECK(sandbox.forerun("trace show w.trace --dump --rank 3").out ==
        has("send communicator=1 to=4 tag=0 bytes=70000"));
  CHECK(sandbox.forerun("trace show w.trace").out == has("rank 10 to 11"));
  check_refused(sandbox.forerun("trace export w.yaml -o w.trace"), {"already exists", "--force"});
}

TEST_CASE("a workload that reacts to what it receives is exported with the choices of one run") {
  const Sandbox sandbox;
  sandbox.write("w.yaml", R"(
ranks: 4
steps:
  - when: rank == 0
    repeat: 3
    steps: [recv: { from: any }, send: { to: last.source, bytes: 1 MB }]
    else: [compute: { time: (4 - rank) * 1 ms }, send: { to: 0, bytes: 8 }, recv: { from: 0 }]
)");
  CHECK(sandbox.forerun("trace export w.yaml -o w.trace").err == has("in a run on gpu-cluster"));
  check_same_run(sandbox, "w.yaml", "w.trace");
  CHECK(sandbox.forerun("trace show w.trace --dump --rank 0").out == has("receive communicator=1 from=3"));
}

TEST_CASE("an imported trace runs as the original does") {
  const Sandbox sandbox;
  sandbox.write(
      "s.goal",
      "num_ranks 2 rank 0 { a: calc 50 b: calc 70 c: send 9b to 1 c requires a } rank 1 { recv 9b from 0 }");
  for (const auto& original : {std::string("s.goal"), shipped("ring.txt"), shipped("lammps.trace")}) {
    CAPTURE(original);
    REQUIRE(sandbox.forerun(fmt::format("trace import {} --force -o copy", original)).status == 0);
    check_same_run(sandbox, original, "copy");
  }
}

TEST_CASE("a SimGrid export replays in forerun and in SMPI, and names what it cannot hold") {
  const Sandbox sandbox;
  sandbox.write("p.xml", R"(<?xml version="1.0"?><!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1"><cluster id="c" prefix="n" suffix="" radical="0-3" speed="1Gf" bw="1GBps" lat="1us"/></platform>)");
  sandbox.write("w.yaml",
                steps(4,
                      "compute: { flops: 1e6 }, halo: { dims: 1, bytes: 1 MB }, allreduce: { bytes: 800 }, "
                      "bcast: { bytes: 1 kB, root: 1 }, "
                      "gather: { bytes: 10 }, scatter: { bytes: 10 }, reduce: { bytes: 8 }, allgather: { "
                      "bytes: 9 }, alltoall: { bytes: 7 }, "
                      "alltoallv: { bytes: 1 + peer + rank }, gatherv: { bytes: 1 + peer }, scatterv: { "
                      "bytes: 1 + peer }, "
                      "allgatherv: { bytes: 1 + peer }, reduce_scatter: { bytes: 8 + peer }, barrier"));
  CHECK(sandbox.forerun("trace export w.yaml -o w.txt").err == "Wrote w.txt, with 4 ranks.\n");
  CHECK(sandbox.forerun("run p.xml w.txt --json").time() ==
        about(sandbox.forerun("run p.xml w.yaml --json").time()));
  const auto smpi = sandbox.shell("smpirun -np 4 -platform p.xml -replay w.txt");
  CHECK(smpi.err == has("Simulation time"));
  CHECK(smpi.status == 0);

  sandbox.write("w.yaml", everything);
  const auto lossy = sandbox.forerun("trace export w.yaml --format simgrid -o lossy");
  for (const char* loss : {"file I/O", "a GPU kernel", "a collective of only some ranks", "placement"})
    CHECK(lossy.err == has(loss));
  CHECK(sandbox.forerun("run gpu-cluster lossy --json").number("/messages") == 8 * 3 * 5);
}

TEST_CASE("a flipped byte anywhere, or a cut anywhere, is refused with a message") {
  const Sandbox sandbox;
  REQUIRE(
      sandbox.forerun("trace export stencil --ranks 2 --set workload.params.iterations=1 -o good").status ==
      0);
  const auto good = read_file(sandbox.path() / "good");
  for (std::size_t at = 0; at < good.size(); at += at < sizeof(traces::native::BlockHeader) ? 1 : 13) {
    CAPTURE(at);
    auto flipped = good;
    flipped[at] = static_cast<char>(flipped[at] ^ 0x10);
    sandbox.write("bad", flipped);
    check_refused(sandbox.forerun("trace show bad"), {"bad: error", "damaged"});
    sandbox.write("bad", good.substr(0, std::max(at, traces::native::magic.size())));
    check_refused(sandbox.forerun("trace show bad"), {"bad: error", "cut short"});
  }
  auto newer = good;
  newer[traces::native::magic.size()] = 2;
  sandbox.write("bad", newer);
  check_refused(sandbox.forerun("run gpu-cluster bad"), {"version 2 of the format", "newer"});
}

TEST_CASE("a recording that lacks a rank, or has a damaged one, is refused with its name") {
  const RecordBox box;
  box.record(calls("persistent"));
  const auto parts = traces::native::parts_in(box.path() / "t.trace");
  auto bytes = read_file(parts[1]);
  bytes.back() = static_cast<char>(bytes.back() ^ 1);
  box.write(parts[1], bytes);
  check_refused(box.replay(), {"t.trace/rank-1-of-4.", "damaged", "checksum"});
  fs::remove(parts[1]);
  check_refused(box.replay(), {"missing rank 1 of its 4"});
}

// These files stay as they are for as long as forerun reads version 1.
TEST_CASE("traces of version 1 still open") {
  const Sandbox sandbox;
  sandbox.write("w.yaml", everything);
  const auto samples = source_folder() / "tests/workload/samples";
  const auto converted =
      sandbox.forerun(fmt::format("run gpu-cluster {} --json", (samples / "converted-1.trace").string()));
  for (const char* field : {"/messages", "/bytes_sent", "/io", "/nodes"})
    CHECK(converted.text(field) == sandbox.forerun("run gpu-cluster w.yaml --json").text(field));
  const auto recorded =
      sandbox.forerun(fmt::format("trace show {} --json", (samples / "recorded-1.trace").string()));
  CHECK(recorded.text("/datasets/0/chunks") == "[64,128]");
  CHECK(recorded.number("/mpi_io/0/beneath/data_bytes_written") == recorded.number("/io/data_bytes_written"));
}

TEST_CASE("the shipped recordings replay with nothing unsupported") {
  for (const char* name : {"lammps.trace", "relion.trace"}) {
    const Sandbox sandbox;
    const auto shown = sandbox.forerun("trace show --json " + shipped(name));
    CHECK(shown.text("/warnings") == "[]");
    CHECK(sandbox.forerun("run gpu-cluster --json " + shipped(name)).number("/messages") ==
          shown.number("/messages"));
  }
}

}  // namespace
}  // namespace forerun::test
