// Tests the models that `trace scale` learns, and the traces that it refuses.
#include <fmt/core.h>

#include <sstream>

#include "workload/scale_support.hpp"

namespace forerun::test {
namespace {

const std::string ring =
    "{ repeat: 3, steps: [compute: { time: 1 ms }, sendrecv: { to: (rank + 1) % ranks, from: (rank - 1) % "
    "ranks, bytes: 800 }] }";

TEST_CASE("each pattern, learned on a few ranks, is within 5% of the original on many ranks") {
  int patterns = 0;
  for (const auto& file : std::filesystem::directory_iterator(source_folder() / "tests/workload/patterns")) {
    const auto text = read_file(file.path());
    std::istringstream head(text.substr(0, text.find('\n')));
    std::vector<int> sizes;
    for (std::string word; head >> word;) {
      if (std::isdigit(word.front()) != 0) sizes.push_back(std::stoi(word));
    }
    const int large = sizes.back();
    sizes.pop_back();
    const Sandbox box;
    learned(box, traced(box, text, sizes));
    INFO(file.path().string(), "\n", read_file(box.path() / "m.yaml"));
    const auto compared = box.forerun(fmt::format("trace compare w.yaml m.yaml --ranks {} --json", large));
    CHECK_MESSAGE(compared.number("/largest_difference") < 0.05, compared.out);
    ++patterns;
  }
  CHECK(patterns >= 24);
}

TEST_CASE("the self-check predicts the largest trace from the others, and says when that fails") {
  const Sandbox box;
  const auto steady = learned(box, traced(box, steps(1, ring), {16, 4, 8}));
  CHECK(steady.number("/self_check/from_ranks") == 8);
  CHECK(steady.number("/self_check/ranks") == 16);
  CHECK(steady.number("/self_check/largest_difference") < 1e-3);
  CHECK(learned(box, "4.trace 8.trace 16.trace", "").out == has("The self-check shows no error"));

  const auto traces =
      traced(box, steps(1, ring + ", compute: { time: 'if(ranks < 16, 1 ms, 1 s)' }"), {4, 8, 16});
  CHECK(learned(box, traces).number("/self_check/largest_difference") > 0.9);
  CHECK(learned(box, traces, "").out == has("Record it on 32 and 64 ranks too"));
}

TEST_CASE("noise in measured compute is not taken for growth, and its spread is kept") {
  const Sandbox box;
  const auto noisy =
      "{ repeat: 20, steps: [compute: { time: 1 ms * (0.97 + 0.06 * hash(ranks)), jitter: 0.1 }, barrier] }";
  learned(box, traced(box, steps(1, noisy), {4, 8, 16, 32}));
  CHECK(box.forerun("trace show m.yaml --ranks 4096 --json").number("/compute_s") ==
        about(4096 * 0.02, 0.04));
  CHECK(std::abs(differences(box.forerun("trace compare w.yaml m.yaml --ranks 512 --json")).at("time_s")) <
        0.05);
}

TEST_CASE("a size of the problem becomes a param of the model") {
  const Sandbox box;
  box.write(
      "w.yaml",
      steps(1,
            "{ repeat: 4, steps: [compute: { flops: 5 * n^3 / ranks }, halo: { dims: 1, bytes: 8 * n^2 }] }",
            "params: { n: 1 }"));
  for (const auto& [ranks, n] : {std::pair(4, 100), {8, 100}, {8, 200}, {16, 300}})
    box.forerun(
        fmt::format("trace export w.yaml --ranks {0} --set workload.params.n={1} -o {0}-{1}", ranks, n));
  const std::string traces = "8-200 4-100 16-300 8-100";
  CHECK(learned(box, traces, "--json --param n=200,100,300,100").number("/self_check/largest_difference") <
        1e-3);
  CHECK(box.forerun("trace compare w.yaml m.yaml --ranks 100 --set workload.params.n=2000 --json")
            .number("/largest_difference") < 1e-3);
  check_refused(box.forerun("trace scale -o x.yaml --param n=1,2 " + traces), {"for each of the 4 traces"});
  check_refused(box.forerun("trace scale -o x.yaml --param ranks=1,2,3,4 " + traces),
                {"the name ranks is reserved"});
}

TEST_CASE(
    "rules cover a message that an axis of two ranks omits, and sizes that are a little off a formula") {
  const Sandbox box;
  const auto program = R"(
ranks: 1
params:
  ny: dims(ranks, 2, 1)
  y: rank % ny
  next: rank - y + (y + 1) % ny
  last: rank - y + (y - 1) % ny
  size: if(ranks == 16, 10800, 10000)
steps:
  - compute: { time: 1 ms }
  - sendrecv: { to: (rank + ny) % ranks, from: (rank - ny) % ranks, bytes: size }
  - sendrecv: { to: next, from: last, bytes: size }
  - { when: ny > 2, sendrecv: { to: last, from: next, bytes: size } }
)";
  const auto scaled = learned(box, traced(box, program, {8, 16, 36, 64}));
  CHECK(scaled.text("/method") == "rules");
  CHECK(scaled.number("/training_errors/messages") == 0);
  CHECK(scaled.number("/training_errors/bytes_sent") < 1e-3);
  const auto all = differences(box.forerun("trace compare w.yaml m.yaml --ranks 400 --json"));
  CHECK(std::abs(all.at("bytes_sent")) < 0.03);
}

TEST_CASE("irregular messages keep their totals and sizes, and so do the regular ones beside them") {
  const Sandbox box;
  const auto program = steps(
      1,
      "{ repeat: 3, steps: [exchange: { degree: 6, bytes: 5000, spread: 0.3, far: ranks / 2 }, barrier] }, " +
          ring);
  const auto scaled = learned(box, traced(box, program, {32, 64, 128}));
  CHECK(scaled.text("/fallbacks/0/to") == "mesh");
  CHECK(scaled.number("/fallbacks/1/share") == about(6.0 / 7, 0.03));
  const auto all = differences(box.forerun("trace compare w.yaml m.yaml --ranks 1000 --json"));
  for (const char* metric : {"messages", "bytes_sent", "message_sizes"})
    CHECK(std::abs(all.at(metric)) < 0.05);
  CHECK(learned(box, "32.trace 64.trace 128.trace", "").out == has("Fallback"));
}

TEST_CASE("irregular messages stop multiplying when each holds one element") {
  const Sandbox box;
  // 4,096 complex doubles in all: 4 in a message on 64 ranks, and 1 from 162 on.
  const auto program = steps(1,
                             "exchange: { degree: 'min(2 * sqrt(ranks), 4096 / ranks)', "
                             "bytes: '16 * max(1, round(2048 / ranks^1.5))', far: ranks / 2 }");
  learned(box, traced(box, program, {16, 25, 64}));
  const auto all = differences(box.forerun("trace compare w.yaml m.yaml --ranks 1024 --json"));
  CHECK(std::abs(all.at("messages")) < 0.15);
}

TEST_CASE("a model is learned from OTF2 and from SimGrid's traces too") {
  for (const char* ending : {"otf2", "txt"}) {
    const Sandbox box;
    learned(box, traced(box, pattern("open-plane"), {9, 16, 36}, ending));
    const auto all = differences(box.forerun("trace compare w.yaml m.yaml --ranks 144 --json"));
    for (const char* metric : {"messages", "bytes_sent", "matrix", "collectives", "time_s"})
      CHECK_MESSAGE(std::abs(all.at(metric)) < 0.01, ending, metric);
  }
}

TEST_CASE("too few sizes, different programs and unsuitable rank counts are refused, with a remedy") {
  const Sandbox box;
  const auto two = traced(box, steps(1, ring), {6, 12});
  check_refused(box.forerun("trace scale -o m.yaml 6.trace " + two),
                {"too few sizes", "only 6 and 12 ranks", "on 24 ranks too"});
  check_refused(box.forerun("trace scale -o m.yaml " + two + traced(box, pattern("gpus"), {16})),
                {"different programs", "kernel"});
  check_refused(
      box.forerun(
          "trace scale -o m.yaml " + traced(box, steps(1, ring), {8, 16}) +
          traced(box,
                 steps(1, "{ repeat: 3, steps: [compute: { time: 1 ms }, halo: { dims: 3, bytes: 8 }] }"),
                 {64})),
      {"different programs"});
  check_refused(box.forerun("trace scale -o m.yaml missing " + two), {"missing"});
  CHECK(!std::filesystem::exists(box.path() / "m.yaml"));

  CHECK(learned(box, traced(box, pattern("transpose"), {9, 16, 36})).text("/needs/0") ==
        "a square number of ranks");
  check_refused(box.forerun("run gpu-cluster m.yaml --ranks 1000"),
                {"needs a square number of ranks", "961 and 1024"});
  check_refused(box.forerun("trace scale -o m.yaml 9.trace 16.trace 36.trace"), {"already exists"});
}

}  // namespace
}  // namespace forerun::test
