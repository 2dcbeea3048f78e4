// What an answer claims about its own certainty.
#include "core/text.hpp"
#include "support/gpus.hpp"
#include "support/study.hpp"

namespace forerun::test {
namespace {

TEST_CASE("an interval covers the error of every part, or is not given") {
  const auto step = [](const std::string& kernel) {
    return on_gpus(16, "kernel: { " + kernel + " }, nccl_allreduce: { bytes: 1 GB }");
  };
  const auto roofline = predict("extends: h100-cluster", step("flops: 100 TFLOP, precision: bf16"),
                                with("node.gpu.inherits=none"));
  CHECK(roofline.text("/interval_s") == "null");
  CHECK(roofline.text("/calibrated") == "false");
  CHECK(roofline.text("/interval_leaves_out") == R"(["gpu"])");
  CHECK(predict("extends: h100-cluster", step("flops: 100 TFLOP, precision: bf16")).text("/calibrated") ==
        "true");
  // A stated duration is an input.
  CHECK(predict("extends: h100-cluster", step("time: 100 ms")).text("/calibrated") == "true");
  // NCCL's error says nothing of MPI's.
  CHECK(predict("extends: h100-cluster", on_gpus(16, "allreduce: { bytes: 1 GB }")).text("/interval_s") ==
        "null");
}

TEST_CASE("a run is marked as outside the calibration for every model, and in both directions") {
  const auto outside = [](const std::string& platform, const std::string& workload,
                          const std::string& options = "") {
    return predict("extends: " + platform, workload, options).text("/outside_calibration");
  };
  const auto allreduce = [](int ranks, const std::string& bytes) {
    return on_gpus(ranks, "nccl_allreduce: { bytes: " + bytes + " }");
  };
  CHECK(outside("h100-cluster", allreduce(8, "1 GB")) == "[]");
  CHECK(outside("h100-cluster", on_gpus(2, "nccl_sendrecv: { to: 1 - rank, from: 1 - rank, bytes: 8 }")) ==
        has("NCCL (messages) was measured with sizes no less than 32 MiB"));
  CHECK(outside("polaris", allreduce(8, "30 GB")) ==
        has("NCCL (allreduce) was measured with sizes up to 1 GiB"));
  CHECK(outside("polaris", allreduce(4, "1 MB")) == has("on no less than 2 nodes"));
  CHECK(outside("h100-cluster", on_gpus(8, "nccl_bcast: { bytes: 1 GB }")) ==
        has("no measurement of NCCL (bcast)"));
  CHECK(outside("h100-cluster", allreduce(8, "1 GB"), with("node.gpu.part=a100")) ==
        has("before the change of node.gpu.part"));
  CHECK(outside("archer2", steps(1, "write: { file: f, bytes: 1 GB }")) == has("no measurement of file I/O"));
  const auto bed = (source_folder() / "results/measured/file-bed/two-fitted.yaml").string();
  CHECK(outside(bed, steps(1, "write: { file: f, bytes: 1 MiB }")) == "[]");
  CHECK(outside(bed, steps(1, "write: { file: f, bytes: 1 GB }")) ==
        has("file I/O (writes) was measured with sizes up to 4 MiB"));
}

TEST_CASE("the answer prints only the assumptions that matter, the most important first") {
  const Sandbox box;
  const auto brief = box.forerun("run gpu-cluster stencil").out;
  const auto verbose = box.forerun("run gpu-cluster stencil --verbose").out;
  CHECK(verbose.find("Values for") < verbose.find("MPI follows"));
  CHECK(brief.find("Values for") != std::string::npos);
  CHECK(brief != has("MPI follows"));
  CHECK(verbose == has("MPI follows"));
  CHECK(box.forerun("run gpu-cluster stencil --json --report r.html").text("/notes") == has("MPI follows"));
  CHECK(read_file(box.path() / "r.html") == has("MPI follows"));
}

TEST_CASE("a trace's recorded time stands beside the prediction") {
  const Sandbox box;
  const auto trace = (source_folder() / "workloads/traces/lammps.trace").string();
  CHECK(box.forerun("run gpu-cluster --json " + trace).number("/recorded_time_s") ==
        box.forerun("trace show --json " + trace).number("/recorded_time_s"));
  CHECK(box.forerun("run gpu-cluster " + trace).out == has("\n  Recorded time "));
  CHECK(box.forerun("run gpu-cluster stencil --json").out != has("recorded_time_s"));
}

const std::string two_processors = R"(
set: { platform.nodes: 8 }
offers:
  fast: { set: { platform.node.cpu.speed: 80 GFLOP/s }, cost: 120 }
  slow: { set: { platform.node.cpu.speed: 40 GFLOP/s }, cost: 100 }
score: speedup / cost
)";

TEST_CASE("no winner is named on processors that a recording cannot tell apart") {
  const StudyBox box;
  const auto study =
      two_processors + "workload: " + (source_folder() / "workloads/traces/lammps.trace").string();
  const auto blind = box.sweep(study);
  CHECK(blind.text("/verdict/best") == "null");
  CHECK(blind.text("/verdict/headline") == has("No verdict"));
  CHECK(blind.text("/verdict/reasons/0") == has("without workload.recorded_on"));
  CHECK(box.sweep(study, "--json --set workload.recorded_on.cpu.speed=40GFLOP/s").number("/verdict/best") ==
        0);
  // Designs with the same processor have a winner.
  CHECK(box.sweep(study, "--json --set platform.node.cpu.speed=40GFLOP/s").number("/verdict/best") == 1);
}

TEST_CASE("no winner is named on processors that a stated duration cannot tell apart") {
  const StudyBox box;
  box.write("w.yaml", steps(1, "compute: { time: 1 s }"));
  CHECK(box.sweep(two_processors + "workload: w.yaml").text("/verdict/headline") == has("No verdict"));
}

TEST_CASE("no advice is given on a limit that the GPUs' own work hides") {
  const auto output =
      predict("extends: juwels-booster\nstorage: { client: { cache: 0 B, rate: unlimited } }", R"(
ranks: 4
ranks_per_gpu: 1
training: { samples: 3200, batch: 8, workers: 4, load: [read: { file: d, bytes: 100 kB }],
            step: [kernel: { time: 20 ms }, { when: step % 37 == 36, write: { file: c, bytes: 2 GB } }] }
)");
  CHECK(output.text("/limits/1/try") == has("latency"));
  CHECK(output.text("/try") == "null");
}

TEST_CASE("no winner is named by a learned model that failed its self-check") {
  const StudyBox box;
  const auto sweep_with = [&](const std::string& check) {
    box.write("model.yaml",
              steps(2, "sendrecv: { to: 1 - rank, from: 1 - rank, bytes: 1 GB }", "self_check: " + check));
    return box.sweep("workload: model.yaml\nsweep: { platform.network.link.bandwidth: [1 GB/s, 2 GB/s] }");
  };
  CHECK(sweep_with("passed").number("/verdict/best") == 1);
  const auto failed = sweep_with("it was 40% off in bytes at 64 ranks");
  CHECK(failed.text("/verdict/best") == "null");
  CHECK(failed.text("/verdict/reasons/0") == has("failed its self-check: it was 40% off"));

  // One design is twice as fast as the other.
  CHECK(sweep_with("it may be off\nscaling_error: 0.2").number("/verdict/best") == 1);
  CHECK(sweep_with("it may be off\nscaling_error: 0.5").text("/verdict/best") == "null");
}

TEST_CASE("every file that a simulation reads is in its key") {
  const StudyBox box;
  REQUIRE(box.shell("mkdir -p own/bin own/share/forerun && cp \"$(command -v forerun)\" own/bin/ && cp -rL " +
                    shell_quoted((source_folder() / "platforms").string()) + " own/share/forerun/")
              .status == 0);
  box.write("w.yaml", steps(1, "kernel: { time: 1 s }", "recorded_on: { gpu: { part: a100 } }"));
  box.write("s.yaml", "platform: gpu-cluster\nworkload: w.yaml\nsensitivity: []\n");
  const auto sweep_after = [&](const std::string& edit) {
    return box
        .shell("sed -i '" + edit +
               "' own/share/forerun/platforms/gpus/a100.yaml && own/bin/forerun sweep s.yaml -o out")
        .err;
  };
  CHECK(sweep_after("") == has("Ran 1 simulation"));
  CHECK(sweep_after("s/^# NVIDIA/# The/") == has("Ran 0 simulations"));
  CHECK(sweep_after("s/speed: 9.7/speed: 5/") == has("Ran 1 simulation"));
}

TEST_CASE("a fit that misses its own rows fails, names the likely cause and writes nothing") {
  const Sandbox box;
  box.write("p.yaml", plain_platform(1, "topology: star",
                                     "storage: { servers: 1, target: { read: 1 GB/s, write: 1 GB/s }, "
                                     "client: { cache: 0 B } }"));
  box.write(
      "m.csv",
      "benchmark,nodes,ranks,bytes,time_s\nposix.read_random,1,1,4096,1.9e-4\nposix.read_random,1,1,16384,2."
      "5e-4\n"
      "posix.read_random,1,1,65536,4.2e-4\nposix.read_random,1,1,1048576,3e-3\nposix.read,1,1,4194304,5e-3\n"
      "posix.read_cached,1,1,256,2.1e-6\nposix.read_cached,1,1,1048576,6.1e-5\n");
  const auto output = box.forerun("calibrate fit p.yaml m.csv -o fitted.yaml");
  CHECK(output.status == 1);
  CHECK(output.err == has("posix.read_cached"));
  CHECK(output.err == has("the platform turns storage.client.cache off"));
  CHECK(!exists(box.path() / "fitted.yaml"));
  CHECK(box.forerun("calibrate fit p.yaml m.csv -o fitted.yaml --set platform.storage.client.cache=1GiB")
            .status == 0);
  CHECK(box.forerun("check fitted.yaml").status == 0);
}

}  // namespace
}  // namespace forerun::test
