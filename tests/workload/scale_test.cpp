#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "core/random.hpp"
#include "record/recorded.hpp"

namespace forerun::test {
namespace {

const std::string ring =
    "{ repeat: 3, steps: [compute: { time: 1 ms }, sendrecv: { to: (rank + 1) % ranks, from: (rank - 1) % "
    "ranks, bytes: 800 }] }";

std::string pattern(const std::string& name) {
  return read_file(source_folder() / "tests/workload/patterns" / (name + ".yaml"));
}

// Returns the names of the traces.
std::string traced(const Sandbox& box, const std::string& workload, const std::vector<int>& sizes,
                   const std::string& ending = "trace") {
  box.write("w.yaml", workload);
  std::string names;
  for (const int ranks : sizes) {
    const auto name = fmt::format("{}.{}", ranks, ending);
    const auto output = box.forerun(fmt::format("trace export w.yaml --ranks {} -f -o {}", ranks, name));
    REQUIRE_MESSAGE(output.status == 0, output.err);
    names += name + " ";
  }
  return names;
}

Output learned(const Sandbox& box, const std::string& traces, const std::string& options = "--json") {
  auto output = box.forerun(fmt::format("trace scale {} -f -o m.yaml {}", traces, options));
  REQUIRE_MESSAGE(output.status == 0, output.err);
  return output;
}

std::map<std::string, double> differences(const Output& compared) {
  std::map<std::string, double> all;
  for (const auto& metric : nlohmann::json::parse(compared.text("/metrics")))
    all[metric["name"]] = metric["difference"];
  return all;
}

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
  CHECK(patterns >= 20);
}

// Generates programs that are correct on any number of ranks.
class RandomProgram {
 public:
  explicit RandomProgram(std::uint64_t seed) : random_(seed) {}

  std::string text() {
    const auto color = pick({"rank % 2", "floor(rank / 4)", "rank < ranks / 2", "floor(3 * hash(rank))"});
    return steps(1, list(0), fmt::format("groups: {{ g: {{ color: {} }} }}", color));
  }

  std::vector<int> sizes() {
    return std::array<std::vector<int>, 4>{{{4, 8, 16}, {6, 12, 18}, {5, 9, 14}, {4, 9, 16}}}.at(
        random_.below(4));
  }

 private:
  std::string pick(const std::vector<std::string>& choices) {
    return choices[random_.below(static_cast<int>(choices.size()))];
  }

  std::string list(int depth) {
    auto text = step(depth);
    for (int count = 1 + random_.below(3); count > 0; --count) text += ", " + step(depth);
    return text;
  }

  std::string step(int depth) {
    const auto bytes = pick({"8", "100 kB", "4 MB / ranks", "1 kB * (1 + rank)", "200 kB * random"});
    const int number = 1 + random_.below(3);
    const auto group = pick({"", "", ", group: g"});
    const int tag = ++tags_;
    switch (random_.below(depth < 2 ? 14 : 12)) {
      case 0: return "compute: { time: 1 ms / ranks, jitter: 0.2 }";
      case 1:
        return fmt::format("halo: {{ dims: {}, bytes: {}, periodic: {}{} }}", number, bytes,
                           pick({"true", "false"}), group);
      case 2:
        return fmt::format(
            "sendrecv: {{ to: (rank + {0}) % ranks, from: (rank - {0}) % ranks, bytes: {1}, tag: {2} }}",
            number, bytes, tag);
      case 3:
        return fmt::format("{}: {{ bytes: 64{} }}",
                           pick({"allreduce", "bcast", "alltoall", "gatherv", "scan", "alltoallv"}), group);
      case 4:
        return fmt::format(
            "{{ when: rank > 0, send: {{ to: 0, bytes: {0}, tag: {1} }}, else: [{{ repeat: ranks - 1, recv: "
            "{{ from: any, tag: {1} }} }}] }}",
            bytes, tag);
      case 5:
        return fmt::format(
            "{{ when: rank >= {0}, recv: {{ from: rank - {0}, tag: {2} }} }}, {{ when: rank + {0} < ranks, "
            "send: {{ to: rank + {0}, bytes: {1}, tag: {2} }} }}",
            number, bytes, tag);
      case 6:
        return fmt::format(
            "{{ repeat: ceil(log2(ranks)), as: b, steps: [{{ when: 'xor(rank, 2^b) < ranks', sendrecv: {{ "
            "to: 'xor(rank, 2^b)', from: 'xor(rank, 2^b)', bytes: {}, tag: {} }} }}] }}",
            bytes, tag);
      case 7:
        return fmt::format(
            "{{ repeat: 2, as: c, steps: [{{ when: 2 * rank + c + 1 < ranks, recv: {{ from: 2 * rank + c + "
            "1, tag: {1} }} }}] }}, {{ when: rank > 0, send: {{ to: floor((rank - 1) / 2), bytes: {0}, tag: "
            "{1} }} }}",
            bytes, tag);
      case 8:
        return fmt::format("exchange: {{ degree: {}, bytes: 100 kB, spread: 1, seed: {}{} }}", number, tag,
                           group);
      case 9:
        return fmt::format(
            "{{ when: ranks > 1, queue: {{ jobs: {} * ranks, first: {} }}, steps: [compute: {{ time: 1 ms * "
            "random }}] }}",
            number, pick({"leader", "follower"}));
      case 10:
        return fmt::format("{{ when: {}, write: {{ file: f{}, bytes: {} }} }}",
                           pick({"true", "rank == 0", "hash(rank) < 0.5"}), number, bytes);
      case 11:
        return fmt::format(
            "iallreduce: {{ bytes: 8, request: r{0}{1} }}, kernel: {{ flops: 1e9 }}, wait: {{ request: r{0} "
            "}}",
            tag, group);
      default:
        return fmt::format("{{ repeat: {}, steps: [{}] }}", pick({"2", "3", "ceil(log2(ranks))"}),
                           list(depth + 1));
    }
  }

