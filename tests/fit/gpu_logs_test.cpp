#include <fmt/core.h>

#include "support/convert.hpp"

namespace forerun::test {
namespace {

const std::string devices = R"(# nThread 1 nGpus 1 minBytes 4 maxBytes 1000000 step: 2(factor)
# Using devices
#  Rank  0 Group  0 Pid 11 on north device  0 [0x07] Some GPU
#  Rank  1 Group  0 Pid 12 on north device  1 [0x08] Some GPU
#  Rank  1 Group  0 Pid 12 on north device  1 [0x08] Some GPU
#  Rank  2 Group  0 Pid 11 on south device  0 [0x07] Some GPU
#  Rank  3 Group  0 Pid 12 on south device  1 [0x08] Some GPU
)";
const std::string heading = "#  size count type redop root time algbw busbw #wrong time algbw busbw #wrong\n";
const std::string reduced = "1000000 250000 float sum -1 100.0 10.00 15.00 0 90.0 11.11 16.67 0\n";
const std::string gathered = "1000000 62500 float none -1 50.0 20.00 15.00 0 40.0 25.00 18.75 0\n";

TEST_CASE("nccl-tests' logs convert section by section, by their out-of-place times") {
  const auto log = "# Collective test starting: all_reduce_perf\n" + devices + heading +
                   "0 0 float sum -1 0.2 0.00 0.00 0 0.2 0.00 0.00 0\n"
                   "libfabric:7:core<info> registering provider: ofi_hook_perf (1.2)\n"
                   "8 2 float sum -1north:11:11 [0] NCCL INFO Connected all rings\n"
                   "south:11:11 [0] NCCL INFO Connected all trees\n"
                   "  20.00 0.00 0.00 0 19.00 0.00 0.00 0\n" +
                   reduced + "# Avg bus bandwidth : 5\n# Collective test concluded: all_reduce_perf\n" +
                   "+ srun build/alltoall_perf -b 8\n" + devices + heading + gathered +
                   "+ srun build/gather_perf -b 8\n" + devices + heading + gathered;
  for (const auto& text : as_people_save(log)) {
    const auto output = rows_of(text);
    CHECK(output.out ==
          "nccl.allreduce,2,4,8,,,2e-05,\nnccl.allreduce,2,4,1000000,,,0.0001,\n"
          "nccl.alltoall,2,4,1000000,,,5e-05,\n");
    CHECK(output.err == has("gather_perf has no counterpart"));
  }
}

TEST_CASE("an unnamed run of nccl-tests is identified by its file name or its columns, or is refused") {
  CHECK(rows_of(devices + heading + gathered, "", "all_gather.log").out ==
        has("nccl.allgather,2,4,1000000,,,5e-05"));
  CHECK(rows_of(devices + heading + reduced).out == has("nccl.allreduce,2,4,"));
  check_refused(rows_of(devices + heading + gathered), {"job.out:9", "allgather or alltoall", "file's name"});
  check_refused(rows_of(devices + heading + reduced + devices + heading + gathered, "", "allreduce.log"),
                {"allreduce.log:18", "which collective"});
  check_refused(rows_of(heading + reduced), {"does not list the GPUs", "--ranks"});
  CHECK(rows_of(heading + reduced, "--nodes 1 --ranks 4").out == has("nccl.allreduce,1,4,"));
  CHECK(rows_of(devices + "#\u00A0" + heading.substr(1) + reduced).out == has("nccl.allreduce,2,4,"));
  check_refused(rows_of(devices + heading), {"no result", "finish"});
}

TEST_CASE("older versions of nccl-tests have fewer columns") {
  const auto with = [](const std::string& columns, const std::string& row, const std::string& name) {
    return rows_of(devices + "# size count type " + columns + " time algbw busbw error\n" + row, "", name)
        .out;
  };
  CHECK(with("root", "50000000 1 float 0 10000 5.00 5.00 N/A\n", "a.log") ==
        "nccl.bcast,2,4,50000000,,,0.01,\n");
  CHECK(with("redop root", "4 1 float sum 0 33.25 0.00 0.00 N/A\n", "a.log") ==
        "nccl.reduce,2,4,4,,,3.325e-05,\n");
  CHECK(with("redop", "40000000 1 float 10000 4.00 3.00 N/A\n", "alltoall.log") ==
        "nccl.alltoall,2,4,40000000,,,0.01,\n");
}

TEST_CASE("nvbandwidth's matrices convert cell by cell") {
  const std::string log = R"(nvbandwidth Version: v0.7
Running host_to_all_memcpy_ce.
memcpy CE CPU(row) -> GPU(column) bandwidth (GB/s)
     0      1
0  10.48576  20.97152
SUM host_to_all_memcpy_ce 31.46
Running device_to_device_bidirectional_memcpy_read_ce.
memcpy CE GPU(row) <-> GPU(column) Read1 bandwidth (GB/s)
     0      1
0   N/A  104.8576
memcpy CE GPU(row) <-> GPU(column) Total bandwidth (GB/s)
     0      1
0   N/A  209.72
Running host_to_device_memcpy_sm.
memcpy SM CPU(row) -> GPU(column) bandwidth (GB/s)
0  10.48576
Running all_to_one_write_ce.
memcpy CE All Gpus -> GPU(column) total bandwidth (GB/s)
0  104.8576  10.48576
Running host_device_latency_sm.
memory latency SM CPU(row) <-> GPU(column) (ns)
0  700.00
)";
  for (const auto& text : as_people_save("./nvbandwidth -b 1\n" + log)) {
    const auto output = rows_of(text);
    CHECK(output.out ==
          "cuda.copy_to_gpu,1,2,1048576,,,0.0001,\ncuda.copy_to_gpu,1,2,1048576,,,5e-05,\n"
          "cuda.copy_peer_both_ways,1,1,1048576,,,1e-05,\n"
          "nvbandwidth.host_to_device_memcpy_sm,1,1,1048576,,,0.0001,\n"
          "nvbandwidth.all_to_one_write_ce,1,2,1048576,,,1e-05,\n"
          "nvbandwidth.all_to_one_write_ce,1,2,1048576,,,0.0001,\n");
    CHECK(output.err == has("left out: host_device_latency_sm"));
  }
  const Sandbox box;
  box.write("job.out", log);
  for (const char* command :
       {"validate gpu-cluster job.out", "calibrate fit gpu-cluster job.out -o fitted.yaml"}) {
    const auto output = box.forerun(command);
    CHECK(output.status == 0);
    CHECK(output.err == has("skipped 3 rows"));
  }
  CHECK(rows_of(log).err == has("assumed to be 512 MiB"));
  check_refused(rows_of("{\n\"nvbandwidth\" : {}\n}\n"), {"job.out:2", "--json"});
}

