#include <nlohmann/json.hpp>

#include "support/gpus.hpp"

namespace forerun::test {
namespace {

// Writes rows with the times that a machine with known parameters gives.
void write_table(const Sandbox& box, const std::vector<std::string>& rows, const std::string& truth) {
  std::string blank = "benchmark,nodes,ranks,bytes,time_s\n";
  std::string table = blank;
  for (const auto& row : rows) blank += row + ",1\n";
  box.write("t.csv", blank);
  const auto predicted =
      nlohmann::json::parse(box.forerun("validate dgx-h100-pod t.csv --json" + truth).out).at("rows");
  for (std::size_t at = 0; at < rows.size(); ++at)
    table += fmt::format("{},{}\n", rows[at], predicted.at(at).at("predicted_s").get<double>());
  box.write("t.csv", table);
}

double fitted(const Sandbox& box, const std::string& steps_of_one) {
  box.write("w.yaml", steps_of_one);
  return box.forerun("run fitted.yaml w.yaml --json").time();
}

TEST_CASE("a fit finds a GPU's efficiencies and latencies, and leaves recorded kernels as they were") {
  const Sandbox box;
  std::vector<std::string> rows{"cuda.launch,1,1,", "cuda.launch_queued,1,1,", "cuda.allocate,1,1,4194304"};
  for (const auto* name :
       {"copy_to_gpu", "copy_to_host_pageable", "copy_peer", "memory", "copy_within", "overlap"}) {
    for (const auto* bytes : {"1024", "1048576", "1073741824"})
      rows.push_back(fmt::format("cuda.{},1,1,{}", name, bytes));
  }
  rows.insert(rows.end(),
              {"cuda.arithmetic_fp16,1,1,1000000000000", "cuda.arithmetic_fp16,1,1,4000000000000"});
  const auto truth = with(
      "node.gpu.efficiency.memory=0.85 node.gpu.efficiency.fp16=0.6 node.host_link.efficiency=0.8 "
      "node.host_link.pageable=14GB/s "
      "node.gpu_link.efficiency=0.7 node.gpu.launch_latency=7us node.gpu.launch_overhead=1.5us "
      "node.gpu.allocation_time=150us");
  write_table(box, rows, truth);
  const auto output = box.forerun("calibrate fit dgx-h100-pod t.csv -o fitted.yaml");
  REQUIRE_MESSAGE(output.status == 0, output.err);
  for (const auto* step :
       {"kernel: { bytes: 50 MB }", "kernel: { flops: 1e11, precision: fp16 }",
        "copy: { bytes: 9 MB, to: host }", "copy: { bytes: 9 MB, to: gpu, memory: pageable }",
        "copy: { bytes: 90 MB, to: peer, gpu: 3 }", "gpu_alloc: { name: a, bytes: 1 GB }",
        "{ repeat: 99, kernel: { time: 0, stream: 0 } }"})
    CHECK_MESSAGE(fitted(box, on_gpus(1, step)) ==
                      about(predict("extends: dgx-h100-pod", on_gpus(1, step), truth).time(), 0.03),
                  std::string(step));
  CHECK(
      fitted(
          box,
          R"({"traceEvents": [{"ph": "X", "cat": "kernel", "ts": 0, "dur": 900}], "deviceProperties": [{"id": 0, "name": "NVIDIA H100 80GB HBM3"}]})") ==
      about(900e-6));
}

TEST_CASE("a fit of NCCL on two nodes carries over to eight, and notes that it knows nothing of MPI") {
  const Sandbox box;
  std::vector<std::string> rows;
  for (const auto* name : {"allreduce", "allgather", "alltoall"}) {
    for (const auto* bytes : {"1024", "16384", "268435456", "1073741824"})
      rows.push_back(fmt::format("nccl.{},2,16,{}", name, bytes));
  }
  const auto truth = with("nccl.link_efficiency=0.6 nccl.messages.link_efficiency=0.4 nccl.ll.ring_hop=20us");
  write_table(box, rows, truth);
  const auto output = box.forerun("calibrate fit dgx-h100-pod t.csv -o fitted.yaml");
  REQUIRE_MESSAGE(output.status == 0, output.err);
  for (const auto* step : {"nccl_allgather: { bytes: 1 GB }", "nccl_alltoall: { bytes: 1 GB }"})
    CHECK(fitted(box, on_gpus(64, step)) ==
          about(predict("extends: dgx-h100-pod", on_gpus(64, step), truth).time(), 0.05));
  box.write("mpi.yaml", on_gpus(16, "allreduce: { bytes: 1 MB }"));
  CHECK(box.forerun("run fitted.yaml mpi.yaml --json").text("/outside_calibration") ==
        has("no measurement of MPI"));
}

TEST_CASE("a platform that was fitted to NCCL alone says that MPI lies outside its calibration") {
  const auto outside = [](std::string_view step) {
    return predict("extends: polaris", on_gpus(16, step)).text("/outside_calibration");
  };
  CHECK(outside("allreduce: { bytes: 1 MB }") == has("no measurement of MPI"));
  CHECK(outside("nccl_allreduce: { bytes: 1 MB }") == "[]");
}

}  // namespace
}  // namespace forerun::test
