// Tests with complete sample files in the layouts of the tools.
#include "support/convert.hpp"

namespace forerun::test {
namespace {

std::filesystem::path sample(const std::string& name) {
  return source_folder() / "tests/fit/logs/samples" / name;
}

Output converted(const std::string& name, const std::string& options = {}) {
  return convert_in(Sandbox(), sample(name).string() + " " + options);
}

TEST_CASE("nccl-tests' rates of over 1,000 GB/s do not shift its columns") {
  CHECK(converted("nccl-over-1000.log").out ==
        "nccl.allgather,1,2,268435456,,,0.0003,\nnccl.allgather,1,2,536870912,,,0.00052,\n"
        "nccl.allgather,1,2,1073741824,,,0.00096,\nnccl.allgather,1,2,2147483648,,,0.00185,\n");
}

TEST_CASE("a log may carry kubectl's timestamps") {
  CHECK(converted("nccl-kubectl-timestamps.log").out ==
        "nccl.allreduce,2,4,1024,,,2e-05,\nnccl.allreduce,2,4,1048576,,,6e-05,\n"
        "nccl.allreduce,2,4,1073741824,,,0.009,\n");
}

TEST_CASE("OSU's CUDA build with host buffers measures plain MPI") {
  CHECK(converted("osu-cuda-host-buffers.log", "--nodes 2").out == "mpi.pingpong,2,2,1,,,2e-06,\n");
}

TEST_CASE("OSU's gatherv converts after a launcher's message") {
  CHECK(converted("osu-gatherv-hint.log", "--nodes 2 --ranks 4").out == "mpi.gatherv,2,4,4,,,5e-06,\n");
}

TEST_CASE("a row that fails OSU's validation is counted") {
  const auto output = converted("osu-validation-fail.log", "--nodes 2 --ranks 2");
  CHECK(output.out == "mpi.allreduce,2,2,4,,,5e-06,\nmpi.allreduce,2,2,8,,,5.5e-06,\n");
  CHECK(output.err == has(".log:6: left out 1 row: the validation of the data failed"));
}

TEST_CASE("IOR's segments of long blocks are not strided") {
  CHECK(converted("ior-segments.log").out ==
        "posix.write_shared,2,8,1048576,,,0.002,\nposix.read_shared,2,8,1048576,,,0.002,\n");
}

TEST_CASE("IOR's read of a node's own data at the speed of memory is a cached read") {
  const auto output = converted("ior-cached-read.log");
  CHECK(output.out == has("posix.read_cached,1,8,1048576,,,8.88889e-05,"));
  CHECK(output.out != has("posix.read,"));
}

TEST_CASE("IOR's JSON converts") {
  CHECK(converted("ior-json.json").out ==
        "posix.write,2,8,1048576,,,0.002,,workload.params.syncs=0 workload.params.repeats=1024\n");
}

TEST_CASE("IO500's summary takes its transfer size from the log beside it") {
  CHECK(converted("io500-summary-transfer/result_summary.txt").out ==
        "posix.write,2,8,16777216,,,0.03125,\n");
}

TEST_CASE("mdtest's columns for single ranks are not the job's") {
  CHECK(converted("mdtest-per-rank.log").out == "posix.create,2,8,,,,0.001,\n");
}

TEST_CASE("mdtest's range of tasks gives a row for each count") {
  CHECK(converted("mdtest-task-range.log").out ==
        "posix.create,1,2,,,,0.001,\nposix.create,2,5,,,,0.001,\nposix.create,2,8,,,,0.001,\n");
}

TEST_CASE("fio's jobs that are reported as one group are counted") {
  CHECK(converted("fio-group-jobs.json").out == has("posix.write,1,4,65536,,,1.5625e-05,"));
}

TEST_CASE("fio's group of unlike jobs is left out") {
  check_refused(converted("fio-unlike-group.json"), {"left out 1 row", "not alike"});
  const auto output =
      rows_of(read_file(sample("fio-unlike-group.json")) + read_file(sample("fio-duplicate-key.json")));
  CHECK(output.out == "posix.read,1,1,65536,,,1.5625e-05,\n");
  CHECK(output.err == has("job.out:1: left out 1 row: the jobs of a group are not alike"));
}

TEST_CASE("fio's writes have a block size of their own") {
  CHECK(converted("fio-two-sizes.txt").out == "posix.write,1,1,262144,,,9.37383e-05,\n");
}

TEST_CASE("fio's JSON may repeat a key") {
  CHECK(converted("fio-duplicate-key.json").out == "posix.read,1,1,65536,,,1.5625e-05,\n");
}

TEST_CASE("fio's JSON of a client and a server converts") {
  CHECK(converted("fio-client-server.json").out ==
        "posix.read,1,16,65536,,,0.0006875,,workload.files.data.cache=direct\n");
}

TEST_CASE("JUBE's table is read as the clean table") {
  const Sandbox box;
  box.write("ior.trace", "ranks: 1\nsteps: [compute: { time: 0.2 s }]\n");
  box.write("jube.csv", read_file(sample("jube.csv")));
  const auto output = box.forerun("validate gpu-cluster jube.csv --json");
  CHECK(output.number("/points") == 1);
  CHECK(output.number("/rows/0/measured_s") == about(0.178163));
}

}  // namespace
}  // namespace forerun::test
