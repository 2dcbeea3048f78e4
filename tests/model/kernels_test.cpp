#include <cmath>

#include "core/io/files.hpp"
#include "core/kernel_shape.hpp"
#include "support/gpus.hpp"

namespace forerun::test {
namespace {

// Ten SMs of 0.1 TFLOP/s, on which only arithmetic takes time.
const std::string ten_sms = R"(nodes: 1
node:
  cpu: { cores: 1, speed: 1 GFLOP/s }
  gpus: 1
  gpu:
    speed: 1 TFLOP/s
    precisions: { fp16: 1 }
    efficiency: { fp16: 1, attention: 1, memory: 1 }
    memory: { size: 1 GiB, bandwidth: 1e9 GB/s }
    sms: 10
    clock: 1000 GHz
    l2: { size: 1 GB, bandwidth: 1e9 GB/s }
    boost: 2
    ramp: 0 s
    launch_latency: 0 s
    gemm: { split: 1 s }
    attention: { ramp: 0 s, tile: 0 s, softmax: 1e9 }
)";

double gemm(const std::string& shape, const std::string& options = "") {
  return microseconds(ten_sms, on_gpus(1, "gemm: { precision: bf16, " + shape + " }"), options);
}

double attention(const std::string& shape) {
  return microseconds(ten_sms, on_gpus(1, "attention: { precision: bf16, head_dim: 64, " + shape + " }"));
}

TEST_CASE("a shape gives the flops and bytes that its result needs") {
  const KernelShape product{KernelShape::Kind::gemm, false, 2, 3, 5, 7};
  CHECK(product.flops() == Flops(2 * 2 * 3 * 5 * 7));
  CHECK(product.bytes(Precision::fp32) == Bytes(2 * 4 * (21 + 35 + 15)));
  CHECK(product.bytes(Precision::fp8) == Bytes(2 * (21 + 35 + 2 * 15)));
  // Four causal queries see 1 + 2 + 3 + 4 keys.
  CHECK(KernelShape{KernelShape::Kind::attention, true, 1, 4, 4, 8, 6, 2}.flops() == Flops(4 * 10 * 8 * 6));
  CHECK(KernelShape{KernelShape::Kind::attention_backward, false, 1, 4, 4, 8, 6, 2}.flops() ==
        Flops(10 * 16 * 8 * 6));
}

TEST_CASE("a product runs in whole tiles and whole waves") {
  const double tile = 2.0 * 16 * 64 * 6400 / 1e5;
  CHECK(gemm("m: 16, n: 640, k: 6400") == about(tile));
  CHECK(gemm("m: 1, n: 64, k: 6400") == about(tile));
  CHECK(gemm("m: 16, n: 641, k: 6400") == about(2 * tile));
  CHECK(gemm("m: 16, n: 64, k: 6400, batch: 30") == about(3 * tile));
  CHECK(gemm("m: 641, n: 16, k: 6400") == about(2 * tile));
  // Split along k, one tile occupies eight SMs.
  CHECK(gemm("m: 16, n: 64, k: 8192", with("node.gpu.gemm.split=5us")) ==
        about(5 + 2.0 * 16 * 64 * 1024 / 1e5, 0.002));
}

TEST_CASE("a product reads its inputs again where the L2 cache cannot hold one") {
  const std::string shape = "m: 2048, n: 2048, k: 2048";
  const auto slow_memory = with("node.gpu.memory.bandwidth=10MB/s/0.88");
  const double once = 3 * 2 * 2048 * 2048 / 10.0;
  CHECK(gemm(shape, slow_memory) == about(once));
  // Without a cache, a wave of ten tiles of 128 x 256 reads its own rows and columns.
  const double inputs = 2 * 2.0 * 2048 * 2048 * 2048 / std::sqrt(10 * 128 * 256);
  CHECK(gemm(shape, slow_memory + with("node.gpu.l2.size=1B")) == about(once / 3 + inputs / 10));
}

TEST_CASE("only a short burst runs at the boost clock, and never above the peak rate") {
  const std::string burst = " --set workload.gpu_load=burst";
  const auto throttled = with("node.gpu.efficiency.fp16=0.5");
  const std::string small = "m: 16, n: 640, k: 6400";
  const std::string large = "m: 1280, n: 1280, k: 6400";
  CHECK(gemm(small, throttled + burst) == about(gemm(small, throttled) / 2, 0.001));
  CHECK(gemm(large, throttled + burst) == about(gemm(large, throttled) - 500));
  CHECK(gemm(small, burst) == about(gemm(small)));
}

TEST_CASE("attention visits the blocks that its mask leaves") {
  const double block = 4.0 * 128 * 128 * 64 / 1e5;
  // 80 tiles visit 8 blocks each, or 4.5 on average under the mask, and the last SM ends late.
  CHECK(attention("seq: 1024, heads: 10") == about((8 * 8 + 0.75 * 8) * block));
  CHECK(attention("seq: 1024, heads: 10, causal: true") == about((8 * 4.5 + 0.75 * 8) * block));
  CHECK(attention("seq: 1024, heads: 10, backward: true") == about(2.9 * attention("seq: 1024, heads: 10")));
  // In decoding, the heads that share keys share a tile.
  CHECK(attention("seq: 1, kv_seq: 1280, heads: 80, kv_heads: 10") ==
        about(attention("seq: 1, kv_seq: 1280, heads: 10")));
}

TEST_CASE("an impossible shape is named with its place") {
  const auto run = [](const std::string& step) { return predict(ten_sms, on_gpus(1, step)); };
  check_refused(run("gemm: { m: 0, n: 1, k: 1, precision: fp8 }"), {"w.yaml:", "gemm.m must be at least 1"});
  check_refused(run("gemm: { m: 1.5, n: 1, k: 1, precision: fp8 }"), {"w.yaml:", "whole number"});
  check_refused(run("attention: { seq: 8, heads: 12, kv_heads: 8, head_dim: 64, precision: bf16 }"),
                {"w.yaml:", "8, which does not divide the 12 heads"});
}

double on_part(const std::string& step, const std::string& settings) {
  return predict("extends: dgx-h100-pod", on_gpus(1, step), with(settings)).time();
}

TEST_CASE("no part runs a product at its peak, or below a third of it") {
  const std::string product = "gemm: { m: 8192, n: 8192, k: 8192, precision: ";
  for (const auto& part : shipped_names("platforms/gpus")) {
    for (const std::string precision : {"fp64", "fp32", "bf16", "fp4"}) {
      const auto step = product + precision + " }";
      const double share =
          on_part(step,
                  "node.gpu.inherits=none node.gpu.efficiency.fp16=1 node.gpu.efficiency.fp8=1 "
                  "node.gpu.efficiency.fp64_tensor=1 node.gpu.part=" +
                      part) /
          on_part(step, "node.gpu.part=" + part);
      CHECK_MESSAGE((share > 0.3 && share < 0.95), part, " ", precision, " ", share);
    }
  }
}

TEST_CASE("an FP64 product uses the tensor cores, and a plain kernel does not") {
  const auto ideal = [](const std::string& step) { return on_part(step, "node.gpu.inherits=none"); };
  CHECK(ideal("gemm: { m: 1e5, n: 1e5, k: 3345, precision: fp64 }") == about(1));
  CHECK(ideal("kernel: { flops: 33.5e12, precision: fp64 }") == about(1));
}

const std::string datasheet = R"(nodes: 1
node:
  cpu: { cores: 1, speed: 1 GFLOP/s }
  gpus: 1
  gpu:
    speed: 33.5 TFLOP/s
    precisions: { fp16: 989.4 TFLOP/s }
    memory: { size: 80 GiB, bandwidth: 3.35 TB/s }
    launch_latency: 7 us
)";