  Random random_;
  int tags_ = 0;
};

TEST_CASE("the model of a random program never deadlocks, on any number of ranks that it accepts") {
  const char* wanted = std::getenv("FORERUN_RANDOM_PROGRAMS");
  int runs = 0;
  int refusals = 0;
  for (int seed = 1; seed <= (wanted != nullptr ? std::atoi(wanted) : 25); ++seed) {
    RandomProgram program(seed);
    const auto text = program.text();
    const Sandbox box;
    INFO("seed ", seed, "\n", text);
    const auto scaled = box.forerun("trace scale -o m.yaml " + traced(box, text, program.sizes()));
    CHECK_MESSAGE(scaled.status == 0, scaled.err);
    // Every send waits for its receive here. The learner does not make dry runs at the larger of these sizes.
    box.write("p.yaml", "extends: gpu-cluster\nmpi: { eager_limit: 0 B, shared_memory_eager_limit: 0 B }");
    for (const int ranks : {1, 2, 3, 7, 11, 17, 22, 33, 48, 97, 100, 256}) {
      if (scaled.status != 0) break;
      const auto output = box.forerun(fmt::format("run p.yaml m.yaml --ranks {}", ranks));
      const bool is_refused = output.status == 2 && output.err == has("the nearest that work");
      ++(is_refused ? refusals : runs);
      CHECK_MESSAGE((is_refused || (output.status == 0 && output.err != has("nothing received"))), ranks,
                    " ranks: ", output.err);
    }
  }
  MESSAGE(runs, " runs, and ", refusals, " refusals");
  CHECK(runs > 3 * refusals);
}

TEST_CASE("the self-check predicts the largest trace from the others, and says when that fails") {
  const Sandbox box;
  const auto steady = learned(box, traced(box, steps(1, ring), {16, 4, 8}));
  CHECK(steady.number("/self_check/from_ranks") == 8);
  CHECK(steady.number("/self_check/ranks") == 16);
  CHECK(steady.number("/self_check/largest_difference") < 1e-3);
  CHECK(learned(box, "4.trace 8.trace 16.trace", "").out == has("Nothing drifts"));

  const auto traces =
      traced(box, steps(1, ring + ", compute: { time: 'if(ranks < 16, 1 ms, 1 s)' }"), {4, 8, 16});
  CHECK(learned(box, traces).number("/self_check/largest_difference") > 0.9);
  CHECK(learned(box, traces, "").out == has("Beyond the traces, trust only"));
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

TEST_CASE("irregular messages fall back to their statistics, and the regular ones beside them do not") {
  const Sandbox box;
  const auto program = steps(
      1,
      "{ repeat: 3, steps: [exchange: { degree: 6, bytes: 5000, spread: 0.3, far: ranks / 2 }, barrier] }, " +
          ring);
  const auto scaled = learned(box, traced(box, program, {32, 64, 128}));
  CHECK(scaled.text("/fallbacks/0/to") == "exchange");
  CHECK(scaled.number("/irregular_messages") == about(6.0 / 7, 0.03));
  const auto all = differences(box.forerun("trace compare w.yaml m.yaml --ranks 1000 --json"));
  for (const char* metric : {"messages", "bytes_sent", "message_sizes"})
    CHECK(std::abs(all.at(metric)) < 0.05);
  CHECK(learned(box, "32.trace 64.trace 128.trace", "").out == has("Fell back"));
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

TEST_CASE(
    "markers in a program's names, paths and host are absent from its anonymous model and its exports") {
  const RecordBox box;
  // Root can give the run a host name of its own.
  const bool has_own_host = box.run("unshare --uts true").status == 0;
  box.write("record.sh", R"sh(
set -e
[ "$1" = own ] && hostname MARKERhost
mkdir MARKERfolder && cp "$(command -v test-secrets)" MARKERfolder/MARKERprogram
for n in 2 3 4; do
  forerun trace record -o MARKER$n -- mpirun.openmpi -n $n MARKERfolder/MARKERprogram "$PWD/MARKERfolder"
done
hostname)sh");
  const auto recorded = box.run(has_own_host ? "unshare --uts bash record.sh own" : "bash record.sh");
  REQUIRE_MESSAGE(recorded.status == 0, recorded.err);
  const auto shown = box.forerun("trace show MARKER4 --json").out;
  CHECK(box.forerun("trace show MARKER4 --dump").out == has(recorded.out.substr(0, recorded.out.find('\n'))));
  for (const char* marker : {"MARKERfile", "MARKERfunction", "MARKERprogram"}) CHECK(shown == has(marker));

  const std::string traces = "MARKER2 MARKER3 MARKER4 --param MARKERsize=1,1,1";
  learned(box, traces);
  for (const char* marker : {"MARKERfile", "MARKERfunction", "MARKERsize"})
    CHECK(read_file(box.path() / "m.yaml") == has(marker));
  CHECK(learned(box, traces, "--anonymize").out == has("What remains"));
  const auto exported = box.shell(
      "set -e; mkdir out; cp m.yaml out; cd out; for to in m.trace m.otf2 m.txt; do forerun trace export "
      "m.yaml --ranks 9 -o $to; done;"
      "forerun trace show m.trace --dump >dump; forerun trace show m.trace --json >shown; grep -c write "
      "dump");
  CHECK_MESSAGE(exported.status == 0, exported.err);
  CHECK(box.shell("grep -rail -e MARKER -e " + box.path().string() + " out; grep -ralw \"$(hostname)\" out")
            .out.empty());
}

TEST_CASE("compare measures each difference, and finds none between a workload and its trace") {
  const Sandbox box;
  const auto half =
      "compute: { time: 1 s }, sendrecv: { to: (rank + 1) % 4, from: (rank - 1) % 4, bytes: 100 }, ";
  box.write("a.yaml",
            steps(4, fmt::format("{0}{0}barrier, barrier, write: {{ file: f, bytes: 1000 }}", half)));
  box.write(
      "b.yaml",
      steps(4,
            fmt::format(
                "{}compute: {{ time: 2 s * (rank == 0) }}, sendrecv: {{ to: (rank + 2) % 4, from: (rank + 2) "
                "% 4, bytes: 400 }}, barrier, allreduce: {{ bytes: 0 }}, write: {{ file: f, bytes: 1100 }}",
                half)));
  const auto all = differences(box.forerun("trace compare a.yaml b.yaml --json"));
  for (const auto& [metric, expected] : std::map<std::string, double>{{"messages", 0},
                                                                      {"bytes_sent", 1.5},
                                                                      {"message_sizes", 0.375},
                                                                      {"matrix", 0.8},
                                                                      {"collectives", 0},
                                                                      {"collective_kinds", 0.5},
                                                                      {"compute_s", -0.25},
                                                                      {"busiest_compute_s", 0.5},
                                                                      {"data_bytes_written", 0.1},
                                                                      {"time_s", 0.5}})
    CHECK_MESSAGE(all.at(metric) == about(expected, 1e-3), metric);
  CHECK(!all.contains("kernels"));

  traced(box, pattern("farm"), {12});
  CHECK(box.forerun("trace compare w.yaml 12.trace").out == has("They agree in every metric"));
  CHECK(box.forerun("trace compare a.yaml b.yaml --platform archer2 --json").text("/platform") == "archer2");
  traced(box, pattern("ring"), {5});
  CHECK(box.forerun("trace compare 5.trace 12.trace").err == has("one has 5 ranks and the other 12"));
  box.write("stuck.yaml", steps(4, "recv: { from: 0 }"));
  CHECK(box.forerun("trace compare a.yaml stuck.yaml").status == 1);
  check_refused(box.forerun("trace compare a.yaml b.yaml --platform nowhere"), {"nowhere"});
}

TEST_CASE("otf2-print reads a model's OTF2 export, and SMPI replays its SimGrid export") {
  const Sandbox box;
  learned(box, traced(box, pattern("periodic-cube"), {8, 27, 64}));
  REQUIRE(box.forerun("trace export m.yaml --ranks 12 -o m.otf2").status == 0);
  const auto printed = box.shell(
      "otf2-print -Werror -A m.otf2 >all && grep -c '^MPI_IRECV .*Length: 80000' all && grep -c "
      "'^IO_OPERATION_COMPLETE' all");
  CHECK(printed.err.empty());
  CHECK(printed.out == fmt::format("{}\n{}\n", 12 * 20 * 6, 12 * 2));

  box.write("p.xml", R"(<?xml version="1.0"?><!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1"><cluster id="c" prefix="n" suffix="" radical="0-11" speed="1Gf" bw="1GBps" lat="1us"/></platform>)");
  REQUIRE(box.forerun("trace export m.yaml --ranks 12 -o m.txt").status == 0);
  const auto replayed = box.shell("smpirun -np 12 -platform p.xml -replay m.txt");
  CHECK(replayed.status == 0);
  CHECK(replayed.err == has("Simulation time"));
}

TEST_CASE("an OTF2 export reads back as its workload, and replaces only an archive") {
  const Sandbox box;
  box.write("w.yaml", steps(6,
                            "compute: { time: 1 ms }, halo: { dims: 2, bytes: 900 }, iallreduce: { bytes: "
                            "80, group: g, request: r }, "
                            "{ when: rank > 0, send: { to: 0, bytes: rank, mode: synchronous }, else: [{ "
                            "repeat: 5, recv: { from: any } }] }, "
                            "wait: { request: r }, bcast: { bytes: 1 kB, root: 1 }, reduce: { bytes: 8 }, "
                            "gather: { bytes: 10 }, scatter: { bytes: 11 }, "
                            "allgather: { bytes: 9 }, alltoall: { bytes: 7 }, scan: { bytes: 16 }, exscan: { "
                            "bytes: 24 }, gatherv: { bytes: 3 }, "
                            "scatterv: { bytes: 4 }, allgatherv: { bytes: 5 }, alltoallv: { bytes: 6 }, "
                            "reduce_scatter: { bytes: 8 }, barrier",
                            "groups: { g: { color: rank % 2 } }"));
  REQUIRE(box.forerun("trace export w.yaml --format otf2 -o archive").status == 0);
  // A receive from any rank comes back with a sender, which moves the time a little.
  for (const auto& [metric, difference] : differences(box.forerun("trace compare w.yaml archive --json")))
    CHECK_MESSAGE(std::abs(difference) <= (metric == "time_s" ? 0.01 : 0), metric);
  check_refused(box.forerun("trace export w.yaml -o archive/traces.otf2"), {"already exists"});
  CHECK(box.forerun("trace export w.yaml --ranks 8 --force -o archive/traces.otf2").status == 0);
  check_refused(box.forerun("trace export w.yaml --force -o archive.otf2"), {"archive, which exists"});
}

TEST_CASE("an exchange has the degree and the sizes that it is given, and needs name the nearest ranks") {
  const auto platform = plain_platform(500);
  const auto exchanged =
      predict(platform, steps(500, "exchange: { degree: 4.5, bytes: 1000, spread: 0.5, far: 20 }"));
  CHECK(exchanged.number("/messages") == about(2250, 0.03));
  CHECK(exchanged.number("/bytes_sent") == about(2.25e6, 0.05));
  CHECK(predict(platform, steps(1, "exchange: { degree: 3, bytes: 8 }")).number("/messages") == 0);
  CHECK(predict(platform, steps(12, "compute: { time: 'dims(ranks, 3, 0) + 10 * dims(ranks, 2, 1)' }"))
            .time() == 33);
  const std::string needs = "params: { n: 60 }\nneeds: { a divisor of n: n % ranks == 0 }";
  CHECK(predict(platform, steps(12, "barrier", needs)).status == 0);
  check_refused(predict(platform, steps(13, "barrier", needs)), {"needs a divisor of n", "are 12 and 15"});
  check_refused(predict(platform, steps(61, "barrier", needs)), {"works is 60"});
}

TEST_CASE("a queue's leader may send the first jobs unasked, and work on each result") {
  const auto run = predict(plain_platform(4),
                           steps(4,
                                 "{ queue: { jobs: 5, first: leader, leader: 1, request: 10, reply: 100, "
                                 "stop: 1, leader_time: 1 s }, steps: [compute: { time: 10 s }] }"));
  CHECK(run.number("/messages") == 5 + 5 + 3);
  CHECK(run.number("/bytes_sent") == 553);
  CHECK(run.time() == about(23));
}

}  // namespace
}  // namespace forerun::test
