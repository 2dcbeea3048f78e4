// Tests the models by call site, which `trace scale` learns from programs that follow no exact rule.
#include <fmt/core.h>

#include "record/recorded.hpp"
#include "workload/scale_support.hpp"

namespace forerun::test {
namespace {

// No rule gives the peers of this step.
const std::string irregular = "exchange: { degree: 6, bytes: 5000, spread: 0.3, far: ranks / 2 }";

// Learns from 16, 32 and 64 ranks, and returns the model's errors on `ranks`.
std::map<std::string, double> errors_at(const Sandbox& box, const std::string& workload, int ranks) {
  const auto scaled = learned(box, traced(box, workload, {16, 32, 64}));
  CHECK(scaled.text("/method") == "sites");
  for (const std::string metric : {"messages", "bytes_sent", "time_s"})
    CHECK_MESSAGE(scaled.number("/training_errors/" + metric) < 0.03, metric);
  return differences(box.forerun(fmt::format("trace compare w.yaml m.yaml --ranks {} --json", ranks)));
}

void check_within(const std::map<std::string, double>& errors, double limit,
                  std::initializer_list<const char*> metrics) {
  for (const std::string metric : metrics) CHECK_MESSAGE(std::abs(errors.at(metric)) < limit, metric);
}

TEST_CASE("a partitioned mesh keeps its neighbours, and its halo follows the surface of a part") {
  const Sandbox box;
  const auto errors =
      errors_at(box,
                steps(1,
                      "{ repeat: 10, steps: [compute: { time: 1 s / ranks }, peers: { layout: mesh, "
                      "degree: 7, bytes: 1 MB / ranks^(2/3), spread: 0.5 }, allreduce: { bytes: 8 }] }"),
                512);
  check_within(errors, 0.05, {"messages", "bytes_sent", "collectives", "matrix", "time_s"});
}

TEST_CASE("a loop over all ranks in a shuffled order grows with the square of the ranks") {
  const Sandbox box;
  const auto errors = errors_at(
      box,
      steps(1, irregular + ", { repeat: ranks - 1, as: i, steps: [sendrecv: { tag: 5, "
                           "to: 'xor(rank, 1 + i * 11 % (ranks - 1))', "
                           "from: 'xor(rank, 1 + i * 11 % (ranks - 1))', bytes: 64 MiB / ranks^2 }] }"),
      256);
  check_within(errors, 0.05, {"messages", "bytes_sent"});
  CHECK(read_file(box.path() / "m.yaml") == has("layout: all"));
}

TEST_CASE("one-sided calls, collective writes and flat reads stay what they are") {
  const Sandbox box;
  const auto errors = errors_at(
      box,
      steps(1, irregular + ", win_lock_all, { repeat: 20, steps: [get: { target: (rank + 1) % ranks, bytes: "
                           "80 kB }, win_flush_all] }, win_unlock_all, read: { file: mesh, bytes: 64 MiB / "
                           "ranks }, write: { file: field, shared: true, via: collective, bytes: 1 MiB, "
                           "call_size: 64 KiB, stride: ranks * 64 KiB }"),
      256);
  check_within(errors, 0.05, {"messages", "bytes_sent", "data_bytes_read", "data_bytes_written"});
  check_refused(box.forerun("run csd3 m.yaml"), {"reads and writes 128 MiB", "the platform has no storage"});
  CHECK(box.forerun("run csd3 lammps-reaxff").err == has("the model's file calls take no time"));
  for (const char* kept : {"via: get", "via: collective"})
    CHECK(read_file(box.path() / "m.yaml") == has(kept));
}

TEST_CASE("matrix products and NCCL's collectives stay what they are") {
  const Sandbox box;
  const auto errors = errors_at(
      box,
      steps(1,
            irregular + ", { repeat: 4, steps: [gemm: { m: 65536 / ranks, n: 4096, k: 4096, precision: fp16 "
                        "}, nccl_allreduce: { bytes: 1 MiB }, gpu_sync] }",
            "ranks_per_gpu: 1"),
      128);
  check_within(errors, 0.05, {"kernels", "kernel_flops", "nccl_calls", "nccl_bytes"});
  CHECK(read_file(box.path() / "m.yaml") == has("gemm:"));
}

TEST_CASE("one value of a parameter is the amount of data, and a varied one can count the steps") {
  const Sandbox box;
  box.write("w.yaml", steps(1,
                            "compute: { time: 1 us * cells / ranks, name: start }, { repeat: n, steps: "
                            "[compute: { time: 1 us * cells / ranks, name: step }, peers: { layout: mesh, "
                            "bytes: 80 * (cells / ranks)^(2/3), spread: 0.5 }] }",
                            "params: { cells: 1e6, n: 10 }"));
  for (const auto& [ranks, n] : {std::pair(16, 10), {32, 10}, {64, 10}, {16, 20}})
    box.forerun(
        fmt::format("trace export w.yaml --ranks {0} --set workload.params.n={1} -o {0}-{1}", ranks, n));
  learned(box, "16-10 32-10 64-10 16-20", "--param cells=1e6 --param n=10,10,10,20");
  check_within(differences(box.forerun("trace compare w.yaml m.yaml --ranks 512 --json --set "
                                       "workload.params.cells=2e7 --set workload.params.n=50")),
               0.05, {"messages", "bytes_sent", "compute_s"});
}

TEST_CASE("the amount of data also scales a regular program, and one with a loop over all ranks") {
  const Sandbox box;
  const auto traces = traced(
      box,
      steps(1, "compute: { time: 1 us * cells / ranks }, peers: { layout: all, bytes: 8 * cells / ranks^2 }",
            "params: { cells: 1e6 }"),
      {8, 16, 32});
  CHECK(learned(box, traces, "--json --param cells=1e6").text("/cautions/0") ==
        has("cells is taken to be the amount of data"));
  check_within(differences(box.forerun(
                   "trace compare w.yaml m.yaml --ranks 128 --json --set workload.params.cells=8e6")),
               0.1, {"messages", "bytes_sent", "compute_s"});
  check_refused(box.forerun("trace scale -o x.yaml --param a=1 --param b=2 " + traces),
                {"only one can be the amount of data"});
  check_refused(box.forerun("trace scale -o x.yaml --param n=1000,2050,3900 " + traces),
                {"changes in step with ranks"});
}

TEST_CASE("a few stray messages do not turn a mesh into a loop over all ranks") {
  const Sandbox box;
  const auto scaled = learned(box, traced(box,
                                          steps(1,
                                                "{ repeat: 200, steps: [peers: { layout: mesh, bytes: 10 kB, "
                                                "spread: 0.5 }] }, peers: { layout: all, bytes: 8 }"),
                                          {16, 32, 64}));
  CHECK(scaled.text("/fallbacks/0/to") == "mesh");
}

TEST_CASE("a program that changes its behaviour fails the self-check, which names the sizes to record next") {
  const Sandbox box;
  const auto traces = traced(
      box,
      steps(1, "compute: { time: 1 ms }, { repeat: 'if(ranks < 64, 2, 6)', steps: [" + irregular + "] }"),
      {16, 32, 64});
  const auto scaled = learned(box, traces);
  CHECK(scaled.text("/self_check/passed") == "false");
  CHECK(scaled.text("/self_check/record_next") == "[128,256]");
  const auto spread_at = [&](int ranks) {
    const auto output = box.forerun(fmt::format("run gpu-cluster m.yaml --ranks {} --json", ranks));
    CHECK(output.text("/notes") == has("failed its self-check"));
    return output.number("/compute_bounds_s/1") / output.time();
  };
  CHECK(spread_at(256) > 1.5);
  CHECK(spread_at(1024) == about(std::pow(spread_at(256), 2), 0.01));
}

TEST_CASE("trace learn records each size after its preparation, and loses nothing if a run fails") {
  const RecordBox box;
  const std::string learn = "forerun trace learn --ranks 2,3,4 --prepare 'touch ready-{ranks}' ";
  const std::string program =
      "-o m.yaml -- mpirun.openmpi -n {ranks} /usr/bin/python3 -c 'from mpi4py import MPI; "
      "MPI.COMM_WORLD.allreduce(1)'";
  const auto output = box.run(learn + program);
  REQUIRE_MESSAGE(output.status == 0, output.err);
  CHECK(output.out == has("learned from 2, 3 and 4 ranks"));
  CHECK(output.err == has("Recording on 3 ranks (2 of 3)"));
  CHECK(std::filesystem::exists(box.path() / "ready-4"));
  CHECK(box.forerun("trace show m.traces/3 --json").number("/ranks") == 3);

  check_refused(box.run(learn + "-o n.yaml -- sh -c 'echo no mesh for {ranks}; exit 3'"),
                {"the run on 2 ranks failed", "n.traces/logs/2.txt"});
  CHECK(read_file(box.path() / "n.traces/logs/2.txt") == has("no mesh for 2"));
  CHECK(!std::filesystem::exists(box.path() / "n.yaml"));

  CHECK(box.run(learn + "--force -o m.yaml -- sh -c 'exit {ranks}'").status == 2);
  CHECK(box.forerun("trace show m.traces/2 --json").number("/ranks") == 2);
  const auto resumed = box.run("rm -r m.yaml m.traces/4; " + learn + program);
  CHECK(resumed.err == has("Using the earlier recording on 3 ranks"));
  CHECK(resumed.err == has("Recording on 4 ranks"));
  check_refused(box.run(learn + "-o p.yaml -- echo {ranks}"), {"was recorded with 1 rank"});
  check_refused(box.run(learn + "-o o.yaml -- true"), {"has no {ranks}"});
  check_refused(box.run("forerun trace learn --ranks 2,4 -o o.yaml -- echo {ranks}"), {"at least three"});
}

}  // namespace
}  // namespace forerun::test
