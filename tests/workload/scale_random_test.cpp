// Learns models from random programs, and runs them on many numbers of ranks.
#include <fmt/core.h>

#include <array>

#include "core/random.hpp"
#include "workload/scale_support.hpp"

namespace forerun::test {
namespace {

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
      CHECK_MESSAGE((is_refused || (output.status == 0 && output.err != has("never received"))), ranks,
                    " ranks: ", output.err);
    }
  }
  MESSAGE(runs, " runs, and ", refusals, " refusals");
  CHECK(runs > 3 * refusals);
}

}  // namespace
}  // namespace forerun::test
