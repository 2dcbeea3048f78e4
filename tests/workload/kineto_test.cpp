#include "support/kineto.hpp"
#include "support/gpus.hpp"
#include "support/imported_fact.hpp"

namespace forerun::test {
namespace {

using namespace kineto;

const std::string h100 = "extends: dgx-h100-pod\nnode: { gpu: { inherits: none, ramp: 2 us } }";
const std::string slow_cores = with("node.gpu.speed=16.75TFLOP/s");
const std::string slow_memory = with("node.gpu.memory.bandwidth=1.675TB/s");
const std::string keep = " --set workload.profiler_overhead=keep";
const std::string halved = slow_cores + slow_memory;

// Kernels of 1,002 us take 2,002 us on a GPU half as fast, as their ramp stays.
const std::string two_kernels =
    kernel(1, 0, 10, 1002) + kernel(2, 20, 1012, 1002) + call("cudaDeviceSynchronize", 40, 1984, 3);

TEST_CASE("a profile replays from its launches, and its waits follow the GPU") {
  CHECK(microseconds(h100, profile(two_kernels)) == about(2024));
  CHECK(microseconds(h100, profile(two_kernels), halved) == about(4024));
  CHECK(microseconds(h100, profile(two_kernels),
                     with("node.gpu.speed=67TFLOP/s node.gpu.memory.bandwidth=6.7TB/s")) == about(1024));
  const auto launch_bound =
      profile(kernel(1, 0, 10, 12) + kernel(2, 500, 510, 12) + call("cudaDeviceSynchronize", 990, 10, 3));
  CHECK(microseconds(h100, launch_bound, halved) == about(1000));
}

TEST_CASE("the profiler's overhead is taken out of the host's work, in proportion to the median launch") {
  // Every 50 us, an operator launches a short kernel in a call of 10 us. They cost 3.7 us and 12 us.
  const auto launches = [](int count, double length) {
    std::string events;
    for (int i = 0; i < count; ++i)
      events += event("cpu_op", "aten::view", 50.0 * i, 50, R"("x": 0)") +
                kernel(i + 1, 50.0 * i + 30, 40 + i * std::max(length, 50.0), length);
    return profile(events);
  };
  CHECK(microseconds(h100, launches(100, 5), keep) == about(5000));
  CHECK(microseconds(h100, launches(100, 5)) == about(100 * (50 - 15.7)));
  CHECK(predict(h100, launches(100, 5)).out ==
        has("The profiler slowed the host down by an estimated 1.57 ms"));
  // Only the first launch delays a GPU that is always busy.
  CHECK(microseconds(h100, launches(100, 200)) == about(20040 - 15.7));
  // A few launches do not show the host's speed.
  CHECK(microseconds(h100, launches(10, 5)) == about(500));
}

TEST_CASE("a recorded kernel scales by its work where that is known, and otherwise between bounds") {
  const auto unknown = predict(h100, profile(two_kernels), slow_cores);
  CHECK(unknown.time() == about(3024e-6));
  CHECK(unknown.number("/compute_bounds_s/0") == about(2024e-6));
  CHECK(unknown.number("/compute_bounds_s/1") == about(4024e-6));
  const auto product = profile(
      kernel(1, 0, 10, 1002) +
      event(
          "cpu_op", "aten::mm", 0, 10,
          R"("External id": 1, "Input Dims": [[8192, 8192], [8192, 8192]], "Input type": ["c10::Half", "c10::Half"])"));
  CHECK(microseconds(h100, product, slow_memory) == about(1012));
  CHECK(microseconds(h100, product, slow_cores) == about(2012, 0.002));
  // On another part, the time changes as that of the same product in a workload does.
  const auto modelled = [](const std::string& part) {
    return microseconds("extends: dgx-h100-pod",
                        on_gpus(1, "gemm: { m: 8192, n: 8192, k: 8192, precision: fp16 }"),
                        with("node.gpu.launch_latency=0 node.gpu.part=" + part));
  };
  for (const std::string part : {"a100", "b200", "mi300x"})
    CHECK(microseconds(h100, product, with("node.gpu.part=" + part)) ==
          about(10 + 1002 * modelled(part) / modelled("h100")));
}

TEST_CASE("a profile of an unknown GPU keeps its times, and is refused on a named part") {
  const auto eighth = profile(kernel(1, 0, 10, 1002, 7, "gemm_fp8"));
  const auto a100 = with("node.gpu.part=a100");
  CHECK(predict(h100, eighth, a100).text("/notes") == has("no rate for fp8"));
  auto unnamed = eighth;
  unnamed.replace(unnamed.find("H100"), 4, "X900");
  check_refused(predict(h100, unnamed, a100), {"event 2", "unknown GPU", "recorded_on.gpu.part"});
  CHECK(predict(h100, unnamed, a100 + " --set workload.recorded_on.gpu.part=h100").time() ==
        predict(h100, eighth, a100).time());
  const auto notes = predict(gpu_platform(), unnamed).text("/notes");
  CHECK(notes == has("Recorded kernels keep their duration"));
  CHECK(notes.find("no rate") == std::string::npos);
}

TEST_CASE("a recorded GPU may be described by its datasheet, and ROCm numbers its GPUs after the CPUs") {
  auto unnamed = profile(kernel(1, 0, 10, 1002, 7, "gemm_fp8"));
  unnamed.replace(unnamed.find("H100"), 4, "X900");
  const std::string described =
      " --set workload.recorded_on.gpu.speed=33.5TFLOP/s"
      " --set workload.recorded_on.gpu.memory.bandwidth=6.7TB/s"
      " --set workload.recorded_on.gpu.precisions.fp8=3957.8TFLOP/s";
  CHECK(microseconds(h100, unnamed, described) == about(10 + 2002));
  auto renumbered = profile(two_kernels);
  renumbered.replace(renumbered.find(R"("id": 0)"), 7, R"("id": 5)");
  CHECK(microseconds(h100, renumbered, halved) == about(4024));
}

TEST_CASE("a GPU without rates by precision is compared by its base speed") {
  const auto product =
      event("cpu_op", "aten::mm", 0, 8,
            R"("Input Dims": [[4096, 4096], [4096, 4096]], "Input type": ["c10::Half", "c10::Half"])");
  auto unnamed = profile(product + kernel(1, 1, 10, 1000, 7, "gemm"));
  unnamed.replace(unnamed.find("H100"), 4, "X900");
  const auto output = predict("extends: dgx-h100-pod", unnamed,
                              "--set workload.recorded_on.gpu.speed=33.5TFLOP/s "
                              "--set workload.recorded_on.gpu.memory.bandwidth=3.35TB/s");
  CHECK(output.time() == about(1010e-6));
  CHECK(output.text("/notes") == has("For 100% of their time"));
  CHECK(output.err == has("X900"));
}

TEST_CASE("streams of a profile wait for each other, whether or not it says for what") {
  const auto tied =
      kernel(1, 0, 10, 1002) + call("cudaStreamWaitEvent", 20, 5, 3) + kernel(4, 1500, 1510, 1002, 8);
  const auto stated =
      event("cuda_sync", "Stream Wait Event", 20, 1,
            R"("correlation": 3, "stream": 8, "wait_on_stream": 7, "wait_on_cuda_event_record_corr_id": 2)");
  CHECK(microseconds(h100, profile(tied + stated), halved) == about(10 + 2 * 2002));
  CHECK(microseconds(h100, profile(tied), halved) == about(10 + 2 * 2002));
  CHECK(predict(h100, profile(tied)).text("/notes") == has("does not say what its streams wait for"));
  CHECK(microseconds(h100, profile(kernel(1, 0, 10, 1002) + kernel(4, 1500, 1510, 1002, 8)), halved) ==
        about(1510 + 2002));
}

TEST_CASE("a copy to pageable memory is a wait too") {
  const auto copied = profile(kernel(1, 0, 10, 1002) + call("cudaMemcpyAsync", 20, 1100, 2) +
                              event("gpu_memcpy", "Memcpy DtoH (Device -> Pageable)", 1012, 100,
                                    R"("correlation": 2, "stream": 7, "bytes": 1000000)"));
  CHECK(microseconds(h100, copied) == about(1120));
  CHECK(microseconds(h100, copied, with("node.gpu.speed=67TFLOP/s node.gpu.memory.bandwidth=6.7TB/s")) ==
        about(620));
}

TEST_CASE("NCCL kernels with a size and a group follow the network, and the others say that they cannot") {
  const auto of_rank = [](int rank, std::string_view facts) {
    return profile(kernel(1, 0, 10, 500, 9, "ncclDevKernel_AllReduce_Sum_f32_RING_LL", facts) +
                       call("cudaDeviceSynchronize", 20, 490, 2),
                   rank, 2);
  };
  const auto* const facts =
      R"("Collective name": "allreduce", "In msg nelems": 1000000, "dtype": "Float", "Group size": 2, "Process Group Ranks": "[0, 1]")";
  const Sandbox box;
  box.write("p.yaml", gpu_platform(2, 1));
  for (const int rank : {0, 1}) box.write(fmt::format("job/{}.json", rank), of_rank(rank, facts));
  CHECK(box.forerun("run p.yaml job --json").time() == about(4010e-6));
  CHECK(box.forerun("run p.yaml job --json" + with("network.link.bandwidth=0.5GB/s")).time() ==
        about(8010e-6));
  REQUIRE(box.shell("gzip job/1.json && forerun trace import job/1.json.gz -o one.trace").status == 0);
  const auto one = box.forerun("run p.yaml one.trace --json");
  CHECK(one.time() == about(4010e-6));
  CHECK(one.number("/breakdown_s/idle") == 0);
  CHECK(one.text("/notes") == has("1 of 2 ranks"));

  const auto bare = predict(h100, of_rank(0, R"("x": 0)"), halved);
  CHECK(bare.time() == about(510e-6));
  CHECK(bare.err == has("no size or no group"));
}

TEST_CASE("a profile that does not fit in the sorter's memory replays in any order of its events") {
  constexpr int rounds = 5000;
  std::string events;
  for (int round = rounds - 1; round >= 0; --round) {
    const double start = 2024.0 * round;
    events += call("cudaStreamSynchronize", start + 40, 1984, 3 * round + 3) +
              kernel(3 * round + 2, start + 20, start + 1012, 1002) +
              kernel(3 * round + 1, start, start + 10, 1002);
  }
  CHECK(microseconds(h100, profile(events), keep) == about(2024 * rounds));
  CHECK(microseconds(h100, profile(events), halved + keep) == about(4024 * rounds));
}

TEST_CASE("a profile's groups may be stated after its events, and its names may hold brackets and quotes") {
  const auto events = kernel(
      1, 0, 10, 500, 9, R"(nccl]}, \"[\\)",
      R"("Collective name": "allreduce", "In msg nelems": 1000000, "dtype": "Float", "Group size": 2, "Process Group Name": "g")");
  const auto text = fmt::format(
      R"({{"traceEvents": [{} {{}}], "distributedInfo": {{"rank": 0, "world_size": 4, "pg_config": [{{"pg_name": "g", "ranks": [0, 1]}}]}}}})",
      events);
  CHECK(microseconds(gpu_platform(2, 1), text) == about(4010));
}

TEST_CASE("a broken profile is refused with its cause") {
  const auto whole = profile(two_kernels);
  check_refused(predict(h100, whole.substr(0, whole.size() - 20)), {"cut short"});
  check_refused(predict(h100, profile(two_kernels + "\n\n{\"ph\": X},")), {":4:", "not JSON"});
  check_refused(predict(h100, profile(two_kernels + "\n{\"ph\": \"M\",")), {":3:", "starts here"});
  check_refused(predict(h100, whole + "}"), {"outside of its events"});
  check_refused(predict(h100, profile("")), {"no events"});
  check_refused(predict(h100, R"({"schema": "1", "start_ts": 1, "nodes": []})"), {"execution trace"});
  check_refused(predict(h100, profile(R"({"ph": "X", "cat": "kernel", "ts": 1},)")),
                {"event 1", "no duration"});
  for (const auto& saved : {"\xEF\xBB\xBF" + whole, "\r\n" + whole})
    CHECK(predict(h100, saved).time() == about(2024e-6));
}

const std::string doubled = with("node.gpu.speed=67TFLOP/s node.gpu.memory.bandwidth=6.7TB/s");

double unexplained_microseconds(const std::string& text) {
  return 1e6 * imported_fact(text, "unexplained_time");
}

TEST_CASE("a profile's events that have lost their times are skipped and counted") {
  for (const auto& lost : {event("kernel", "lost", -1e6, 0, ""), event("kernel", "lost", -1e6, 1e6 + 50, ""),
                           event("gpu_user_annotation", "step", -1e6, 20, "")}) {
    const auto output = predict(h100, profile(fmt::format("{0}{1}{1}", two_kernels, lost)));
    CHECK(output.time() == about(2024e-6));
    CHECK(output.err == has("(2 times, first at w.yaml, event 6) has lost its time stamp"));
  }
  for (const double length : {-1.0, 1.8e16}) {
    const auto output =
        predict(h100, profile(two_kernels + event("cpu_op", "aten::copy_", 2000, length, "")));
    CHECK(output.time() == about(2024e-6));
    CHECK(output.err == has("(1 time, first at w.yaml, event 6) has no valid start or end"));
  }
  CHECK(microseconds(h100, profile(kernel(1, -1e6, 10 - 1e6, 1002))) == about(1012));
}

// Returns an event with its keys in the order in which Kineto writes them.
std::string named(std::string_view category, std::string_view name, std::string_view args = {}) {
  return fmt::format(
      R"({{"ph": "X", "cat": "{}", "name": "{}", "pid": 1, "tid": 1, "ts": 1002014, "dur": 110, "args": {{{}}}}},)",
      category, name, args);
}

TEST_CASE("an event that is not JSON is skipped if the replay does not need it, and otherwise repaired") {
  for (const auto* name : {"f.py(0): \xF0\x9C", "\x01\x02", R"({"kind": "a"}(3): go)", R"(say "]} hi)",
                           R"(C:\Users\)", "two\nlines"}) {
    CAPTURE(name);
    const auto unneeded = named("python_function", name);
    const auto last =
        fmt::format(R"({{"traceEvents": [{}{}]}})", two_kernels, unneeded.substr(0, unneeded.size() - 1));
    for (const auto& text : {profile(unneeded + two_kernels), profile(two_kernels + unneeded), last}) {
      const auto output = predict(h100, text, "--set workload.recorded_on.gpu.part=h100");
      CHECK(output.time() == about(2024e-6));
      CHECK(output.err == has("an event (1 time"));
      CHECK(output.err == has("is skipped"));
    }
    CHECK(predict(h100, profile(two_kernels + named("kernel", name, R"("stream": 7)"))).time() ==
          about(2124e-6));
  }
  const auto values = predict(
      h100,
      profile(two_kernels +
              named("kernel", "k", R"("blocks per SM": inf, "Process Group Description": , "stream": 7)")));
  CHECK(values.time() == about(2124e-6));
  CHECK(values.err == has("a GPU operation (1 time"));
  check_refused(predict(h100, profile(two_kernels + named("kernel", "k", "stream 7"))), {"not JSON"});
}

