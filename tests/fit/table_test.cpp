#include <fmt/core.h>

#include "support/sandbox.hpp"

namespace forerun::test {
namespace {

const std::string header = "benchmark,nodes,ranks,bytes,stripe_count,stripe_size,time_s,spread\n";

// Returns the table that the file converts to, without the header.
Output convert(const std::string& text, const std::string& options = {}, const std::string& name = "in.txt") {
  const Sandbox sandbox;
  sandbox.write(name, text);
  auto output = sandbox.forerun(fmt::format("calibrate convert {} -o out.csv {}", name, options));
  if (output.status == 0) output.out = read_file(sandbox.path() / "out.csv").substr(header.size() - 1);
  return output;
}

TEST_CASE("OSU's logs convert, with rates as the time of one message") {
  const std::string log =
      "Job 7 starts\n# OSU MPI Latency Test v7.0\n# Size Latency (us)\n0 1.50\n8 2.00\n"
      "# OSU MPI Bandwidth Test v7.0\n# Size Bandwidth (MB/s)\n1000 500.00\n"
      "# OSU MPI Bi-Directional Bandwidth Test v7.0\n1000 500.00\n"
      "# OSU MPI Multiple Bandwidth / Message Rate Test v7.0\n# [ pairs: 4 ] [ window size: 64 ]\n1000 "
      "500.00 500000.00\n"
      "# OSU MPI All-to-All Personalized Exchange Latency Test v7.0\n4 30.00\n"
      "# OSU MPI Barrier Latency Test v7.0\n# Avg Latency(us)\n 5.00\n"
      "# OSU MPI_Put Latency Test v7.0\n8 9.00\nJob 7 ends\n";
  for (const auto& text : as_people_save(log)) {
    const auto output = convert(text, "--nodes 2 --ranks 16");
    CHECK(output.out ==
          "\nmpi.pingpong,2,2,0,,,1.5e-06,\nmpi.pingpong,2,2,8,,,2e-06,\nmpi.bandwidth,2,2,1000,,,2e-06,\n"
          "mpi.bibandwidth,2,2,1000,,,4e-06,\nmpi.bandwidth,2,8,1000,,,8e-06,\nmpi.alltoall,2,16,4,,,3e-05,"
          "\nmpi.barrier,2,16,,,,5e-06,\n");
    CHECK(output.err == has("mpi_put latency test v7.0 has no counterpart"));
  }
  check_refused(convert(log), {"in.txt:15", "how many ranks", "--ranks"});
  CHECK(convert(log, "", "osu_4nodes_8processes.dat").out == has("mpi.alltoall,4,8,4,"));
  CHECK(convert("== Nodes = 3\n== Processes = 6\n" + log).out == has("mpi.alltoall,3,6,4,"));
}

TEST_CASE("IMB's logs convert, and its ping-pong in a full job is within a node") {
  const std::string log =
      "# Benchmarking PingPong\n# #processes = 2\n# ( 6 additional processes waiting in MPI_Barrier)\n"
      "#bytes #repetitions t[usec] Mbytes/sec\n8 1000 0.25 32.0\n"
      "# Benchmarking Sendrecv\n# #processes = 8\n#bytes #repetitions t_min[usec] t_max[usec] t_avg[usec] "
      "Mbytes/sec\n8 1000 1.0 3.0 2.0 5.3\n"
      "# Benchmarking Allreduce\n# #processes = 8\n#bytes #repetitions t_min[usec] t_max[usec] "
      "t_avg[usec]\n0 1000 0.05 0.05 0.05\n"
      "8 1000 1.0 3.0 2.0\n16 out-of-mem.; needed X= 1.0 GB\n";
  const auto output = convert(log, "--nodes 2");
  CHECK(output.out ==
        "\nmpi.pingpong,1,2,8,,,2.5e-07,\nmpi.sendrecv,2,8,8,,,3e-06,\nmpi.allreduce,2,8,8,,,2e-06,\n");
  CHECK(output.err == has("could not run"));
  CHECK(convert(log, "--ranks-per-node 1").out == has("mpi.pingpong,2,2,8,"));
  check_refused(convert(log), {"how many nodes"});
  check_refused(convert("# Benchmarking PingPong\n"), {"holds no result"});
}

TEST_CASE("HPCC's b_eff converts") {
  CHECK(convert("CommWorldProcs=8\nMaxPingPongLatency_usec=9\nAvgPingPongLatency_usec=1."
                "5\nRandomlyOrderedRingBandwidth_GBytes=4\n",
                "", "nodes2ppn4.txt")
            .out == "\nmpi.pingpong,2,8,8,,,1.5e-06,\nmpi.random_ring,2,8,2000000,,,0.0005,\n");
}

TEST_CASE("a table reads the same however it is saved") {
  auto texts = as_people_save("benchmark,nodes,ranks,bytes,time_s,spread\nmpi.bcast,2,4,1024,0.5,0.1\n");
  texts.insert(
      texts.end(),
      {"Our cluster, "
       "December\n\nTime_s;Benchmark;Nodes;Ranks;Bytes;Spread;Who\n0,5;MPI.Bcast;2;4;1024;10%;me\n;;;;;;\n",
       "benchmark\tnodes\tranks\tbytes\ttime_s\tspread\n# a "
       "remark\n\"mpi.bcast\"\t2\t4.0\t1024\t5e-1\t0.1\n"});
  for (const auto& text : texts) CHECK(convert(text).out == "\nmpi.bcast,2,4,1024,,,0.5,0.1\n");
  for (const char* date : {"2026-03-14", "2026/3/14 09:00", "14.03.2026", "3/14/2026", "14/03/2026"})
    CHECK(convert(fmt::format("benchmark,time_s,date\nx,1,{}", date)).out == has(",2026-03-14\n"));
}

TEST_CASE("a table may have bars between its cells, and units in its header") {
  for (const char* text :
       {"result:\n| benchmark | bytes[B] | time_s[s] | spread |\n|---|---|:--|---|\n| x | 1024 | 0.5 | 0.1 "
        "|\n",
        "benchmark | Bytes (KiB) | Time (ms) | Spread [%]\n------+---+---\nx | 1 | 500 | 10\n",
        "benchmark;bytes;time_us;spread\nx;1024;500000;0,1\n",
        "benchmark,bytes,time [min],time_s,spread\nx,1024,7,0.5,0.1\n"})
    CHECK(convert(text).out == "\nx,,,1024,,,0.5,0.1\n");
  check_refused(convert("benchmark,time_s[ms]\nx,1"), {"in.txt:1:11", "cannot have the unit ms"});
  check_refused(convert("benchmark,time [ms],time [us]\nx,1,1"), {"time_s appears twice"});
  CHECK(convert("benchmark,time_s,bytes [s]\nx,1,1").err == has("bytes cannot have the unit s"));
}

TEST_CASE("a spreadsheet's row of totals is not a measurement") {
  const auto output = convert("benchmark,time_s\nx,1\nTotal,1");
  CHECK(output.out == convert("benchmark,time_s\nx,1").out);
  CHECK(output.err == has("in.txt:3:1: the row 'Total' summarises the other rows"));
}

TEST_CASE("converting a table keeps its startup times") {
  CHECK(convert("benchmark,time_s,startup_s\nx,1,0.25").out == ",startup_s\nx,,,,,,1,,0.25\n");
}

TEST_CASE("a faulty table is refused with the row and the cause") {
  check_refused(convert("benchmark,nodes,ranks\nmpi.bcast,1,2"), {"in.txt:1:1", "no column time_s"});
  check_refused(convert(header + "mpi.bcast,1,2,8,,,-1,"), {"in.txt:2:19", "time_s cannot be negative"});
  check_refused(convert(header + "mpi.bcast,1,2,8,,,,"), {"in.txt:2", "time_s is empty"});
  check_refused(convert(header + "mpi.bcast,1,2,8,,,3 us,"), {"in.txt:2:19", "not a number"});
  check_refused(convert(header + "mpi.bcast,4,2,8,,,1,"), {"nodes is more than ranks"});
  check_refused(convert(header + "mpi.bcast,1,2,8,,,0,5,0,1"), {"more cells than the header"});
  check_refused(convert("benchmark;bytes;time_s\nx;1.000;1"), {"separator between thousands"});
  check_refused(convert("benchmark,time_s,date\nx,1,01/02/2026"), {"day or the month first"});
  check_refused(convert(header), {"no rows"});
  check_refused(convert("hello"), {"neither a measurement table nor a log"});
}

}  // namespace
}  // namespace forerun::test
