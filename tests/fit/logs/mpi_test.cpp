#include <fmt/core.h>

#include "support/convert.hpp"

namespace forerun::test {
namespace {

TEST_CASE("OSU's columns are found by their header") {
  const auto output = rows_of(R"(# OSU MPI Scatterv Latency Test v7.4
# Datatype: MPI_CHAR.
# Size  Min Latency(us)  Avg Latency(us)  Max Latency(us)  Iterations  Validation  P50 Tail Lat(us)
1   1.00  2.00  3.00  1000  Pass  2.50
2   1.00  3.0[node1:77] UCX WARN
3 more processes have sent a help message
4   1.00  4.00  5.00  1000  Pass  4.50
8   1.00
)",
                              "--nodes 2 --ranks 4");
  CHECK(output.out == "mpi.scatterv,2,4,1,,,2e-06,\nmpi.scatterv,2,4,4,,,4e-06,\n");
  CHECK(output.err == has("job.out:5: left out 2 rows: the row is cut short"));
}

TEST_CASE("OSU's tests without a model are counted") {
  for (const char* title :
       {"MPI Non-blocking Allreduce Latency", "MPI Allreduce Persistent Latency", "MPI Multi Latency",
        "MPI Neighborhood Allgather Latency", "MPI_Get-CUDA Bandwidth", "OpenSHMEM Put"})
    check_refused(rows_of(fmt::format("# OSU {} Test v7.4\n1 2.00\n2 2.00\n", title)),
                  {"2 rows", "no counterpart"});
}

TEST_CASE("OSU's buffers on the GPU give benchmarks of their own") {
  const auto with = [](const char* send, const char* receive) {
    return rows_of(
        fmt::format(
            "# OSU MPI-ROCM Latency Test v5.9\n# Send Buffer on {} and Receive Buffer on {}\n8 9.00\n", send,
            receive),
        "--nodes 2");
  };
  CHECK(with("DEVICE (D)", "DEVICE (D)").out == "mpi.pingpong_gpu,2,2,8,,,9e-06,\n");
  CHECK(with("HOST (H)", "DEVICE (D)").out == "mpi.pingpong_host_to_gpu,2,2,8,,,9e-06,\n");
  check_refused(with("MANAGED (MD)", "DEVICE (D)"), {"managed memory"});
  CHECK(rows_of("+ srun osu_bw -d cuda H H\n# OSU MPI-CUDA Bandwidth Test v7.4\n8 4.00\n", "--nodes 2").out ==
        "mpi.bandwidth,2,2,8,,,2e-06,\n");
  CHECK(rows_of("# OSU MPI-CUDA Allreduce Latency Test v7.4\n8 4.00\n", "--nodes 2 --ranks 8").out ==
        "mpi.allreduce_gpu,2,8,8,,,4e-06,\n");
}

TEST_CASE("a benchmark with buffers on the GPU is predicted with the copies that they need") {
  const Sandbox box;
  const auto predicted = [&](const std::string& name) {
    box.write("t.csv", "benchmark,nodes,ranks,bytes,time_s\nmpi." + name + ",2,2,4000000,1\n");
    return box.forerun("validate gpu-cluster t.csv --json --set platform.mpi.gpu_direct=false")
        .number("/rows/0/predicted_s");
  };
  for (const std::string name : {"pingpong", "bandwidth", "bibandwidth", "sendrecv", "allreduce"})
    CHECK(predicted(name + "_gpu") > predicted(name) * 1.01);
  CHECK(predicted("pingpong_host_to_gpu") ==
        about((predicted("pingpong") + predicted("pingpong_gpu")) / 2, 0.02));
}

TEST_CASE("a size that no table can hold is left out") {
  check_refused(rows_of("# OSU MPI Latency Test v7.0\n1e30 2.00\n"), {"out of range"});
}

TEST_CASE("any prefix that all lines share is removed") {
  for (const char* prefix :
       {"node7: ", "[pod/launcher-0/main] 2026-03-01T10:00:00.5Z ", "Mar 01 10:00:07 ", "> ", "mpi_1  | "})
    CHECK(rows_of(fmt::format("{0}# OSU MPI Latency Test v7.0\n{0}# Size Latency (us)\n{0}8 2.00\n", prefix),
                  "--nodes 2")
              .out == "mpi.pingpong,2,2,8,,,2e-06,\n");
}

std::string imb(const std::string& banner, const std::string& name, const std::string& rows) {
  return "#    Intel(R) MPI Benchmarks " + banner + "\n# Benchmarking " + name +
         "\n# #processes = 4\n#bytes #repetitions t_min[usec] t_max[usec] t_avg[usec]\n" + rows;
}

TEST_CASE("IMB's messages in place of a result are never read as times") {
  const auto output =
      rows_of(imb("2021.3, MPI-1 part", "Allgather",
                  "8 1000 1.0 3.0 2.0\n16 out-of-mem.; needed X= 1.001 GB; use flag\n"
                  "32 time-out.; Time limit (secs_per_sample * msg_sizes_list_len) is over\n"),
              "--nodes 2");
  CHECK(output.out == "mpi.allgather,2,4,8,,,2e-06,\n");
  CHECK(output.err == has("left out 2 rows: the benchmark could not run this size"));
}

TEST_CASE("IMB's banner says what its sizes and buffers mean") {
  const std::string row = "8 1000 1.0 3.0 2.0\n";
  CHECK(rows_of(imb("2018 Update 1, MPI-1 part", "Reduce_scatter", row), "--nodes 2").out ==
        "mpi.reduce_scatter,2,4,8,,,2e-06,\n");
  CHECK(rows_of(imb("2019 Update 6, MPI-1 part", "Reduce_scatter", row), "--nodes 2").out ==
        "mpi.reduce_scatter,2,4,32,,,2e-06,\n");
  CHECK(rows_of(imb("2021.7, MPI-1 part\n# IMB-MPI1-GPU Bcast", "Bcast", row), "--nodes 2").out ==
        "mpi.bcast_gpu,2,4,8,,,2e-06,\n");
  check_refused(rows_of(imb("2021.7, IMB-P2P part", "PingPong", row)), {"p2p part"});
}

TEST_CASE("IMB's P2P part is known by its columns, and by titles with a grid") {
  const std::string table =
      "# #processes = 4\n#bytes #repetitions t[usec] Mbytes/sec Msg/sec\n8 10 2.0 4.0 5\n";
  check_refused(rows_of("# Benchmarking PingPong\n" + table, "--nodes 2"), {"p2p part"});
  check_refused(rows_of("# Benchmarking Stencil2D (2 x 2)\n" + table, "--nodes 2"), {"stencil2d"});
}

TEST_CASE("other numbers after a table of IMB are not read as rows") {
  CHECK(rows_of(imb("2021.3, MPI-1 part", "Allgather",
                    "8 1000 1.0 3.0 2.0\nnode distances:\n10 12 12 12 32 32 32 32\n"),
                "--nodes 2")
            .out == "mpi.allgather,2,4,8,,,2e-06,\n");
}

TEST_CASE("IMB's tests on the first ranks of a job fill one node after another") {
  const std::string log =
      "# Benchmarking Barrier\n# #processes = 8\n# ( 8 additional processes waiting in MPI_Barrier)\n"
      "#repetitions t_min[usec] t_max[usec] t_avg[usec]\n1000 1.0 3.0 2.0\n";
  CHECK(rows_of(log, "--nodes 4").out == "mpi.barrier,2,8,,,,2e-06,\n");
  check_refused(rows_of(log), {"how many nodes"});
}

}  // namespace
}  // namespace forerun::test
