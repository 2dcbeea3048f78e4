// Learns a model whose steps follow exact rules, from the aligned calls of all runs.
#include <fmt/core.h>

#include <algorithm>

#include "scale/learn.hpp"
#include "scale/rules/queues.hpp"
#include "scale/rules/rank_constraints.hpp"

namespace forerun::scale {
namespace {

// Returns the channels whose rules the next smaller run does not confirm. Any single message fits some rule,
// so a channel is regular only if most of its messages in the smaller run follow the same rules.
std::set<int> unconfirmed_channels(const Columns& columns, const TraceSet& trace_set) {
  int run = trace_set.largest();
  while (run > 0 && trace_set.runs[run].ranks() == trace_set.runs.back().ranks()) --run;
  // Events that joined the largest run's columns, and all events.
  std::map<int, std::pair<double, double>> counts;
  for (const auto& column : columns) {
    for (const EventRef place : column.event_refs[run]) {
      auto& [joined, total] = counts[trace_set.runs[run].at(place).channel];
      joined += column.leader == trace_set.largest() ? 1 : 0;
      ++total;
    }
  }
  // A loop that is longer on fewer ranks leaves events of the smaller run unmatched. The channel is still
  // regular if nearly all columns of the largest run have a match.
  std::set<int> unconfirmed;
  std::map<int, std::pair<double, double>> column_counts;
  for (const auto& column : columns) {
    if (column.event_refs.back().empty()) continue;
    auto& [joined, total] = column_counts[trace_set.runs.back().at(column.event_refs.back().front()).channel];
    joined += column.event_refs[run].empty() ? 0 : 1;
    ++total;
  }
  for (const auto& [channel, count] : column_counts) {
    if (channel != none && count.first < 0.9 * count.second &&
        counts[channel].first < 0.8 * counts[channel].second)
      unconfirmed.insert(channel);
  }
  return unconfirmed;
}

std::string name_of_channel(int channel, const SymbolTable& symbols) {
  const auto& [tag, caller] = symbols.channels[channel];
  const auto label = tag == any_tag ? "several tags" : tag < 0 ? "NCCL" : fmt::format("tag {}", tag);
  return caller.empty() ? label : label + " in " + caller;
}

std::vector<Fallback> describe_queues(const std::set<int>& queues, const Run& run, const SymbolTable& symbols,
                                      bool is_anonymous) {
  std::map<int, double> counts;
  double total = 0;
  for (const auto& trace : run.rank_traces) {
    for (const auto& event : trace.events) {
      total += event.channel != none ? 1 : 0;
      if (queues.contains(event.channel)) ++counts[event.channel];
    }
  }
  std::vector<Fallback> fallbacks;
  fallbacks.reserve(counts.size());
  for (const auto& [channel, count] : counts)
    fallbacks.push_back(
        {is_anonymous ? fmt::format("part {}", fallbacks.size() + 1) : name_of_channel(channel, symbols),
         queue_action, "a work queue", count / total});
  return fallbacks;
}

void scale_compute(std::vector<Step>& steps) {
  for (Step& step : steps) {
    if (step.is_timed_compute()) step.keys.front().second = "work_share * (" + step.keys.front().second + ")";
    scale_compute(step.body);
  }
}

std::vector<std::string> collect_cautions(const BuildResult& result, const TraceSet& trace_set) {
  std::vector<std::string> cautions;
  const Shape& shape = trace_set.shapes.back();
  if (trace_set.grid.width == 0 &&
      *std::min_element(shape.extents.begin(), shape.extents.begin() + shape.axes) < 3)
    cautions.emplace_back(
        "The largest trace has a grid axis of fewer than 3 ranks, so a non-periodic grid may have been "
        "mistaken for a periodic one.");
  if (result.has_approximate_ranks)
    cautions.emplace_back(
        "For some calls, no rule was found for which ranks make them, so those ranks are approximated.");
  if (trace_set.splits.has_approximations())
    cautions.emplace_back(
        "For some communicators, no rule was found for their members, so blocks of consecutive ranks are "
        "used instead.");
  return cautions;
}

// Returns nothing if the dry runs fail, which adds the channels at fault to `result.irregular`.
std::optional<Model> model_of(BuildResult& result, const Runs& runs, const TraceSet& trace_set,
                              SymbolTable& symbols) {
  auto params = trace_set.grid.definitions();
  params.insert(
      params.end(),
      {{"compute_factor", "1"}, {imbalance_param, "0"}, {"work_share", "compute_factor * (1 + imbalance)"}});
  result.draft.params.insert(result.draft.params.begin(), params.begin(), params.end());
  scale_compute(result.draft.steps);
  Model model =
      finished({.draft = std::move(result.draft), .grid = trace_set.grid.description()}, runs, symbols);
  result.draft = std::move(model.draft);
  find_rank_constraints(result, trace_set);
  if (!result.irregular.empty()) return std::nullopt;
  model.draft = std::move(result.draft);
  for (const auto& caution : collect_cautions(result, trace_set)) {
    model.cautions.push_back(caution);
    model.draft.notes.push_back(caution);
  }
  return model;
}

}  // namespace

// A channel without a rule may still be a work queue, and then the next attempt treats it as one.
std::optional<Model> learn_rules(const Runs& runs, SymbolTable& symbols, bool is_anonymous,
                                 std::string& obstacle) {
  obstacle = "the program makes one-sided calls";
  for (int type = 0; type < symbols.event_types.size(); ++type) {
    if (symbols.event_types[type].role == EventType::Role::access) return std::nullopt;
  }
  const auto hubs = find_hubs(runs.back());
  for (auto queues = queue_channels(runs.back(), symbols);;) {
    const Runs condensed = queues.empty() ? Runs() : with_queue_segments(runs, queues, symbols);
    auto [trace_set, columns, irregular] = align(queues.empty() ? runs : condensed, symbols);
    if (irregular.empty()) irregular = unconfirmed_channels(columns, trace_set);
    BuildResult result{.irregular = irregular};
    if (result.irregular.empty())
      result = build_steps(with_waits_and_work(std::move(columns), trace_set), trace_set, is_anonymous);
    if (auto model = result.irregular.empty() ? model_of(result, runs, trace_set, symbols) : std::nullopt) {
      model->fallbacks = describe_queues(queues, runs.back(), symbols, is_anonymous);
      return model;
    }
    const auto odd =
        std::ranges::find_if(result.irregular, [&](int channel) { return !hubs.contains(channel); });
    if (odd != result.irregular.end()) {
      obstacle = is_anonymous || *odd == none
                     ? "some calls follow no rule"
                     : fmt::format("the messages with {} follow no rule", name_of_channel(*odd, symbols));
      return std::nullopt;
    }
    queues.merge(result.irregular);
    queues = with_whole_queues(queues, runs.back());
  }
}

}  // namespace forerun::scale
