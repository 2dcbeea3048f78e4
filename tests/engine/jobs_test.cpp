#include <fmt/core.h>

#include "support/study.hpp"

namespace forerun::test {
namespace {

// Alone, dump.yaml takes 2 s and solve.yaml 12 s.
Output run_jobs(const std::string& jobs) {
  const StudyBox box;
  box.write("jobs.yaml", "jobs:\n" + jobs);
  return box.forerun("run p.yaml jobs.yaml --json");
}

void check_job(const Output& output, int job, double wait, double time, double slowdown) {
  CAPTURE(job);
  const auto field = [&](const char* name) { return output.number(fmt::format("/jobs/{}/{}", job, name)); };
  CHECK(field("wait_s") == about(wait, 1e-3));
  CHECK(field("time_s") == about(time, 1e-3));
  CHECK(field("slowdown") == about(slowdown, 1e-3));
}

TEST_CASE("jobs that start at different times each get their own time, and their slowdown") {
  const auto output = run_jobs("  a: { workload: dump.yaml }\n  b: { workload: dump.yaml, start: 1 s }");
  check_job(output, 0, 0, 3, 1.5);  // 1 s alone, and 2 s at half the rate
  check_job(output, 1, 0, 3, 1.5);
  CHECK(output.time() == about(4, 1e-3));
  CHECK(output.text("/jobs/1/node_list") == "2-3");
  CHECK(output.number("/io/data_bytes_written") == 400e6);
}

TEST_CASE("jobs that share nothing, or never meet, do not slow each other") {
  const auto output = run_jobs(
      "  a: { workload: dump.yaml, ranks: 1 }\n  b: { workload: solve.yaml }\n  c: { workload: dump.yaml, "
      "start: 5 s }");
  check_job(output, 0, 0, 1, 1);
  check_job(output, 1, 0, 12, 1);
  check_job(output, 2, 0, 2, 1);
}

TEST_CASE("jobs meet on a tapered network only where their nodes straddle leaves") {
  const auto slowdown = [](const char* first, const char* second) {
    const auto job = "ranks: 2, steps: [sendrecv: { to: 1 - rank, from: 1 - rank, bytes: 100 MB }]";
    return predict(plain_platform(4, "topology: fat-tree, nodes_per_leaf: 2, oversubscription: 2"),
                   fmt::format("jobs: {{ a: {{ {0}, node_list: {1} }}, b: {{ {0}, node_list: {2} }} }}", job,
                               first, second))
        .number("/jobs/0/slowdown");
  };
  CHECK(slowdown("0-1", "2-3") == about(1));
  CHECK(slowdown("'0,2'", "[1, 3]") == about(2, 1e-3));
}

TEST_CASE("jobs that name the same nodes take turns, in the order of their starts") {
  const auto output = run_jobs(
      "  late: { workload: dump.yaml, node_list: 0-1, start: 2 s }\n  early: { workload: solve.yaml, "
      "node_list: 1 }");
  check_job(output, 0, 10, 2, 1);
  check_job(output, 1, 0, 12, 1);
}

TEST_CASE("a job's messages and shared files are its own") {
  const auto output = run_jobs(
      "  a: { ranks: 2, steps: [{ when: rank == 0, send: { to: 1, bytes: 8 } }] }\n"
      "  b: { ranks: 2, steps: [{ when: rank == 1, recv: { from: any } }] }");
  CHECK(output.status == 1);
  CHECK(output.err == has("deadlock"));
}

TEST_CASE("copies fill the machine, and share its storage") {
  const auto output =
      StudyBox().forerun("run p.yaml dump.yaml --json --set workload.copies=fill --set platform.nodes=7");
  CHECK(output.number("/jobs/0/copies") == 3);
  check_job(output, 0, 0, 6, 3);
}

TEST_CASE("nodes sets the ranks, or spreads them") {
  const StudyBox box;
  const std::string run = "run p.yaml solve.yaml --json --set platform.node.cpu.cores=2 --nodes 3";
  CHECK(box.forerun(run).number("/ranks") == 6);
  CHECK(box.forerun(run + " --ranks 3").number("/nodes/used") == 3);
}

TEST_CASE("faulty jobs are refused with the place and the cause") {
  check_refused(run_jobs("  a: { workload: dump.yaml, ranks: 3 }\n  b: { workload: dump.yaml }"),
                {"other jobs leave", "node_list"});
  check_refused(run_jobs("  a: { workload: dump.yaml, node_list: 3-9 }"), {"jobs.yaml:2:", "9"});
  check_refused(run_jobs("  a: { workload: dump.yaml, strat: 1 s }"), {"jobs.yaml:2:29", "start"});
  check_refused(run_jobs("  a: { workload: dump.yaml }\nranks: 2"), {"jobs.yaml:3:1", "together with jobs"});
}

TEST_CASE("a study sweeps one job's start, and reports each job's slowdown") {
  const StudyBox box;
  box.write("jobs.yaml", "jobs: { a: { workload: dump.yaml }, b: { workload: dump.yaml } }");
  check_numbers(box.sweep("workload: jobs.yaml\nsweep: { workload.jobs.b.start: [0, 1 s, 2 s] }"),
                "jobs.a.slowdown", {2, 1.5, 1});
}

}  // namespace
}  // namespace forerun::test