TEST_CASE("a GPU from a datasheet inherits the costs of the nearest measured GPU, and a wider interval") {
  for (const auto* step : {"gemm: { m: 4096, n: 4096, k: 4096, precision: bf16 }", "kernel: { bytes: 1 GB }",
                           "kernel: { flops: 1e12, precision: bf16 }"}) {
    const auto inherited = predict(datasheet, on_gpus(1, step));
    const auto measured = predict("extends: dgx-h100-pod", on_gpus(1, step));
    CHECK(inherited.time() == about(measured.time()));
    CHECK(inherited.number("/interval_s/1") > measured.number("/interval_s/1"));
    CHECK(measured.number("/interval_s/1") > 1.1 * measured.time());
    CHECK(inherited.text("/notes") == has("mainly from the measured h100"));
  }
  check_refused(predict(datasheet, on_gpus(1, "kernel: { bytes: 1 }"), with("node.gpu.inherits=h200")),
                {"no measured GPU h200", "b200"});
}

TEST_CASE("advice names a rate that is given in FLOP/s, and attention's own fixed cost") {
  const auto advice = [](const std::string& step) {
    return predict(datasheet, on_gpus(1, step)).text("/try");
  };
  CHECK(advice("gemm: { m: 8192, n: 8192, k: 8192, precision: bf16 }") ==
        has("gpu.precisions.fp16=1.98PFLOP/s"));
  CHECK(advice("attention: { seq: 1, heads: 1, head_dim: 64, precision: bf16 }") ==
        has("gpu.attention.ramp="));
}

