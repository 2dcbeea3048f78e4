#include "support/gpus.hpp"

namespace forerun::test {
namespace {

double alone(std::string_view list, std::string_view options = {}) {
  return microseconds(gpu_platform(), on_gpus(1, list), options);
}

const std::string kernel_a = "kernel: { flops: 1e8, stream: a }, ";        // 100 us
const std::string copy_a = "copy: { bytes: 3 MB, to: gpu, stream: a }, ";  // 300 us
const std::string copy_b = "copy: { bytes: 3 MB, to: gpu, stream: b }, ";

TEST_CASE("work in one stream runs in turn, and a copy in another runs beside a kernel") {
  CHECK(alone(copy_a + kernel_a) == about(400));
  CHECK(alone(copy_b + kernel_a) == about(300));
  CHECK(alone(copy_b + "copy: { bytes: 3 MB, to: host, stream: a }") == about(300));
  CHECK(alone(copy_a + copy_b) == about(600));
  CHECK(alone(kernel_a + "kernel: { flops: 1e8, stream: b }") == about(200));
  CHECK(alone("{ repeat: 2, as: i, steps: [copy: { bytes: 1 MB, to: gpu, stream: i }, kernel: { flops: 1e8, "
              "stream: i }] }") == about(400));
}

TEST_CASE("a rank goes on after a launch, until it synchronises") {
  const std::string host = "compute: { time: 50 us }, ";
  CHECK(alone(kernel_a + host) == about(100));
  CHECK(alone(kernel_a + "gpu_sync, " + host) == about(150));
  CHECK(alone(copy_b + kernel_a + "gpu_sync: { stream: a }, compute: { time: 250 us }") == about(350));
  CHECK(alone(kernel_a + "gpu_record: { event: e, stream: a }, " + kernel_a +
              "gpu_sync: { event: e }, compute: { time: 150 us }") == about(250));
}

TEST_CASE("a stream waits for what an event stood for when it was told to") {
  const std::string record = "gpu_record: { event: e, stream: b }, ";
  const std::string wait = "gpu_wait: { event: e, stream: a }, ";
  CHECK(alone(copy_b + record + wait + kernel_a) == about(400));
  CHECK(alone(copy_b + wait + record + kernel_a) == about(300));
  CHECK(alone(copy_b + record + wait + copy_b + record + kernel_a) == about(600));
  check_refused(predict(gpu_platform(), on_gpus(1, record + "gpu_sync: { event: f }")),
                {"no step records an event named f"});
  check_refused(predict(gpu_platform(), on_gpus(1, kernel_a + "gpu_sync: { stream: b }")),
                {"no step uses a stream named b"});
}

TEST_CASE("launches cost the rank its overhead, and hide their latency behind earlier kernels") {
  const auto costs = with("node.gpu.launch_latency=10us node.gpu.launch_overhead=4us");
  CHECK(alone("{ repeat: 10, kernel: { flops: 1e8 } }", costs) == about(10 * 110));
  CHECK(alone("{ repeat: 10, kernel: { flops: 1e8, stream: 0 } }", costs) == about(10 + 10 * 100));
  const std::string tiny = "{ repeat: 10, kernel: { flops: 1e6, stream: 0 } }";
  CHECK(alone(tiny, costs) == about(9 * 4 + 10 + 1));
  CHECK(predict(gpu_platform(), on_gpus(1, tiny), costs).text("/limited_by") ==
        "platform.node.gpu.launch_overhead");
}

TEST_CASE("a rank cannot get further ahead of a stream than its queue is deep") {
  CHECK(alone("{ repeat: 3025, kernel: { flops: 1e6, stream: 0 } }, compute: { time: 1 s }") ==
        about(1e6 + 2001, 2e-6));
}

TEST_CASE("a kernel has its precision's rate, and ramps overlap between streams") {
  const auto half = with("node.gpu.precisions.fp16=10");
  CHECK(alone("kernel: { flops: 1e8, precision: bf16 }", half) == about(10));
  CHECK(alone("kernel: { flops: 1e8, precision: fp32 }", half) == about(100));
  CHECK(alone("kernel: { flops: 1e8, precision: fp16 }", half + with("node.gpu.efficiency.fp16=0.5")) ==
        about(20));
  CHECK(alone(kernel_a + kernel_a, with("node.gpu.ramp=7us")) == about(214));
  CHECK(alone(kernel_a + "kernel: { flops: 1e8, stream: b }", with("node.gpu.ramp=7us")) == about(207));
}

TEST_CASE("a pageable copy is slower, and holds up the rank") {
  CHECK(alone("copy: { bytes: 1 MB, to: gpu, memory: pageable, stream: a }, compute: { time: 50 us }",
              with("node.host_link.pageable=2GB/s")) == about(550));
}

TEST_CASE("GPUs behind one PCIe switch share its link") {
  const auto all = on_gpus(4, "copy: { bytes: 1 MB, to: gpu }");
  CHECK(microseconds(gpu_platform(), all) == about(100));
  CHECK(microseconds(gpu_platform(), all, with("node.host_link.shared_by=2")) == about(200));
  CHECK(microseconds(gpu_platform(),
                     on_gpus(4, "{ when: rank == 1 or rank == 2, copy: { bytes: 1 MB, to: gpu } }"),
                     with("node.host_link.shared_by=2")) == about(100));
}

TEST_CASE("a switch gives one peer all of a GPU's links, and a mesh gives each its part") {
  const std::string one = "copy: { bytes: 3 MB, to: peer, gpu: 1, stream: a }, ";
  const auto mesh = with("node.gpu_link.topology=mesh");
  CHECK(alone(one) == about(30));
  CHECK(alone(one, mesh) == about(90));
  CHECK(alone(one + "copy: { bytes: 3 MB, to: peer, gpu: 2, stream: b }", mesh) == about(90));
}

TEST_CASE("MPI between GPUs goes direct, or through the hosts") {
  const auto message =
      on_gpus(2, "{ when: rank == 0, send: { to: 1, bytes: 1 MB, buffer: gpu }, else: [recv: { from: 0 }] }");
  const auto staged = with("mpi.gpu_direct=false");
  CHECK(microseconds(gpu_platform(), message) == about(10));
  CHECK(microseconds(gpu_platform(), message, staged) == about(100 + 1 + 100));
  CHECK(microseconds(gpu_platform(2, 1), message) == about(1000));
  CHECK(microseconds(gpu_platform(2, 1), message, with("node.host_link.bandwidth=0.5GB/s")) == about(2000));
  CHECK(microseconds(gpu_platform(2, 1), message, staged) == about(100 + 1000 + 100));
  for (const auto* lockstep : {"mpi.lockstep_from=2", "mpi.lockstep_from=64"})
    CHECK(microseconds(gpu_platform(2, 1), on_gpus(2, "alltoall: { bytes: 1 MB, buffer: gpu }"),
                       staged + with(lockstep)) == about(1200));
}

TEST_CASE("a part replaces the values before it, and gives way to those beside or after it") {
  const auto work = on_gpus(1, "kernel: { bytes: 4800 MB }");
  const std::string ideal = "extends: gpu-cluster\nnode: { gpu: { inherits: none";
  CHECK(predict(ideal + " } }", work).time() == about(1604e-6));
  CHECK(predict(ideal + ", part: h200 } }", work).time() == about(1007e-6));
  CHECK(predict(ideal + ", part: h200, memory: { bandwidth: 3 TB/s } } }", work).time() == about(1607e-6));
  CHECK(predict(ideal + ", efficiency: { memory: 0.1 } } }", work, with("node.gpu.part=H200")).time() ==
        predict("extends: gpu-cluster\nnode: { gpu: { part: h200 } }", work).time());
  const auto eighth = on_gpus(1, "kernel: { flops: 9.7e12, precision: fp8 }");
  CHECK(predict("extends: dgx-h100-pod", eighth, with("node.gpu.part=a100")).text("/notes") ==
        has("no rate for fp8"));
  check_refused(predict("extends: gpu-cluster", work, with("node.gpu.part=b900")),
                {"no GPU part b900", "mi250x"});
}

}  // namespace
}  // namespace forerun::test
