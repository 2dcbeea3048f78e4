#include "model/mpi/algorithms/stages.hpp"

#include <algorithm>
#include <utility>

namespace forerun::model::collective {
namespace {

// About this many of a member's messages are routed as a sample.
constexpr std::size_t max_samples = 128;

// All rounds of a ring are the same, and the rounds of a neighbour exchange alternate between two kinds.
void add_round(std::vector<Stage>& rounds, Stage round) {
  if (round.peers.empty()) return;
  round.messages = static_cast<int>(round.peers.size());
  for (std::size_t back = 1; back <= std::min<std::size_t>(2, rounds.size()); ++back) {
    if (auto& earlier = rounds[rounds.size() - back];
        earlier.peers == round.peers && earlier.bytes == round.bytes) {
      ++earlier.rounds;
      return;
    }
  }
  rounds.push_back(std::move(round));
}

// Takes the middle item of each of several equal parts.
std::vector<int> sample(const std::vector<int>& items, std::size_t max_count) {
  std::vector<int> samples(std::min(items.size(), max_count));
  for (std::size_t i = 0; i < samples.size(); ++i)
    samples[i] = items[(2 * i + 1) * items.size() / (2 * samples.size())];
  return samples;
}

}  // namespace

std::vector<Stage> stages_of(Plan plan, const std::function<Bytes(const Step&)>& size_of) {
  std::vector<Stage> rounds;
  Stage round;
  while (const Step* step = plan.next()) {
    if (step->kind == Step::Kind::wait) {
      add_round(rounds, std::exchange(round, {}));
    } else if (const Bytes bytes = size_of(*step); step->kind == Step::Kind::send) {
      round.bytes = bytes;
      round.peers.push_back(step->peer);
    }
  }
  add_round(rounds, std::move(round));

  const auto stride = static_cast<std::ptrdiff_t>(divide_up(rounds.size(), max_samples));
  std::vector<Stage> stages;
  for (auto first = rounds.begin(); first != rounds.end();) {
    const auto end =
        std::find_if(first, first + std::min(stride, rounds.end() - first), [&](const Stage& other) {
          return std::tie(other.rounds, other.messages, other.bytes) !=
                 std::tie(first->rounds, first->messages, first->bytes);
        });
    Stage& stage = stages.emplace_back(first[(end - first) / 2]);
    stage.rounds *= static_cast<int>(end - first);
    stage.peers = sample(stage.peers, divide_up(max_samples, rounds.size()));
    first = end;
  }
  return stages;
}

}  // namespace forerun::model::collective