TEST_CASE("a bare list of Kineto's events is a profile, and another profiler's Chrome trace is not") {
  CHECK(microseconds("extends: gpu-cluster", "[" + two_kernels + "]") == about(2024));
  check_refused(predict(h100, R"({"traceEvents": [{"ph": "X", "cat": "v8", "ts": 5, "dur": 9}]})"),
                {"another profiler"});
}

TEST_CASE("a stream that something outside the profile holds back keeps that delay on any GPU") {
  const auto held = profile(kernel(1, 0, 10, 10002) + kernel(2, 20, 90012, 10002) +
                            call("cudaDeviceSynchronize", 40, 99974, 3));
  CHECK(microseconds(h100, held) == about(100014));
  CHECK(microseconds(h100, held, doubled) == about(90014));
  CHECK(unexplained_microseconds(held) == about(80000));
  CHECK(predict(h100, held).text("/limited_by") == "workload.trace");
  CHECK(unexplained_microseconds(profile(two_kernels)) == 0);
  // The delay of a stream that ends early is not a part of the recorded time.
  CHECK(unexplained_microseconds(profile(two_kernels + kernel(4, 30, 900, 10, 8))) == 0);
}

TEST_CASE("a kernel whose launch the profile lacks keeps its place in its stream") {
  for (const int correlation : {0, 1, 3}) {
    const auto lone =
        event("kernel", "work", 1012, 1002, fmt::format(R"("correlation": {}, "stream": 7)", correlation));
    const auto text = profile(kernel(2, 0, 10, 1002) + lone + kernel(4, 20, 2014, 1002));
    CHECK(microseconds(h100, text) == about(3016));
    CHECK(microseconds(h100, text, doubled) == about(1516));
  }
}

