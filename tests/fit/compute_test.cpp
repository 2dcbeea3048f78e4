#include <fmt/core.h>

#include "support/study.hpp"

namespace forerun::test {
namespace {

// Compared with the workloads' processor, this one has cores twice as fast and memory half as fast.
const std::string other_cpu =
    "nodes: 1\nnode: { cpu: { cores: 2, speed: 2 GFLOP/s }, memory: { bandwidth: 5 GB/s } }";

std::string two_phases(double solve, double sweep, std::string_view speed = "1",
                       std::string_view memory = "10") {
  return fmt::format(R"(
ranks: 2
params: {{ solve: {} s }}
recorded_on: {{ cpu: {{ speed: {} GFLOP/s }}, memory: {{ bandwidth: {} GB/s }} }}
steps: [compute: {{ name: solve, time: solve }}, compute: {{ name: sweep, time: {} }}]
)",
                     solve, speed, memory, sweep);
}

TEST_CASE("each phase is scaled to another processor by its memory-bound share") {
  const auto time = [](const std::string& more) {
    return predict(other_cpu, two_phases(4, 2) + more).time();
  };
  CHECK(time("memory_bound: 0") == about(3));
  CHECK(time("memory_bound: { sw*: 1, '*': 0.5 }") == about(4 * 1.25 + 2 * 2));
  CHECK(
      predict(other_cpu, two_phases(4, 2) + "memory_bound: 1", "--set workload.recorded_on.ranks_per_node=4")
          .time() == about(6));
  check_refused(predict(other_cpu, two_phases(4, 2) + "memory_bound: { solver: 1 }"),
                {"no phase matches solver"});
  check_refused(predict(other_cpu, two_phases(4, 2) + "memory_bound: 1.5"), {"memory_bound"});
}

TEST_CASE("if a share is unknown, the result has a lower and an upper bound") {
  const auto output = predict(other_cpu, two_phases(4, 2) + "memory_bound: { solve: 0 }");
  CHECK(output.number("/compute_bounds_s/0") == about(2 + 1));
  CHECK(output.number("/compute_bounds_s/1") == about(2 + 4));
  const double share = 4 / (4 + 0.75 * 10 / 2);  // typical code moves 4 GB for each second of core time
  CHECK(output.time() == about(2 + 2 * ((1 - share) / 2 + share * 2)));
  CHECK(predict(other_cpu, two_phases(4, 2) + "memory_bound: 0").text("/compute_bounds_s") == "null");
}

TEST_CASE("the interval of moved compute lies beyond the bounds of an unknown share") {
  const auto output = predict(other_cpu, two_phases(4, 2) + "memory_bound: { solve: 0 }");
  CHECK(output.number("/interval_s/0") < 3 / 1.2);
  CHECK(output.number("/interval_s/1") > 6 * 1.2);
}

TEST_CASE("those bounds are only a range while the error of the communication is unknown") {
  const Sandbox box;
  box.write("p.yaml", other_cpu);
  box.write("w.yaml",
            "ranks: 2\nrecorded_on: { cpu: { speed: 1 GFLOP/s }, memory: { bandwidth: 10 GB/s } }\n"
            "steps: [compute: { time: 2 s }, sendrecv: { to: 1 - rank, from: 1 - rank, bytes: 5 GB }]");
  CHECK(box.forerun("run p.yaml w.yaml --json").text("/interval_s") == "null");
  CHECK(box.forerun("run p.yaml w.yaml").out ==
        has("3 s to 6 s over the properties that the workload does not state"));
}

TEST_CASE("phases and their shares survive an export, and a recording names its phases") {
  const Sandbox box;
  box.write("p.yaml", other_cpu);
  box.write("w.yaml", two_phases(4, 2) + "memory_bound: { sweep: 1, '*': 0 }");
  REQUIRE(box.forerun("trace export w.yaml -o w.trace").status == 0);
  CHECK(box.forerun("run p.yaml w.trace --json").time() == about(2 + 4));
  CHECK(box.forerun("trace show " + (source_folder() / "workloads/traces/lammps.trace").string()).out ==
        has("before MPI_Irecv in LAMMPS_NS::CommBrick::reverse_comm"));
}

TEST_CASE("a second recording gives each phase its share") {
  const Sandbox box;
  box.write("here.yaml", two_phases(4, 2));
  box.write("there.yaml", two_phases(4 * 0.875, 2 * 2, "2", "5"));
  box.write("alike.yaml", two_phases(2, 1, "2", "20"));
  REQUIRE(box.forerun("calibrate compute here.yaml --recording there.yaml -o fitted.yaml").status == 0);
  CHECK(read_file(box.path() / "fitted.yaml") == has("solve: 0.25\n  sweep: 1.00"));
  check_refused(box.forerun("calibrate compute here.yaml --recording alike.yaml -o f.yaml"),
                {"cannot determine the memory-bound share"});
}

TEST_CASE("runs on two machines give the share and a parameter, and are not scored afterwards") {
  const Sandbox box;
  box.write("w.yaml", two_phases(1, 2));
  box.write("same.yaml",
            "nodes: 1\nnode: { cpu: { cores: 2, speed: 1 GFLOP/s }, memory: { bandwidth: 10 GB/s } }");
  box.write("other.yaml", other_cpu);
  box.write("same.csv", "workload,time_s\nfitted.yaml,6");
  box.write("other.csv", fmt::format("workload,time_s\nfitted.yaml,{}", 6 * (0.2 / 2 + 0.8 * 2)));
  const auto output = box.forerun(
      "calibrate compute w.yaml --runs same.yaml same.csv --runs other.yaml other.csv --param solve -o "
      "fitted.yaml");
  REQUIRE_MESSAGE(output.status == 0, output.err);
  CHECK(box.forerun("run other.yaml fitted.yaml --json --set platform.node.memory.bandwidth=40GB/s").time() ==
        about(6 * (0.2 / 2 + 0.8 / 4), 0.03));
  CHECK(box.forerun("validate other.yaml other.csv").err == has("no row was scored"));
}

TEST_CASE("one run anchors a parameter, and removes the doubt about the memory-bound share on its machine") {
  const Sandbox box;
  box.write("p.yaml", other_cpu);
  box.write("w.yaml", two_phases(4, 0));
  box.write("run.csv", "benchmark,workload,ranks,time_s\nrun,w.yaml,2,30\n");
  REQUIRE(
      box.forerun("calibrate compute w.yaml --runs p.yaml run.csv --param solve -o anchored.yaml").status ==
      0);
  const auto same = box.forerun("run p.yaml anchored.yaml --json");
  CHECK(same.time() == about(30, 0.01));
  CHECK(same.text("/compute_bounds_s") == "null");
  CHECK(same.number("/interval_s/1") == about(1.15 * same.time()));
  box.write("w.yaml", steps(2, "sleep: { time: 50 }, compute: { time: solve }", "params: { solve: 1 }"));
  const auto unreachable =
      box.forerun("calibrate compute w.yaml --runs p.yaml run.csv --param solve -o x.yaml");
  CHECK(unreachable.status == 1);
  CHECK(unreachable.err == has("to the measured 30 s"));
  box.write("w.yaml", two_phases(4, 0));
  // With half the bandwidth, the time is between the anchor's and twice that.
  const auto slower =
      box.forerun("run p.yaml anchored.yaml --json --set platform.node.memory.bandwidth=2.5GB/s");
  CHECK(slower.number("/compute_bounds_s/0") == about(same.time()));
  CHECK(slower.number("/compute_bounds_s/1") == about(2 * same.time()));
}

TEST_CASE("a fit to the CPU benchmark reproduces its rows") {
  const Sandbox box;
  REQUIRE(box.forerun("calibrate measure cpu --time 0.1 -o measured.csv").status == 0);
  for (const char* name : {"cpu.cycles", "cpu.arithmetic", "cpu.memory,1,1,"})
    CHECK(read_file(box.path() / "measured.csv") == has(name));
  box.write("p.yaml",
            "nodes: 1\nnode: { cpu: { cores: 8, speed: 20 GFLOP/s }, memory: { bandwidth: 100 GB/s } }");
  box.write("cpu.csv",
            "benchmark,nodes,ranks,bytes,time_s\ncpu.cycles,1,8,24e9,1\ncpu.arithmetic,1,8,192e9,1\ncpu."
            "memory,1,1,12e9,1\ncpu.memory,1,16,60e9,1");
  const auto output = box.forerun("calibrate fit p.yaml cpu.csv -o fitted.yaml");
  REQUIRE_MESSAGE(output.status == 0, output.err);
  CHECK(read_file(box.path() / "fitted.yaml") != has("mpi"));
  const auto time = [&](int ranks, const std::string& step, const std::string& more = "") {
    box.write("w.yaml", steps(ranks, "compute: { " + step + " }", more));
    return box.forerun("run fitted.yaml w.yaml --json").time();
  };
  CHECK(time(1, "bytes: 12 GB") == about(1, 0.01));
  CHECK(time(6, "bytes: 10 GB") == about(1, 0.01));
  CHECK(time(1, "flops: 24e9") == about(1, 0.01));
  CHECK(time(1, "measured: 3 s, flops: 1",
             "recorded_on: { cpu: { speed: 4 GFLOP/s, flops_per_cycle: 4 } }") == about(1, 0.01));
}

}  // namespace
}  // namespace forerun::test
