#include "support/convert.hpp"

namespace forerun::test {
namespace {

const std::string start = "# Collective test starting: all_reduce_perf\n# Using devices\n";
const std::string devices =
    "#  Rank  0 Pid 11 on north device 0 [0x07] GPU\n#  Rank  1 Pid 12 on south device 0 [0x07] GPU\n";
const std::string header = "# size count type redop root time algbw busbw #wrong time algbw busbw #wrong\n";
const std::string row = "1000 250 float sum -1 10.00 0.10 0.10 0 20.00 0.05 0.05 0\n";

TEST_CASE("nccl-tests' rows that are not taken are counted by their reason") {
  const auto output =
      rows_of(start + devices + header + "0 0 float sum -1 0.20 0.00 0.00 0 0.20 0.00 0.00 0\n" + row +
              "2000 500 float sum -1 10.00 0.20 0.20 7 20.00 0.10 0.10 0\n"
              "4000000000 1 float sum -1 1.2e+07 0.33 0.33 N/A 1.2e+07 0.33 0.33 N/A\n"
              "8000000000 2 float sum -1north: Test NCCL failure\n");
  CHECK(output.out == "nccl.allreduce,2,2,1000,,,1e-05,\nnccl.allreduce,2,2,4000000000,,,12,\n");
  CHECK(output.err == has("job.out:6: left out 1 row: a collective of no data"));
  CHECK(output.err == has("job.out:8: left out 1 row: the validation of the data failed"));
  CHECK(output.err == has("job.out:10: left out 1 row: the row is cut short"));
}

TEST_CASE("nccl-tests' further columns, and rccl-tests' in-place table, convert") {
  CHECK(rows_of(start + devices +
                "# size count type redop root time algbw busbw #wrong i_min i_max time algbw busbw #wrong "
                "i_min i_max timestamp\n"
                "1000 250 bfloat16 sum -1 10.00 0.10 0.10 0 9.00 11.00 20.00 0.05 0.05 0 19.00 21.00 "
                "2026-03-01 10:00:00\n")
            .out == "nccl.allreduce,2,2,1000,,,1e-05,\n");
  const auto output = rows_of(start + devices +
                              "#   in-place\n# size count type redop root time algbw busbw #wrong\n1000 250 "
                              "fp8_e4m3 sum -1 20.00 0.05 0.05 0\n");
  CHECK(output.out == "nccl.allreduce,2,2,1000,,,2e-05,\n");
  CHECK(output.err == has("in-place times are used"));
}

TEST_CASE("a row of nccl-tests is taken behind a label that the other lines lack") {
  const auto above = start + devices + header;
  for (const char* label : {"   [1,0]<stdout>:  ", "worker-0: "})
    CHECK(rows_of(std::string(above).append(label).append(row)).out == "nccl.allreduce,2,2,1000,,,1e-05,\n");
}

TEST_CASE("a list of devices that cannot be the job's is not taken for it") {
  const auto shortened =
      start + devices + "...\n#  Rank 15 Pid 19 on west device 7 [0x07] GPU\n" + header + row;
  check_refused(rows_of(shortened), {"only some of the GPUs", "--ranks"});
  CHECK(rows_of(shortened, "--nodes 4 --ranks 16").out == "nccl.allreduce,4,16,1000,,,1e-05,\n");
  // An allreduce's bus bandwidth is 1.75 times its algorithm's on eight GPUs, and equal to it on two.
  check_refused(
      rows_of(start + devices + "...\n" + header + "1000000 250000 float sum -1 10.00 100.00 175.00 0\n"),
      {"only some of the GPUs"});
  check_refused(rows_of(start + devices + "#  Rank  0 Pid 13 on west device 0 [0x07] GPU\n" + header + row),
                {"built without MPI"});
}

TEST_CASE("the JSON of nccl-tests and the reports of rccl-tests convert") {
  CHECK(
      rows_of(
          R"({"version":1,"args":["build/all_gather_perf","-J","a.json"],"nccl_version":22803,"config":{"devices":[)"
          R"({"rank":0,"group":0,"hostname":"a"},{"rank":1,"group":0,"hostname":"b"}]},"results":[{"size":1000,)"
          R"("redop":"none","root":"    -1","out_of_place":{"time":10.0,"nwrong":null},"in_place":{"time":20.0}}]})")
          .out == "nccl.allgather,2,2,1000,,,1e-05,\n");
  const auto csv = rows_of(
      "numCycle,collective,nodes,ranks,ranksPerNode,gpusPerRank,size,type,redop,inplace,time,algbw,busbw,#"
      "wrong\n"
      "0,\"ReduceScatter\",2,4,2,4,1000,\"float\",\"sum\",0,10.0,0.1,0.09,\"0\"\n"
      "0,\"ReduceScatter\",2,4,2,4,1000,\"float\",\"sum\",1,20.0,0.05,0.04,\"0\"\n");
  CHECK(csv.out == "nccl.reduce_scatter,2,16,1000,,,1e-05,\n");
  CHECK(csv.err == has("left out 1 row"));
  CHECK(rows_of(R"([
{"numCycle":0, "name":"Broadcast", "gpus":8, "size":8, "inPlace":0, "time":5.0, "busBw":0.0, "wrong":"N/A"},
{"numCycle":0, "name":"Broadcast", "gpus":8, "size":16, "inPlace":0, "time":6.0, "busBw":0.0, "wrong":"N/A"}
])")
            .out == "nccl.bcast,1,8,8,,,5e-06,\nnccl.bcast,1,8,16,,,6e-06,\n");
}

}  // namespace
}  // namespace forerun::test