TEST_CASE("a host that waits for work outside the profile keeps that delay, and not as compute") {
  const auto text = profile(kernel(1, 0, 10, 1002) + call("cudaDeviceSynchronize", 20, 4992, 2));
  const auto output = predict(h100, text, doubled);
  CHECK(output.time() == about(4512e-6));
  CHECK(output.number("/breakdown_s/compute") == about(20e-6));
  CHECK(unexplained_microseconds(text) == about(4000));
}

TEST_CASE("a loop that polls the GPU is a wait, and shrinks on a faster GPU") {
  std::string events = kernel(1, 0, 10, 1002);
  for (int poll = 0; poll <= 20; ++poll) events += call("cudaEventQuery", 20 + 50 * poll, 2, 2 + poll);
  CHECK(microseconds(h100, profile(events)) == about(1022));
  CHECK(microseconds(h100, profile(events), doubled) == about(522));
  // Another thread pins memory meanwhile.
  events +=
      R"({"ph": "X", "cat": "cuda_runtime", "name": "cudaHostAlloc", "tid": 2, "ts": 1000940, "dur": 1, "args": {"correlation": 99}},)";
  CHECK(microseconds(h100, profile(events), doubled) == about(522, 0.01));
}

// 1 MB takes 1 ms on this network, where the recorded kernel took 9 ms. The next kernel starts 100 us after
// it.
TEST_CASE("a stream's wait for NCCL follows the network, and only the rest is a fixed delay") {
  const auto text = profile(
      kernel(
          1, 0, 10, 9000, 9, "ncclDevKernel_AllReduce",
          R"("Collective name": "allreduce", "In msg nelems": 250000, "dtype": "Float", "Group size": 2)") +
          kernel(2, 20, 9110, 2),
      0, 2);
  const auto same_ramp = with("node.gpu.ramp=2us node.gpu.clock=1980MHz");
  CHECK(microseconds(gpu_platform(2, 1), text, same_ramp) == about(10 + 1000 + 100 + 2));
  CHECK(predict(gpu_platform(2, 1), text).text("/notes") == has("NCCL kernels took up to 9 ms"));
}