TEST_CASE("bandwidthTest's rates are of all its devices, and count a copy within one twice") {
  const std::string log = R"(# OSU MPI Latency Test v7.0
8 2.00
[CUDA Bandwidth Test] - Starting...
 Host to Device Bandwidth, 2 Device(s)
 PAGEABLE Memory Transfers
   Transfer Size (Bytes)	Bandwidth(GB/s)
   1000000			20.0

 Device to Device Bandwidth, 1 Device(s)
 PAGEABLE Memory Transfers
   Transfer Size (Bytes)	Bandwidth(MB/s)
   1048576			2000.0
Result = PASS
bandwidthTest-D2H-Pinned, Bandwidth = 0.5 GB/s, Time = 0.00000 s, Size = 1000 bytes, NumDevsUsed = 1
)";
  for (const auto& text : as_people_save(log))
    CHECK(rows_of(text).out ==
          "mpi.pingpong,2,2,8,,,2e-06,\ncuda.copy_to_gpu_pageable,1,1,1000000,,,0.0001,\n"
          "cuda.copy_within,1,1,1048576,,,0.001,\ncuda.copy_to_host,1,1,1000,,,2e-06,0.0577\n");
}

TEST_CASE("BabelStream's kernels convert by their whole traffic, where they ran on a GPU") {
  const auto log = [](const std::string& implementation) {
    return "BabelStream\nVersion: 5.0\nImplementation: " + implementation +
           "\nArray size: 100.0 MB (=0.1 GB)\nFunction MBytes/sec Min (sec) Max Average\n"
           "Copy 200000.000 0.00100 0.00200 0.00150\nTriad 100000.000 0.00300 0.00400 0.00350\n";
  };
  for (const auto& text : as_people_save(log("CUDA") + log("OpenMP")))
    CHECK(rows_of(text).out == "cuda.memory,1,1,200000000,,,0.001,\ncuda.memory,1,1,300000000,,,0.003,\n");
  check_refused(rows_of(log("OpenMP")), {"openmp need not have run on a GPU"});
}

TEST_CASE("a log may carry a launcher's labels, colour codes and no-break spaces") {
  const std::string rows = "mpi.pingpong,2,2,8,,,2e-06,\nmpi.pingpong,2,2,16,,,3e-06,\n";
  for (const char* label : {"  0: ", "[1,0]<stdout>:", "[0] ", "\x1B[1;32m", "\xC2\xA0"})
    CHECK(rows_of(fmt::format("{0}# OSU MPI Latency Test v7.0\n8 2.00\n{0}16 3.00\x1B[0m\n", label)).out ==
          rows);
  check_refused(rows_of("# OSU MPI Latency Test v7.0\n8 2,00\n"), {"decimal commas"});
  check_refused(rows_of("[RESULT] ior-easy-write 1,5 GiB/s\n", "--ranks 2"), {"1,5 is not a number"});
}

}  // namespace
}  // namespace forerun::test
