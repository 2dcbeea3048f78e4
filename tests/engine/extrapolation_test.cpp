// Windows and skipped loops give what the whole run gives.
#include "engine/simulate.hpp"
#include "support/gpus.hpp"

namespace forerun::test {
namespace {

const std::string cluster = "extends: gpu-cluster";

std::string training(const std::string& keys, int ranks = 1) {
  return fmt::format("ranks: {}\nranks_per_gpu: 1\ntraining: {{ {} }}\n", ranks, keys);
}

TEST_CASE("a window accounts for work that is queued in a stream") {
  const auto streamed = [](const std::string& samples) {
    return training("samples: " + samples +
                    ", batch: 1, window: 10, load: [compute: { time: 1 us }], step: [kernel: { time: 100 ms, "
                    "stream: main }]");
  };
  for (const std::string options : {"", "--exact", "--report r.html"}) {
    const auto output = predict(cluster, streamed("1000"), options);
    CHECK(output.time() == about(100));
    CHECK(output.number("/training/first_epoch/time_s") == about(100));
  }
  const auto long_epoch = predict(cluster, streamed("1e7"));
  CHECK(long_epoch.time() == about(1e6, 0.001));
  CHECK(long_epoch.text("/notes") == has("of each epoch's 10,000,000 steps are simulated"));
}

TEST_CASE("a window counts every checkpoint") {
  const auto run = [](const std::string& samples, const std::string& when) {
    return predict(
        cluster + "\nstorage: { client: { cache: 0 B, rate: unlimited }, locks: { sharing: 0 } }",
        training("samples: " + samples +
                     ", batch: 8, workers: 4, window: 32, load: [read: { file: d, bytes: 100 kB }], "
                     "step: [kernel: { time: 20 ms }, { when: " +
                     when + ", write: { file: ckpt, bytes: 100 GB } }]",
                 4));
  };
  const auto four = run("64000", "step % 500 == 499");
  CHECK(four.time() == about(65, 0.002));
  CHECK(four.number("/io/data_bytes_written") == 1.6e12);

  // 200,100 steps hold 400 checkpoints of 6.25 s.
  const auto many = run("6403200", "step % 500 == 499");
  CHECK(many.time() == about(200100 * 0.02 + 400 * 6.25, 0.002));
  CHECK(many.number("/io/data_bytes_written") == about(400 * 4e11));
  CHECK(many.text("/notes") == has("steps are simulated"));

  CHECK(run("64000", "step == 1234").number("/io/data_bytes_written") == 4e11);
  CHECK(run("64000", "random < 0.002").text("/notes") != has("steps are simulated"));
}

TEST_CASE("a window does not hide how often random patches overlap in a cache") {
  const auto workload = "datasets: { image: { shape: [8000, 8000], element: 1 B, chunk: [500, 500] } }\n" +
                        training(
                            "samples: 2000, batch: 1, window: 20, step: [kernel: { time: 100 us }], "
                            "load: [read_patch: { dataset: image, at: random, shape: [500, 500] }]");
  const auto cached = with("storage.client.cache=32MB");
  CHECK(predict(cluster, workload, cached).time() ==
        about(predict(cluster, workload, cached + " --set workload.training.window=null").time(), 0.01));
}

TEST_CASE("a window does not push data that every step reads out of the cache") {
  const std::string table = "read: { file: table, shared: true, offset: 0, bytes: 1 MB }";
  const std::string kernel = "kernel: { time: 1 ms }";
  for (const auto& lists : {fmt::format("load: [{}], step: [{}]", table, kernel),
                            fmt::format("load: [barrier], step: [{}, {}]", table, kernel)}) {
    const auto workload = training("samples: 3e5, batch: 1, window: 32, " + lists);
    const auto cached =
        with("storage.client.cache=2MB storage.target.read=200MB/s storage.client.readahead=0B");
    const auto output = predict(cluster, workload, cached);
    CHECK(output.time() ==
          about(predict(cluster, workload, cached + " --set workload.training.window=null").time(), 0.01));
  }
}

TEST_CASE("a window is not trusted with reads that may overlap in a cache") {
  for (const std::string place : {"index: sample % 3000", "offset: sample * 16 kB"}) {
    const auto workload = training(
        "samples: 1e6, batch: 1, window: 32, step: [barrier], load: [read: { file: d, bytes: 32 kB, " +
        place + " }]");
    CHECK(predict(cluster, workload, with("storage.client.cache=1GB")).text("/notes") !=
          has("steps are simulated"));
  }
}

TEST_CASE("a window does not hide a leak of GPU memory, nor when it ends the run") {
  const auto workload = training(
      "samples: 1e6, batch: 1, epochs: 3, window: 32, load: [barrier], "
      "step: [kernel: { time: 1 ms }, gpu_alloc: { bytes: 400 kB, name: x }]");
  const auto output = predict(cluster, workload);
  CHECK(output.err == has("out of GPU memory after"));
  CHECK(output.err == predict(cluster, workload, "--set workload.training.window=null").err);
}

TEST_CASE("a loop is not skipped while dirty data builds up") {
  const auto output =
      predict(cluster,
              steps(4, "{ repeat: 1e5, steps: [compute: { time: 10 ms }, write: { file: f, bytes: 2 MB }] }",
                    "ranks_per_node: 4"),
              with("storage.client.cache=40GB storage.target.write=150MB/s storage.stripe.count=1"));
  // Four targets take 1,333 s for 800 GB. The last of it is still in the cache at the end.
  CHECK(output.time() == about(1333, 0.01));
}

TEST_CASE("a window does not miss rare steps") {
  for (const std::string keys : {"samples: 4000, load: [barrier], step: [compute: { time: '1 ms + 10 s * "
                                 "floor(hash(step) + 0.002)' }]",
                                 "samples: 4000, epochs: 3, load: [read: { file: d, index: sample, bytes: 10 "
                                 "MB }], step: [compute: { time: 1 ms }]"}) {
    const auto workload = training("batch: 1, " + keys, 2);
    CHECK(predict(cluster, workload, "--set workload.training.window=16").time() ==
          about(predict(cluster, workload).time(), 0.01));
  }
}

TEST_CASE("a trace of windowed steps with streams holds them all") {
  const Sandbox box;
  box.write("w.yaml", training("samples: 1000, batch: 1, window: 10, load: [barrier], "
                               "step: [kernel: { time: 100 ms, stream: main }]"));
  REQUIRE(box.forerun("trace import w.yaml -o w.trace").status == 0);
  CHECK(box.forerun("run gpu-cluster w.trace --json").time() == about(100, 0.001));
}

TEST_CASE("a window is not used beside another job") {
  const std::string loader =
      "{ ranks: 1, training: { samples: 400, batch: 1, window: 4, load: [read: { file: d, bytes: 1 GB }], "
      "step: [barrier] } }";
  const auto jobs = "jobs: { train: " + loader +
                    ", other: { ranks: 1, start: 2 s, steps: [read: { file: e, bytes: 100 GB }] } }";
  CHECK(predict(cluster, jobs, with("storage.servers=1")).time() ==
        predict(cluster, jobs, with("storage.servers=1") + " --set workload.jobs.train.training.window=null")
            .time());
}

TEST_CASE("a loop that appends is not skipped before it has met a slow target") {
  const Sandbox box;
  box.write("w.yaml", steps(1, "{ repeat: 65536, write: { file: f, shared: true, bytes: 16 KiB } }",
                            "files: { f: { stripe: { size: 64 MiB, count: all } } }"));
  REQUIRE(box.forerun("trace export w.yaml -o w.trace").status == 0);
  for (const std::string workload : {"w.yaml", "w.trace"}) {
    const auto command =
        "run gpu-cluster --json " + workload +
        with("storage.client.cache=0B storage.client.rate=unlimited storage.client.overhead=0");
    CHECK(box.forerun(command + with("storage.slow.targets=3 storage.slow.speed=0.01")).time() ==
          about(37, 0.002));
    CHECK(box.forerun(command).number("/skipped_s") > 10);
  }
  // The same holds if the writes reach the target from the cache.
  const auto cached = "run gpu-cluster w.yaml --json" +
                      with("storage.slow.targets=3 storage.slow.speed=0.001 storage.client.dirty=16MiB");
  CHECK(box.forerun(cached).time() == about(box.forerun(cached + " --exact").time(), 0.01));
  CHECK(box.forerun(cached).time() > 10);
}

TEST_CASE("the two solvers agree on nodes that write side by side") {
  const auto side_by_side = [](int repeats) {
    return steps(32,
                 fmt::format("{{ repeat: {}, write: {{ file: f, shared: true, bytes: 1 MiB }} }}", repeats),
                 "ranks_per_node: 1\nfiles: { f: { stripe: { size: 1 GiB, count: all } } }");
  };
  const double time = predict(cluster, side_by_side(2048)).time();
  CHECK(time == about(predict(cluster, side_by_side(2048), "--exact").time(), 0.01));
  CHECK(time > predict(cluster, side_by_side(512)).time());
}

TEST_CASE("a GPU waits for data only while its streams are empty") {
  for (const std::string stream : {"", ", stream: s"}) {
    const auto output =
        predict(cluster, training("samples: 100, batch: 1, workers: 1, load: [compute: { time: 100 ms }], "
                                  "step: [kernel: { time: 90 ms" +
                                  stream + " }]"));
    CHECK(output.number("/training/gpu_wait_s") == about(0.1 + 99 * 0.01, 0.001));
  }
}

// Prints the progress and the simulated time at each report.
Output progress_of(const std::string& workload) {
  const Sandbox box;
  box.write("w.yaml", workload);
  return box.in_child([] {
    std::vector<std::pair<double, Seconds>> reports;
    const auto result =
        simulate({"gpu-cluster", "w.yaml"},
                 {.on_progress = [&](double part, Seconds at) { reports.emplace_back(part, at); }});
    double furthest = 0;
    for (const auto& [part, at] : reports) furthest = std::max(furthest, std::abs(part - at / result.time));
    fmt::print(R"({{"reports": {}, "is_sorted": {:d}, "furthest": {}}})", reports.size(),
               std::ranges::is_sorted(reports, {}, [](const auto& report) { return report.first; }),
               furthest);
    return std::fflush(stdout);
  });
}

TEST_CASE("progress follows the work that is done, and never goes back") {
  const std::string loop = "{ repeat: 3000, kernel: { time: 1 ms, jitter: 0.01, stream: a } }";
  for (const auto& list : {loop, fmt::format("{0}, {0}, gpu_sync", loop)}) {
    const auto output = progress_of(steps(1, list));
    CHECK(output.number("/reports") > 10);
    CHECK(output.number("/is_sorted") == 1);
    CHECK(output.number("/furthest") < 0.02);
  }
}

}  // namespace
}  // namespace forerun::test
