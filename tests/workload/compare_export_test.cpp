// Tests `trace compare`, and the exports of workloads and learned models.
#include <fmt/core.h>

#include "record/recorded.hpp"
#include "workload/scale_support.hpp"

namespace forerun::test {
namespace {

TEST_CASE(
    "markers in a program's names, paths and host are absent from its anonymous model and its exports") {
  const RecordBox box;
  // Root can give the run a host name of its own.
  const bool has_own_host = box.run("unshare --uts true").status == 0;
  box.write("record.sh", R"sh(
set -e
[ "$1" = own ] && hostname MARKERhost
mkdir MARKERfolder && cp "$(command -v test-secrets)" MARKERfolder/MARKERprogram
for n in 2 3 4; do
  forerun trace record -o MARKER$n -- mpirun.openmpi -n $n MARKERfolder/MARKERprogram "$PWD/MARKERfolder"
done
hostname)sh");
  const auto recorded = box.run(has_own_host ? "unshare --uts bash record.sh own" : "bash record.sh");
  REQUIRE_MESSAGE(recorded.status == 0, recorded.err);
  const auto shown = box.forerun("trace show MARKER4 --json").out;
  CHECK(box.forerun("trace show MARKER4 --dump").out == has(recorded.out.substr(0, recorded.out.find('\n'))));
  for (const char* marker : {"MARKERfile", "MARKERfunction", "MARKERprogram"}) CHECK(shown == has(marker));

  const std::string traces = "MARKER2 MARKER3 MARKER4 --param MARKERsize=1,1,1";
  learned(box, traces);
  for (const char* marker : {"MARKERfile", "MARKERfunction", "MARKERsize"})
    CHECK(read_file(box.path() / "m.yaml") == has(marker));
  CHECK(learned(box, traces, "--anonymize").out == has("What remains"));
  const auto exported = box.shell(
      "set -e; mkdir out; cp m.yaml out; cd out; for to in m.trace m.otf2 m.txt; do forerun trace export "
      "m.yaml --ranks 9 -o $to; done;"
      "forerun trace show m.trace --dump >dump; forerun trace show m.trace --json >shown; grep -c write "
      "dump");
  CHECK_MESSAGE(exported.status == 0, exported.err);
  CHECK(box.shell("grep -rail -e MARKER -e " + box.path().string() + " out; grep -ralw \"$(hostname)\" out")
            .out.empty());
}

TEST_CASE("compare measures each difference, and finds none between a workload and its trace") {
  const Sandbox box;
  const auto half =
      "compute: { time: 1 s }, sendrecv: { to: (rank + 1) % 4, from: (rank - 1) % 4, bytes: 100 }, ";
  box.write("a.yaml",
            steps(4, fmt::format("{0}{0}barrier, barrier, write: {{ file: f, bytes: 1000 }}", half)));
  box.write(
      "b.yaml",
      steps(4,
            fmt::format(
                "{}compute: {{ time: 2 s * (rank == 0) }}, sendrecv: {{ to: (rank + 2) % 4, from: (rank + 2) "
                "% 4, bytes: 400 }}, barrier, allreduce: {{ bytes: 0 }}, write: {{ file: f, bytes: 1100 }}",
                half)));
  const auto all = differences(box.forerun("trace compare a.yaml b.yaml --json"));
  for (const auto& [metric, expected] : std::map<std::string, double>{{"messages", 0},
                                                                      {"bytes_sent", 1.5},
                                                                      {"message_sizes", 0.375},
                                                                      {"matrix", 0.8},
                                                                      {"collectives", 0},
                                                                      {"collective_kinds", 0.5},
                                                                      {"compute_s", -0.25},
                                                                      {"busiest_compute_s", 0.5},
                                                                      {"data_bytes_written", 0.1},
                                                                      {"time_s", 0.5}})
    CHECK_MESSAGE(all.at(metric) == about(expected, 1e-3), metric);
  CHECK(!all.contains("kernels"));

  traced(box, pattern("farm"), {12});
  CHECK(box.forerun("trace compare w.yaml 12.trace").out == has("They agree in every metric"));
  CHECK(box.forerun("trace compare a.yaml b.yaml --platform archer2 --json").text("/platform") == "archer2");
  traced(box, pattern("ring"), {5});
  CHECK(box.forerun("trace compare 5.trace 12.trace").err == has("one has 5 ranks and the other 12"));
  box.write("stuck.yaml", steps(4, "recv: { from: 0 }"));
  CHECK(box.forerun("trace compare a.yaml stuck.yaml").status == 1);
  check_refused(box.forerun("trace compare a.yaml b.yaml --platform nowhere"), {"nowhere"});
}

TEST_CASE("otf2-print reads a model's OTF2 export, and SMPI replays its SimGrid export") {
  const Sandbox box;
  learned(box, traced(box, pattern("periodic-cube"), {8, 27, 64}));
  REQUIRE(box.forerun("trace export m.yaml --ranks 12 -o m.otf2").status == 0);
  const auto printed = box.shell(
      "otf2-print -Werror -A m.otf2 >all && grep -c '^MPI_IRECV .*Length: 80000' all && grep -c "
      "'^IO_OPERATION_COMPLETE' all");
  CHECK(printed.err.empty());
  CHECK(printed.out == fmt::format("{}\n{}\n", 12 * 20 * 6, 12 * 2));

  box.write("p.xml", R"(<?xml version="1.0"?><!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1"><cluster id="c" prefix="n" suffix="" radical="0-11" speed="1Gf" bw="1GBps" lat="1us"/></platform>)");
  REQUIRE(box.forerun("trace export m.yaml --ranks 12 -o m.txt").status == 0);
  const auto replayed = box.shell("smpirun -np 12 -platform p.xml -replay m.txt");
  CHECK(replayed.status == 0);
  CHECK(replayed.err == has("Simulation time"));
}

TEST_CASE("an OTF2 export reads back as its workload, and replaces only an archive") {
  const Sandbox box;
  box.write("w.yaml", steps(6,
                            "compute: { time: 1 ms }, halo: { dims: 2, bytes: 900 }, iallreduce: { bytes: "
                            "80, group: g, request: r }, "
                            "{ when: rank > 0, send: { to: 0, bytes: rank, mode: synchronous }, else: [{ "
                            "repeat: 5, recv: { from: any } }] }, "
                            "wait: { request: r }, bcast: { bytes: 1 kB, root: 1 }, reduce: { bytes: 8 }, "
                            "gather: { bytes: 10 }, scatter: { bytes: 11 }, "
                            "allgather: { bytes: 9 }, alltoall: { bytes: 7 }, scan: { bytes: 16 }, exscan: { "
                            "bytes: 24 }, gatherv: { bytes: 3 }, "
                            "scatterv: { bytes: 4 }, allgatherv: { bytes: 5 }, alltoallv: { bytes: 6 }, "
                            "reduce_scatter: { bytes: 8 }, barrier",
                            "groups: { g: { color: rank % 2 } }"));
  REQUIRE(box.forerun("trace export w.yaml --format otf2 -o archive").status == 0);
  // A receive from any rank comes back with a sender, which moves the time a little.
  for (const auto& [metric, difference] : differences(box.forerun("trace compare w.yaml archive --json")))
    CHECK_MESSAGE(std::abs(difference) <= (metric == "time_s" ? 0.01 : 0), metric);
  check_refused(box.forerun("trace export w.yaml -o archive/traces.otf2"), {"already exists"});
  CHECK(box.forerun("trace export w.yaml --ranks 8 --force -o archive/traces.otf2").status == 0);
  check_refused(box.forerun("trace export w.yaml --force -o archive.otf2"), {"archive, which exists"});
}

}  // namespace
}  // namespace forerun::test
