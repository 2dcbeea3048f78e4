// Tests for the logs of IOR, mdtest and IO500.
#include <fmt/core.h>

#include "support/convert.hpp"
#include "support/storage.hpp"

namespace forerun::test {
namespace {

std::string ior(const std::string& options, const std::string& results = "write 4000 1024 1024 0\n") {
  return "IOR-4.0.0: MPI Coordinated Test of Parallel I/O\nCommand line : ior -t 1m -b 4m " + options +
         "\nnodes : 2\ntasks : 8\naccess bw(MiB/s) block(KiB) xfer(KiB) iter\n" + results;
}

TEST_CASE("IOR's buffered, synced and direct runs are never pooled") {
  const std::string row = "posix.write,2,8,1048576,,,0.002,,";
  const auto log =
      ior("-F") + ior("-Fe") + ior("-F --posix.odirect") + ior("-F -Y") + ior("-F -e -O useO_DIRECT=1");
  CHECK(rows_of(log).out == row + "workload.params.syncs=0 workload.params.repeats=4\n" + row + "\n" + row +
                                "workload.files.data.cache=direct\n" + row + "workload.params.repeats=1\n" +
                                row + "workload.files.data.cache=direct\n");
  const Sandbox box;
  box.write("job.out", log);
  CHECK(box.forerun("validate gpu-cluster job.out --json").number("/points") == 4);
}

TEST_CASE("a buffered run is predicted with all of its data") {
  const Sandbox box;
  box.write("p.yaml", with_storage(8));
  const auto predicted = [&](const std::string& settings) {
    box.write("t.csv",
              "benchmark,nodes,ranks,bytes,time_s,settings\nposix.write,1,1,1000000,1," + settings + "\n");
    return box.forerun("validate p.yaml t.csv --json" + storage({"client.cache=1GB", "client.dirty=100MB"}))
        .number("/rows/0/predicted_s");
  };
  const double synced = predicted("");
  CHECK(predicted("workload.params.syncs=0 workload.params.repeats=10") < synced / 4);
  CHECK(predicted("workload.params.syncs=0 workload.params.repeats=10000") == about(synced, 0.1));
  CHECK(predicted("workload.params.syncs=0 workload.params.repeats=5000000") == about(synced));
}

TEST_CASE("IOR's read is cached only if its node wrote the data") {
  const std::string results = "write 4000 1024 1024 0\nread 40000 1024 1024 0\n";
  CHECK(rows_of(ior("-F -e", results)).out == has("posix.read_cached,2,8"));
  for (const char* options : {"-F -e -C", "-F -B", "-F -e -s 1000000"})
    CHECK(rows_of(ior(options, results)).out == has("posix.read,2,8"));
}

TEST_CASE("IOR 2 may print its summary alone") {
  CHECK(rows_of(R"(IOR-2.10.3: MPI Coordinated Test of Parallel I/O
Command line used: IOR -w -e -t 47008 -b 47008 -s 100 -O lustreStripeCount=4
	access             = single-shared-file
	clients            = 8 (4 per node)
	xfersize           = 45.91 KiB
Operation  Max (MiB)  Min (MiB)  Mean (MiB)   Std Dev  Max (OPs)  Min (OPs)  Mean (OPs)   Std Dev  Mean (s)
write         400.00     300.00   358.64258      1.00       9.00       7.00        8.00      1.00   1.00000   EXCEL
)")
            .out == "posix.write_strided,2,8,47008,4,,0.001,\n");
}

TEST_CASE("IOR's CSV needs its command line and its nodes") {
  const std::string csv =
      "access,bw(MiB/s),IOPS,Latency,block(KiB),xfer(KiB),open(s),wr/rd(s),close(s),total(s),numTasks,iter\n"
      "write,4000.0000,4000.0,0.002,4096.0000,1024.0000,0.1,0.1,0.1,0.3,8,0\n";
  check_refused(rows_of(csv, "--nodes 2"), {"whether the ranks shared a file", "command line"});
  check_refused(rows_of("srun ior -F -e\n" + csv), {"how many nodes", "--nodes"});
  CHECK(rows_of("srun ior -F -e\n" + csv, "--nodes 2").out == "posix.write,2,8,1048576,,,0.002,\n");
}

TEST_CASE("IOR 3's JSON has nested results and messages between its lines") {
  const std::string json = R"({
  "Began": "today", "Command line": "ior -f script",
  "tests": [ { "Parameters": { "filePerProc": 1, "fsync": 1, "transferSize": 1048576 },
    "Options": { "tasks": 8, "clients per node": 4 },
    "Results": [
      [ stonewalling pairs accessed min: 16 max: 16
      { "access": "write", "bwMiB": 4000.0, "latency": -nan },
      { "access": "remove", "totalTime": 0.1 } ] ]
Pairs accessed: 16
)";
  const auto output = rows_of(json + "} ] }\n");
  CHECK(output.out == "posix.write,2,8,1048576,,,0.002,\n");
  CHECK(output.err != has("left out"));
  check_refused(rows_of(json), {"JSON that starts on line 1 is cut short"});
}

TEST_CASE("each run of mdtest uses its own options, and its unmodelled operations are counted") {
  const auto run = [](const char* options, const char* kind) {
    return fmt::format(
        "mdtest-3.3.0 was launched with 8 total task(s) on 2 node(s)\nCommand line used: mdtest {}\n"
        "SUMMARY {}: (of 1 iterations)\n Directory creation : 9 7 8 0\n File creation : 9000 7000 8000 0\n",
        options, kind);
  };
  const auto output = rows_of(run("\"-u\"", "rate") + run("'-n' '9'", "rate") + run("-Z", "time"));
  CHECK(output.out == "posix.create,2,8,,,,0.001,\nposix.create_shared,2,8,,,,0.001,\n");
  CHECK(output.err == has("left out 3 rows: mdtest's directory creation"));
  CHECK(output.err == has("left out 1 row: mdtest printed times and no rates"));
}

const std::string io500_result = R"([run]
procs = 8
[ior-easy-read]
exe = ./ior -C -e -o out/ior-easy/file -t 16m -b 9920000m -F -r -a POSIX --posix.odirect
score = 4.000000
[ior-hard-write]
exe = ./ior -C -e -o out/ior-hard/file -t 47008 -b 47008 -s 220000 -w -a POSIX
score = 0.350236893
[find]
exe = ./pfind out
score = 50.0
[ior-rnd4K-easy-read]
exe = ./ior -C -e -o out/ior-easy/file -F -r -z -z -a POSIX -t=4096 -b=4096 -s=1000000
score = 0.030517578125
[SCORE]
SCORE = 3.0
)";

TEST_CASE("each phase of IO500 has its own row") {
  const auto output = rows_of(io500_result, "--nodes 2");
  CHECK(output.out ==
        "posix.read,2,8,16777216,,,0.03125,,workload.files.data.cache=direct\n"
        "posix.write_strided,2,8,47008,unknown,,0.001,,\nposix.read_random,2,8,4096,,,0.001,,\n");
  CHECK(output.err == has("left out 1 row: IO500's find"));
  check_refused(rows_of(io500_result), {"how many nodes"});
}

TEST_CASE("rows with unknown stripes are not predicted until the stripes are given") {
  const Sandbox box;
  box.write("job.out", io500_result);
  CHECK(convert_in(box, "job.out --nodes 2 --stripe-count 4 --stripe-size 1MiB").out ==
        has("47008,4,1048576,"));
  CHECK(convert_in(box, "job.out --nodes 2 --stripe-count 0").out == has("47008,,,"));
  CHECK(convert_in(box, "job.out --nodes 2").err == has("--stripe-count"));
  const auto without = box.forerun("validate gpu-cluster out.csv --json");
  CHECK(without.number("/points") == 2);
  CHECK(without.out + without.err == has("skipped 1 row with unknown stripes"));
  CHECK(box.forerun("validate gpu-cluster out.csv --json --stripe-count=-1").number("/points") == 3);
}

TEST_CASE("the summary of IO500's shell script converts, given the job's size") {
  const std::string summary =
      "[RESULT] BW   phase 1   ior_easy_write   2.000 GiB/s : time 333.28 seconds\n"
      "[RESULT-invalid] IOPS phase 1   mdtest_easy_write   8.000 kiops : time 25.34 seconds\n"
      "[RESULT] IOPS phase 7   mdtest_hard_read   8.000 kiops : time 12.30 seconds\n"
      "[SCORE] Bandwidth 2.0 GiB/s : IOPS 8.0 kiops : TOTAL 4.0\n";
  check_refused(rows_of(summary), {"how many ranks"});
  const auto output = rows_of(summary, "--nodes 2 --ranks 8");
  CHECK(output.out == "posix.write,2,8,2097152,,,0.0078125,\nposix.create,2,8,,,,0.001,\n");
  CHECK(output.err == has("invalid"));

  const Sandbox box;
  box.write("result_summary.txt", summary);
  box.write("ior_easy_write.txt",
            "Command line used: bin/ior -w -e -t 4096k -b 2g -F\nclients = 8 (4 per node)\n");
  CHECK(convert_in(box, "result_summary.txt").out == has("posix.write,2,8,4194304,,,0.015625,"));
}

TEST_CASE("a separate run of IOR or mdtest in a log of IO500 gives its own rows") {
  const std::string io500 = "IO500 version x\n[RESULT]  ior-easy-write  2.0 GiB/s : time 1 seconds\n";
  const std::string mdtest =
      "mdtest-3.3.0 was launched with 8 total task(s) on 2 node(s)\n"
      "SUMMARY rate: (of 1 iterations)\n File creation : 9000 7000 8000 0\n";
  CHECK(rows_of(io500 + ior("-F -e") + mdtest, "--nodes 2 --ranks 8").out ==
        "posix.write,2,8,2097152,,,0.0078125,\nposix.write,2,8,1048576,,,0.002,\n"
        "posix.create_shared,2,8,,,,0.001,\n");
}

}  // namespace
}  // namespace forerun::test