TEST_CASE("the peer of a recorded send is a rank of the world") {
  for (const auto* group : {R"("Group size": 2, "Process Group Ranks": "[1, 5]")",
                            R"("Group size": 3, "Process Group Ranks": "[1, 3, 5]")",
                            R"("Group size": 4, "Process Group Ranks": "[1, 3, ..., 7]")"}) {
    const Sandbox box;
    box.write("p.yaml", gpu_platform(8, 1));
    for (const auto& [rank, facts] : {std::pair(1, R"("Collective name": "send", "Dst Rank": 5)"),
                                      {5, R"("Collective name": "recv", "Src Rank": 1)"}}) {
      const auto args = fmt::format(R"({}, {}, "In msg nelems": 1000000, "dtype": "BFloat16")", facts, group);
      box.write(fmt::format("job/{}.json", rank),
                profile(kernel(1, 0, 10, 500, 9, "ncclDevKernel_SendRecv", args), rank, 8));
    }
    CHECK(box.forerun("run p.yaml job --json").time() == about(2010e-6));
    CHECK(box.forerun("run p.yaml job --json" + with("network.link.bandwidth=0.5GB/s")).time() ==
          about(4010e-6));
  }
}

TEST_CASE("a kernel that communicates without NCCL keeps its duration, with a warning") {
  const auto output =
      predict(h100, profile(kernel(1, 0, 10, 1002, 7, "multimem_all_reduce_kernel")), doubled);
  CHECK(output.time() == about(1012e-6));
  CHECK(output.err == has("communicates without NCCL"));
}

