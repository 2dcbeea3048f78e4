#include <fmt/core.h>

#include "support/study.hpp"

namespace forerun::test {
namespace {

// On p.yaml, solve.yaml takes n seconds, and a single message takes 2 us plus 1 us per 1,000 bytes.
Output validate(const StudyBox& box, const std::string& table, const std::string& options = "--json") {
  box.write("t.csv", table);
  return box.forerun("validate p.yaml t.csv " + options);
}

TEST_CASE("each benchmark is predicted by its own pattern") {
  const auto output =
      validate(StudyBox(),
               "benchmark,nodes,ranks,bytes,time_s\nmpi.pingpong,2,2,1000,1\nmpi.bandwidth,2,2,1000000,1\n"
               "mpi.bibandwidth,2,2,1000000,1\nmpi.sendrecv,4,4,1000,1\nmpi.ring,4,4,1000,1\nmpi.allreduce,4,"
               "4,1000,1\nmpi.late_receive,2,2,1000,1\n"
               "mpi.late_exchange,2,2,1000000,1\n");
  check_numbers(output, "predicted_s", {3e-6, 1e-3, 1e-3, 3e-6, 2e-6, 2 * 3e-6, 40e-3, 4e-6 + 1.002e-3});
}

TEST_CASE("validate gives errors, bias and the ranking of designs, with repeats pooled and start-up added") {
  const auto output = validate(StudyBox(),
                               "benchmark,workload,settings,time_s,startup_s\n"
                               "solve,solve.yaml,workload.params.n=11,10,\nsolve,solve.yaml,workload.params."
                               "n=11,9,\nsolve,solve.yaml,workload.params.n=11,10.1,\n"
                               "solve,solve.yaml,workload.params.n=46 platform.node.cpu.speed=2 "
                               "GFLOP/s,20,1\nsolve,solve.yaml,workload.params.n=21,30,\n");
  check_numbers(output, "error", {0.1, 0.2, -0.3});
  CHECK(output.number("/rows/0/repeats") == 3);
  CHECK(output.number("/points") == 3);
  CHECK(output.number("/median_error") == about(0.2));
  CHECK(output.number("/p90_error") == about(0.28));
  CHECK(output.number("/bias") == about(0.1));
  CHECK(output.number("/pairs") == 3);
  CHECK(output.number("/pairs_in_order") == 2);
}

TEST_CASE("validate fails on a missed limit, on a row that cannot run, and when nothing is scored") {
  const StudyBox box;
  const std::string head = "workload,time_s,limit,fitted\n";
  CHECK(validate(box, head + "solve.yaml,10,25%,").status == 0);
  CHECK(validate(box, head + "solve.yaml,10,,", "--median-limit 0.25").status == 0);
  const std::vector<Texts> failures{{"solve.yaml,10,0.1,", "", "its error is +20.0%, and its limit is 10%"},
                                    {"solve.yaml,10,,", "--limit 0.1", "its limit is 10%"},
                                    {"solve.yaml,10,,", "--median-limit 0.1", "the median error is 20.0%"},
                                    {"solve.yaml,10,,", "--p90-limit 0.1", "90th percentile"},
                                    {"solve.yaml,12,,\ngone.yaml,1,,", "", "t.csv:3:1): it could not run"},
                                    {"solve.yaml,12,,yes", "", "no row was scored"}};
  for (const auto& one : failures) {
    const auto output = validate(box, head + one[0], one[1]);
    CHECK(output.status == 1);
    CHECK(output.err == has(one[2]));
  }
  CHECK(validate(box, "benchmark,nodes,ranks,bytes,time_s\nmpi.alreduce,2,2,8,1").err ==
        has("mpi.allreduce"));
}

TEST_CASE("a misspelled section of the platform is bad input at its own place, not a failed validation") {
  const StudyBox box;
  box.write("p.yaml", "extends: gpu-cluster\nstorge: { servers: 2 }\n");
  box.write("t.csv", "benchmark,nodes,ranks,bytes,time_s\nmpi.pingpong,2,2,1000,1\n");
  for (const auto* command : {"validate p.yaml t.csv", "calibrate fit p.yaml t.csv -o f.yaml"})
    check_refused(box.forerun(command), {"p.yaml:2:1", "did you mean storage"});
}

TEST_CASE("JUnit XML has a test for each row, and the HTML report plots the rows") {
  const StudyBox box;
  validate(box,
           "benchmark,workload,time_s,limit,fitted\n<a>,solve.yaml,12,0.1,\nb,solve.yaml,6,0.1,\nc,gone.yaml,"
           "1,,\nd,solve.yaml,1,,x",
           "--junit j.xml --report r.html");
  CHECK(box.file("j.xml") == has(R"(tests="5" failures="1" errors="1" skipped="1")"));
  CHECK(box.file("j.xml") == has("&lt;a"));
  CHECK(box.file("r.html") == has("Predicted against measured"));
}

TEST_CASE("a baseline tells whether the prediction or the measurement changed") {
  const StudyBox box;
  const std::string head = "workload,time_s,date\n";
  box.write("old.json", validate(box, head + "solve.yaml,12,2026-01-01\ndump.yaml,2,2026-01-01").out);
  const auto output = validate(box, head + "solve.yaml,12.1,2026-01-02\ndump.yaml,3,2026-01-02",
                               "--json --baseline old.json --set platform.node.cpu.speed=2GFLOP/s");
  CHECK(output.text("/rows/0/baseline/moved") == "prediction");
  CHECK(output.text("/rows/1/baseline/moved") == "measurement");
  check_refused(validate(box, head + "solve.yaml,12,", "--baseline p.yaml"), {"p.yaml:", "not valid JSON"});
  box.write("comma.json", "{ \"rows\": [],\n}");
  check_refused(validate(box, head + "solve.yaml,12,", "--baseline comma.json"),
                {"comma.json:2:1", "trailing comma"});
  box.write("other.json", "{}");
  check_refused(validate(box, head + "solve.yaml,12,", "--baseline other.json"),
                {"not the output of forerun validate"});
}

TEST_CASE("rows of several machines are refused unless one is picked") {
  const StudyBox box;
  const std::string table = "workload,time_s,machine\nsolve.yaml,12,old\nsolve.yaml,6,new";
  check_refused(validate(box, table), {"t.csv:3:1", "machine new", "--machine"});
  check_numbers(validate(box, table, "--json --machine new"), "measured_s", {6});
}

TEST_CASE("every shipped case is scored and meets its limits") {
  const Sandbox sandbox;
  const auto output = sandbox.forerun("validate --json");
  REQUIRE_MESSAGE(output.status == 0, output.err);
  CHECK(output.text("/failures") == "[]");
  // No row may be dropped, or escape scoring unless it was fitted to: one row of RELION's, and the run that
  // anchors OpenFOAM.
  CHECK(output.text("/warnings") == "[]");
  const auto statuses = column(output, "status");
  CHECK(std::ranges::count(statuses, "ok") == output.number("/points"));
  CHECK(std::ranges::count(statuses, "fitted") == 2);
  CHECK(std::ranges::count(statuses, "ok") == std::ssize(statuses) - 2);
  CHECK(output.number("/points") >= 12000);
}

TEST_CASE("a broken model fails the shipped limits of the network testbed") {
  const Sandbox sandbox;
  sandbox.shell(
      fmt::format("ln -s '{0}/bed' . && grep -e ^cases -e network-bed '{0}/cases.yaml' > cases.yaml",
                  (source_folder() / "results/measured").string()));
  CHECK(sandbox.forerun("validate cases.yaml").status == 0);
  CHECK(sandbox.forerun("validate cases.yaml --set platform.mpi.one_stream=false").status == 1);
  CHECK(sandbox.forerun("validate cases.yaml --set platform.mpi.link_efficiency=0.7").status == 1);
}

}  // namespace
}  // namespace forerun::test
