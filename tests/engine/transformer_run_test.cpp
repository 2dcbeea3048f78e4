// What a simulated training run reports: overlap, stragglers, storage, the search for a layout, and fits.
#include "support/transformer.hpp"

namespace forerun::test {
namespace {

constexpr double weights = 4 * 49152 + 2 * 16384;

Output train(int ranks, std::string_view settings, const std::string& options = {}) {
  return predict(roomy_gpus(2), tiny_transformer(ranks), training_with(settings) + options);
}

// The file system takes 100 MB/s in all, over a network of its own.
Output train_with_storage(std::string_view settings, const std::string& options = {}) {
  return predict(roomy_gpus() + R"(storage:
  network: separate
  link: { bandwidth: 100 GB/s, latency: 0 s }
  servers: 1
  targets_per_server: 1
  target: { read: 100 MB/s, write: 100 MB/s, latency: 0 s }
  metadata: { rate: 1e12 op/s, latency: 0 s }
  locks: { sharing: 0 }
  client: { cache: 0 B, rate: unlimited, overhead: 0 s }
)",
                 tiny_transformer(4), training_with(settings) + options);
}

TEST_CASE("exposed communication is what the kernels do not hide") {
  // A ring of two moves each byte of the FP32 gradients once, at 100 GB/s.
  const auto exposed = train(2, "zero=0");
  CHECK(exposed.number("/transformer/exposed_s/data") == about(4 * weights / 100e9, 0.001));
  CHECK(exposed.number("/transformer/exposed_s/tensor") == 0);
  CHECK(exposed.number("/transformer/bubble_s") == 0);
  // Only the embedding's bucket comes after the last kernel.
  const auto hidden = train(2, "framework.overlap.data=all framework.bucket.parameters=1");
  CHECK(hidden.number("/transformer/exposed_s/data") < exposed.number("/transformer/exposed_s/data") / 5);

  const auto tensor = [](const std::string& overlap) {
    return train(2, "parallel.tensor=2 parallel.sequence=true framework.overlap.tensor=" + overlap)
        .number("/transformer/exposed_s/tensor");
  };
  CHECK(tensor("backward") < tensor("none") * 0.8);
  CHECK(tensor("all") < tensor("backward") * 0.8);
  // A message of 4,096 bytes between two nodes takes 4 us.
  const auto stages = train(2, "parallel.pipeline=2 batch.global=1", " --ranks-per-node 1");
  CHECK(stages.number("/transformer/exposed_s/pipeline") == about(2 * 4096 / 1e9, 0.01));
}

TEST_CASE("a framework's host costs hold up short kernels, and hide behind long ones") {
  const auto fast = train(1, "zero=0");
  CHECK(fast.number("/transformer/host_s") == about(0));
  CHECK(train(1, "framework.host.step=1ms").time() == about(fast.time() + 1e-3));
  CHECK(train(1, "framework.host.micro_batch=1ms").time() == about(fast.time() + 8e-3));
  CHECK(train(1, "framework.gpu_software.launch.kernel=10ns").time() == about(fast.time()));
  const auto slow = train(1, "framework.gpu_software.launch.kernel=100us");
  CHECK(slow.number("/transformer/host_s") == about(slow.time() - fast.time()));
  CHECK(slow.text("/limited_by") == "workload.gpu_software.launch");
  // The products of a step have 6 x 256 x 212,992 flops.
  const auto memory = with("node.gpu.memory.bandwidth=1e9GB/s");
  CHECK(train(1, "framework.gpu_software.speed.gemm=0.5", memory).time() -
            train(1, "zero=0", memory).time() ==
        about(6 * 256 * 212992 / 1e12));
}

TEST_CASE("one slow node and uneven routing hold up every rank") {
  const auto mixed = predict(
      roomy_gpus(2) + "node_types: { usual: { count: 1 }, slow: { count: 1, gpu: { speed: 0.5 TFLOP/s } } }",
      tiny_transformer(8));
  CHECK(mixed.time() == about(train(8, "zero=0", with("node.gpu.speed=0.5TFLOP/s")).time()));

  const std::string experts =
      "model.experts.count=4 model.experts.active=1 parallel.expert=4 routing_imbalance=";
  const auto even = train(4, experts + "0");
  const auto uneven = train(4, experts + "0.5");
  CHECK(uneven.time() > even.time() * 1.1);
  CHECK(uneven.number("/transformer/kernels_s") == about(even.number("/transformer/kernels_s"), 0.02));
  CHECK(uneven.number("/transformer/exposed_s/expert") > 2 * even.number("/transformer/exposed_s/expert"));
}

TEST_CASE("a run's steps are extrapolated, and give the days and the cost to train") {
  const double step = train(4, "zero=1").time();
  const auto run = train(4, "zero=1 steps=100000 tokens=256e9 gpu_hour_price=2");
  CHECK(run.time() == about(100000 * step));
  CHECK(run.number("/transformer/step_s") == about(step));
  CHECK(run.number("/transformer/days") == about(1e9 * step / 86400));
  CHECK(run.number("/transformer/cost") == about(1e9 * step / 3600 * 4 * 2));
}

TEST_CASE("a checkpoint stops the training until it is written, or until it is in host memory") {
  const double step = train_with_storage("zero=1").time();
  constexpr double size = 14 * weights;
  constexpr double copy = size / 4 / 10e9;
  constexpr double write = size / 100e6;
  const auto synchronous = train_with_storage("zero=1 checkpoint.every=10000 tokens=256e4");
  CHECK(synchronous.number("/transformer/checkpoint/bytes") == size);
  CHECK(synchronous.number("/transformer/checkpoint/stall_s") == about(copy + write, 0.01));
  CHECK(synchronous.time() - 10000 * step == about(copy + write, 0.01));
  CHECK(synchronous.number("/transformer/step_s") == about(step));
  CHECK(synchronous.number("/transformer/days") == about(synchronous.time() / 86400));

  const auto background = train_with_storage("zero=1 checkpoint.every=10000 checkpoint.mode=background");
  CHECK(background.time() - 10000 * step == about(copy, 0.01));
  CHECK(background.number("/transformer/checkpoint/write_s") == about(write, 0.01));
  // A checkpoint waits for the one before it, also if the run has only one.
  const auto behind = train_with_storage("zero=1 checkpoint.every=20 checkpoint.mode=background tokens=5120");
  CHECK(behind.number("/transformer/checkpoint/stall_s") == about(copy + write - 20 * step, 0.001));
  CHECK(behind.number("/transformer/days") * 86400 == about(copy + write, 0.001));
  CHECK(train_with_storage("zero=1 checkpoint.every=2 checkpoint.mode=background steps=20").time() ==
        about(10 * (copy + write), 0.01));
}

TEST_CASE("a step waits for its data only if loading takes longer than the step") {
  const double step = train_with_storage("zero=1").time();
  CHECK(train_with_storage("zero=1 data.workers=2").time() == about(step, 0.001));
  const auto slow = train_with_storage("zero=1 data.sample=1MB steps=3");
  CHECK(slow.number("/transformer/step_s") == about(8e6 / 100e6, 0.01));
  CHECK(slow.number("/transformer/data_stall_s") == about(8e6 / 100e6 - step, 0.01));
  CHECK(train_with_storage("zero=1 data.time=1s data.workers=1").time() == about(2, 0.001));
  CHECK(train_with_storage("zero=1 data.time=1s data.workers=8").time() == about(0.25, 0.001));
}

TEST_CASE("another job's traffic slows the steps") {
  const Sandbox sandbox;
  sandbox.write("p.yaml", roomy_gpus(4));
  sandbox.write("t.yaml", tiny_transformer(8));
  sandbox.write("w.yaml", R"(jobs:
  model: { workload: t.yaml, node_list: "0,2" }
  noise: { ranks: 2, node_list: "1,3", ranks_per_node: 1, steps: [alltoall: { bytes: 100 MB }] }
)");
  const auto run =
      sandbox.forerun("run p.yaml w.yaml --json" +
                      with("network.topology=fat-tree network.nodes_per_leaf=2 network.oversubscription=2"));
  CHECK(run.number("/jobs/0/slowdown") > 1.3);
  CHECK(run.number("/transformer/step_s") == about(run.number("/jobs/0/time_s")));
}

TEST_CASE("a search finds the fastest of the layouts that fit") {
  for (const double memory : {1e9, 1.3e6}) {
    const auto machine = with(fmt::format("node.gpu.memory.size={}B", 3e9 + memory));
    double best = 1e9;
    int fitting = 0;
    for (const int tensor : {1, 2, 4}) {
      for (const int pipeline : {1, 2, 4}) {
        for (const int micro : {1, 2, 4, 8}) {
          const auto run = train(
              8,
              fmt::format("parallel.tensor={} parallel.pipeline={} batch.micro={}", tensor, pipeline, micro),
              machine);
          if (run.status != 0 || run.number("/gpu_memory/peak_live_bytes") * 1.05 > memory) continue;
          best = std::min(best, run.time());
          ++fitting;
        }
      }
    }
    CHECK(fitting >= 2);
    CHECK(train(8, "search=[tensor,pipeline,micro]", machine).time() == about(best, 1e-9));
    CHECK(train(8, "search=all", machine).time() <= best * (1 + 1e-9));
  }
  const auto none = train(8, "search=all", with("node.gpu.memory.size=3GB"));
  CHECK(none.status == 1);
  CHECK(none.err == has("no layout fits"));
}

TEST_CASE("a study ranks transformers by the tokens that they train on in a second") {
  const Sandbox sandbox;
  sandbox.write("p.yaml", roomy_gpus());
  sandbox.write("w.yaml", tiny_transformer(4));
  sandbox.write(
      "s.yaml",
      "{ platform: p.yaml, workload: w.yaml, sweep: { workload.transformer.batch.global: [4, 64] } }");
  const auto verdict = sandbox.forerun("sweep s.yaml -o out").out;
  CHECK(verdict == has("Best design: batch.global 64"));
  CHECK(verdict == has("as data 4, with 16 micro-batches"));
}

TEST_CASE("a sample of the replicas has the time of all of them on a network that does not block") {
  const auto time = [](const std::string& replicas) {
    return predict(roomy_gpus(16), tiny_transformer(64),
                   training_with(
                       "framework=nemo batch.global=64 parallel.tensor=2 parallel.pipeline=2 replicas=" +
                       replicas))
        .time();
  };
  CHECK(time("sample") == about(time("all"), 0.001));
}

TEST_CASE("an exported training step replays with its framework's costs") {
  const Sandbox sandbox;
  sandbox.write("p.yaml", roomy_gpus(2));
  sandbox.write("w.yaml", tiny_transformer(8, "parallel: { tensor: 2, pipeline: 2 }"));
  const auto settings = training_with("framework=nemo");
  REQUIRE(sandbox.forerun("trace export w.yaml -o step.trace" + settings).status == 0);
  CHECK(sandbox.forerun("run p.yaml step.trace --json").time() ==
        about(sandbox.forerun("run p.yaml w.yaml --json" + settings).time()));
}

TEST_CASE("calibrate framework recovers the costs that gave its table, and its rows are not scored") {
  const Sandbox sandbox;
  sandbox.write("p.yaml", roomy_gpus());
  sandbox.write("w.yaml", tiny_transformer(2));
  sandbox.write("start.yaml", "host: { micro_batch: 20 us }\ngpu_software: { speed: { gemm: 1 } }");
  std::string table = "benchmark,workload,ranks,settings,time_s\n";
  for (const int micro : {1, 2, 4}) {
    for (const int layers : {2, 8}) {
      const auto settings = training_with(fmt::format("batch.micro={} model.layers={}", micro, layers));
      const auto run = sandbox.forerun(
          "run p.yaml w.yaml --json" + settings +
          training_with("framework.host.micro_batch=50us framework.gpu_software.speed.gemm=0.7"));
      table += fmt::format("step,w.yaml,2,{} workload.transformer.steps=3,{}\n", settings, run.time());
    }
  }
  sandbox.write("runs.csv", table);
  REQUIRE(sandbox.forerun("calibrate framework start.yaml --runs p.yaml runs.csv -o fitted.yaml").status ==
          0);
  CHECK(sandbox.forerun("run p.yaml w.yaml --json" + training_with("framework=fitted.yaml batch.global=64"))
            .time() == about(sandbox
                                 .forerun("run p.yaml w.yaml --json" +
                                          training_with("batch.global=64 framework.host.micro_batch=50us "
                                                        "framework.gpu_software.speed.gemm=0.7"))
                                 .time(),
                             0.01));
  CHECK(sandbox.forerun("validate p.yaml runs.csv" + training_with("framework=fitted.yaml")).err ==
        has("no row was scored"));
  check_refused(
      sandbox.forerun("calibrate framework start.yaml --runs p.yaml runs.csv --cost host.stp -o other.yaml"),
      {"host.step"});
}

}  // namespace
}  // namespace forerun::test