TEST_CASE("every GPU operation survives an export") {
  const Sandbox box;
  box.write(
      "w.yaml",
      on_gpus(8,
              "gpu_alloc: { name: a, bytes: 3 MiB }, kernel: { flops: 1e11, precision: fp16, stream: a }, "
              "gpu_record: { event: e, stream: a }, "
              "gpu_wait: { event: e, stream: b }, nccl_allreduce: { bytes: 1 MB, stream: b }, nccl_sendrecv: "
              "{ to: 'xor(rank, 4)', from: 'xor(rank, 4)', bytes: 2 MB, stream: b }, gpu_sync, "
              "copy: { bytes: 1 MB, to: host, memory: pageable, stream: a }, halo: { dims: 1, bytes: 1 MB, "
              "buffer: gpu }, alltoall: { bytes: 1 MB, buffer: gpu }, gpu_free: { name: a }",
              "gpu_allocator: caching"));
  REQUIRE(box.forerun("trace export w.yaml -o w.trace").status == 0);
  const auto original = box.forerun("run perlmutter w.yaml --json");
  const auto copy = box.forerun("run perlmutter w.trace --json");
  CHECK(copy.time() == original.time());
  CHECK(copy.text("/gpu_memory") == original.text("/gpu_memory"));
}

}  // namespace
}  // namespace forerun::test
