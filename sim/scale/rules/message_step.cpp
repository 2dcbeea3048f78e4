// Builds the step for a send or a receive: its peer, the ranks that run it, and its size.
#include <algorithm>

#include "scale/rules/guards.hpp"
#include "scale/rules/step.hpp"

namespace forerun::scale {
namespace {

struct PeerCandidate {
  Peer peer;
  PeerText text;
  bool is_constant;
};

// Returns the candidate peer rules. A progression starts from the iteration in which its counter is 0.
std::vector<PeerCandidate> peer_candidates(const StepData& data, bool skips_self) {
  const TraceSet& trace_set = data.trace_set();
  std::vector<PeerCandidate> candidates;
  const auto add_from = [&](const std::string& counter, std::initializer_list<Progression> progressions) {
    const auto origin =
        std::find_if(data.instances.rbegin(), data.instances.rend(), [&](const StepInstance& instance) {
          data.evaluator.move_to(instance.point);
          return data.evaluator[counter]() == 0;
        });
    for (const Peer& peer : origin->column->peers) {
      for (const auto progression : progressions) {
        if (peer.after(progression, 1))
          candidates.push_back(
              {peer, peer.text(trace_set.grid, data.context.split != 0, skips_self, progression, counter),
               progression == Progression::constant});
      }
    }
  };
  add_from("0", {Progression::constant});
  for (const auto& counter : data.context.counters())
    add_from(counter, {Progression::doubling, Progression::counting});
  std::ranges::stable_partition(
      candidates, [](const PeerCandidate& candidate) { return candidate.peer.rule != Peer::Rule::anyone; });
  return candidates;
}

struct Trial {
  Membership ranks;
  int misses = 0;  // wrong peers in the smaller runs
};

// Tests a candidate on all runs. Returns nothing if the candidate gives a wrong peer in the largest run.
std::optional<Trial> test_candidate(const PeerCandidate& candidate, const StepData& data) {
  const bool is_any = candidate.peer.rule == Peer::Rule::anyone;
  const Expression& peer = data.evaluator[is_any ? "0" : candidate.text.peer];
  const Expression& exists = data.evaluator[join_conditions(candidate.text.conditions)];
  Trial trial;
  for (const auto& instance : data.instances) {
    if (data.context.without_repeats(instance.point) != instance.point) continue;
    auto place = instance.event_refs().begin();
    for (Rank rank = 0; rank < data.trace_set().runs[instance.point.run].ranks(); ++rank) {
      if (data.trace_set().splits.position(data.context.split, instance.point.run, rank).member == none)
        continue;
      data.evaluator.move_to(instance.at(rank), data.context.split);
      if (place == instance.event_refs().end() || place->rank != rank) {
        if (exists() != 0) trial.ranks.out.push_back(instance.at(rank));
      } else if (const int actual = data.event(instance, *place++).peer;
                 is_any || (exists() != 0 && peer() == actual)) {
        trial.ranks.in.push_back(instance.at(rank));
      } else if (instance.point.run == data.trace_set().largest()) {
        return std::nullopt;
      } else {
        ++trial.misses;
      }
    }
  }
  return trial;
}

// Both neighbours along a periodic axis of two ranks are the same rank, and a program may then send to it
// only once. Returns the condition for a longer axis if that explains which runs have the message.
std::string long_axis_condition(const Membership& ranks, const StepContext& context, Evaluator& evaluator) {
  if (context.axis == none || ranks.out.empty()) return {};
  const auto condition = evaluator.trace_set().grid.extent(context.axis) + " > 2";
  const auto holds = [&](const Point& point) {
    evaluator.move_to(point, context.split);
    return evaluator[condition]() != 0;
  };
  return std::ranges::all_of(ranks.in, holds) && std::ranges::none_of(ranks.out, holds) ? condition : "";
}

}  // namespace

std::optional<Step> message_step(const StepData& data, bool skips_self) {
  const EventType& type = data.trace_set().type_of(*data.instances.back().column);
  std::optional<Step> best;
  int min_misses = 0;
  StepContext context = data.context;
  for (const auto& candidate : peer_candidates(data, skips_self)) {
    if (best && min_misses == 0) break;
    const auto trial = test_candidate(candidate, data);
    if (!trial || (best && trial->misses >= min_misses)) continue;
    StepContext candidate_context = data.context;
    candidate_context.axis = candidate.peer.axis();
    const bool has_distance = candidate.is_constant && candidate.peer.rule <= Peer::Rule::flip;
    const int distance =
        std::abs(std::ranges::max(candidate.peer.by, {}, [](int by) { return std::abs(by); }));
    const auto guard =
        fit_guard(trial->ranks, candidate_context, has_distance ? distance : 0, data.evaluator);
    if (!guard) continue;
    best = {.when = join_conditions({*guard, join_conditions(candidate.text.conditions)}),
            .action = type.action,
            .keys = {{type.role == EventType::Role::send ? "to" : "from", candidate.text.peer}}};
    if (type.role == EventType::Role::send)
      best->when_sent = long_axis_condition(trial->ranks, candidate_context, data.evaluator);
    min_misses = trial->misses;
    context = candidate_context;
  }
  if (best && type.role == EventType::Role::send)
    best->keys.emplace_back(
        "bytes", fit_quantity(data.samples(0), context, RankSpread::kept, data.evaluator).jittered());
  return best;
}

}  // namespace forerun::scale