TEST_CASE(
    "another part discards the earlier GPU's costs, the same part keeps them, and null clears the part") {
  const std::string derated = "extends: dgx-h100-pod\nnode: { gpu: { efficiency: { fp16: 0.1 } } }";
  const std::string product = "kernel: { flops: 1e14, precision: bf16 }";
  const auto time = [&](const std::string& options) {
    return predict(derated, on_gpus(1, product), options).time();
  };
  CHECK(time(with("node.gpu.part=h100")) == about(time("")));
  CHECK(time(with("node.gpu.part=h200")) == about(on_part(product, "node.gpu.part=h200")));
  CHECK(time(with("node.gpu.part=null node.gpu.speed=1e14FLOP/s node.gpu.memory.bandwidth=1TB/s")) ==
        about(1 / 0.88));
}

TEST_CASE("a stream's kernel that becomes ready during a blocking launch runs first") {
  // The stream's kernel follows a copy of 20 us, and ends before the other kernel's launch does.
  const auto work = on_gpus(1,
                            "copy: { bytes: 200 kB, to: gpu, stream: a }, kernel: { time: 3 us, stream: a }, "
                            "compute: { time: 15 us }, kernel: { time: 1 us }");
  CHECK(microseconds(gpu_platform(), work,
                     with("node.gpu.launch_latency=10us node.gpu.launch_overhead=0s")) == about(15 + 10 + 1));
}

TEST_CASE("a table's row with a shape takes as long as one of many simulated calls") {
  const Sandbox box;
  box.write("t.csv",
            "benchmark,precision,m,n,k,batch,seq,heads,kv_heads,head_dim,time_s\n"
            "cuda.gemm,FP8,300,5000,700,,,,,,1\ncuda.attention,bf16,,,,2,999,16,4,128,1\n");
  const auto rows = box.forerun("validate dgx-h100-pod t.csv --json");
  const auto simulated = [](const std::string& step) {
    return predict("extends: dgx-h100-pod",
                   on_gpus(1, "{ repeat: 1e5, " + step + ", stream: 0 } }", "gpu_load: burst"))
               .time() /
           1e5;
  };
  CHECK(rows.number("/rows/0/predicted_s") ==
        about(simulated("gemm: { m: 300, n: 5000, k: 700, precision: fp8")));
  CHECK(rows.number("/rows/1/predicted_s") ==
        about(simulated("attention: { batch: 2, seq: 999, heads: 16, kv_heads: 4, head_dim: 128, causal: "
                        "true, precision: bf16")));
  box.write("t.csv", "benchmark,precision,m,n,time_s\ncuda.gemm,bf16,1,1,1\n");
  check_refused(box.forerun("validate dgx-h100-pod t.csv"), {"t.csv:2", "k is needed for cuda.gemm"});
}

TEST_CASE("a stated time follows the GPU once the GPU that it was taken on is named") {
  const auto step = on_gpus(1, "kernel: { time: 1 ms }",
                            "recorded_on: { gpu: { speed: 2 TFLOP/s, memory: { bandwidth: 200 GB/s } } }");
  CHECK(microseconds(gpu_platform(), step) == about(2000));
}

TEST_CASE("unified memory needs no host link, and coherent memory no staging of pageable buffers") {
  const auto pageable = on_gpus(1, "copy: { bytes: 1 MB, to: gpu, memory: pageable }");
  const auto fast_link = with("node.host_link.bandwidth=40GB/s");
  CHECK(microseconds(gpu_platform(), pageable, fast_link) == about(100));
  CHECK(microseconds(gpu_platform(), pageable, fast_link + with("node.gpu.memory.host=coherent")) ==
        about(25));
  CHECK(microseconds(gpu_platform(), pageable, with("node.gpu.memory.host=unified")) == about(20));
}

TEST_CASE("a rank's host memory takes the GPU's capacity where the two are unified") {
  const auto both = on_gpus(1, "gpu_alloc: { name: a, bytes: 500 MiB }", "memory: { host: 600 MiB }");
  const auto unified = with("node.gpu.memory.host=unified");
  CHECK(predict(gpu_platform(), both).status == 0);
  CHECK(predict(gpu_platform(), both, unified).err == has("out of GPU memory"));
  CHECK(predict(gpu_platform(), on_gpus(1, "gpu_sync", "memory: { host: 2 GiB }"), unified).err ==
        has("need 2 GiB including their host memory"));
}

TEST_CASE("GPUDirect Storage overlaps the host link with the file system") {
  const auto platform =
      gpu_platform() +
      "storage: { servers: 1, target: { read: 1 GB/s, write: 1 GB/s }, client: { cache: 0 B } }\n";
  for (const std::string verb : {"read", "write"}) {
    const auto time = [&](const std::string& buffer, const std::string& options = "") {
      return predict(platform,
                     on_gpus(1, fmt::format("{}: {{ file: f, bytes: 1 GB, buffer: {} }}", verb, buffer)),
                     options)
          .time();
    };
    CHECK(time("gpu") == about(time("host") + 0.1));
    CHECK(time("gpu", with("storage.client.gpu_direct=true")) == about(time("host")));
  }
}

}  // namespace
}  // namespace forerun::test
