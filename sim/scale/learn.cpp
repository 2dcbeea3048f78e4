#include "scale/learn.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"
#include "scale/bursts.hpp"
#include "scale/needs.hpp"

namespace forerun::scale {
namespace {

// Returns the channels whose rules the next smaller run does not confirm. Any single message fits some rule,
// so a channel is regular only if most of its messages in the smaller run follow the same rules.
std::set<int> unconfirmed_channels(const Columns& columns, const Evidence& evidence) {
  int run = evidence.largest();
  while (run > 0 && evidence.runs[run].ranks() == evidence.runs.back().ranks()) --run;
  // Events that joined the largest run's columns, and all events.
  std::map<int, std::pair<double, double>> counts;
  for (const auto& column : columns) {
    for (const Place place : column.places[run]) {
      auto& [joined, all] = counts[evidence.runs[run].at(place).channel];
      joined += column.leader == evidence.largest() ? 1 : 0;
      ++all;
    }
  }
  // A loop that is longer on fewer ranks leaves events of the smaller run unmatched. The channel is still
  // regular if nearly all columns of the largest run have a match.
  std::set<int> unconfirmed;
  std::map<int, std::pair<double, double>> own;
  for (const auto& column : columns) {
    if (column.places.back().empty()) continue;
    auto& [joined, all] = own[evidence.runs.back().at(column.places.back().front()).channel];
    joined += column.places[run].empty() ? 0 : 1;
    ++all;
  }
  for (const auto& [channel, count] : own) {
    if (channel != none && count.first < 0.9 * count.second &&
        counts[channel].first < 0.8 * counts[channel].second)
      unconfirmed.insert(channel);
  }
  return unconfirmed;
}

void count_steps(const std::vector<Step>& steps, std::map<std::string, int>& counts) {
  for (const auto& step : steps) {
    if (!step.repeat.empty()) ++counts["repeat"];
    if (!step.verb.empty()) ++counts[step.verb];
    count_steps(step.body, counts);
  }
}

std::vector<Fallback> fallbacks_of(const std::set<int>& irregular, const Run& run,
                                   const Vocabulary& vocabulary, bool has_queue, bool is_anonymous) {
  std::map<int, double> counts;
  double all = 0;
  for (const auto& course : run.courses) {
    for (const auto& event : course.events) {
      all += event.channel != none ? 1 : 0;
      if (irregular.contains(event.channel)) ++counts[event.channel];
    }
  }
  const auto hubs = hubs_of(run);
  std::vector<Fallback> fallbacks;
  for (const auto& [channel, count] : counts) {
    const auto& [tag, caller] = vocabulary.channels[channel];
    auto what = is_anonymous     ? fmt::format("part {}", fallbacks.size() + 1)
                : tag == any_tag ? "several tags"
                : tag < 0        ? "NCCL"
                                 : fmt::format("tag {}", tag);
    if (!is_anonymous && !caller.empty()) what += " in " + caller;
    fallbacks.push_back({what, has_queue && hubs.contains(channel), count / all});
  }
  return fallbacks;
}

// Returns the keys that give the placement of the ranks and the memory that they need.
Keys settings_of(const Evidence& evidence) {
  const Run& largest = evidence.runs.back();
  Keys settings{{"ranks", std::to_string(largest.ranks())}};
  for (const char* key : {"ranks_per_node", "ranks_per_gpu", "threads_per_rank"}) {
    const auto found = largest.settings.find(key);
    if (found != largest.settings.end() && parse_number(found->second)) settings.emplace_back(*found);
  }
  Terms terms(evidence);
  std::string memory;
  for (const std::string kind : {"host", "gpu"}) {
    std::vector<Sample> samples;
    for (int run = 0; run <= evidence.largest(); ++run) {
      const auto& given = evidence.runs[run].settings;
      if (const auto found = given.find("memory." + kind); found != given.end())
        samples.push_back({{run}, parse_number(found->second).value_or(0)});
    }
    if (!samples.empty())
      memory +=
          fmt::format("{}{}: '{}'", memory.empty() ? "" : ", ", kind, fit_law(samples, {}, 0, terms).text);
  }
  if (!memory.empty()) settings.emplace_back("memory", "{ " + memory + " }");
  return settings;
}

void add_head(Draft& draft, const Evidence& evidence) {
  std::vector<std::string> sizes;
  for (const auto& run : evidence.runs) sizes.push_back(with_commas(run.ranks()));
  draft.remark = "Written by forerun trace scale. Use --ranks to run this model on another number of ranks.";
  draft.notes = {fmt::format("This model was learned from traces of {} ranks.", listed(sizes))};
  draft.settings = settings_of(evidence);
  auto params = evidence.grid.definitions();
  for (const auto& [name, value] : evidence.runs.back().params)
    params.emplace(params.begin(), name, fmt::format("{}", value));
  draft.params.insert(draft.params.begin(), params.begin(), params.end());
  if (draft.steps.empty()) draft.steps.push_back({.verb = "sleep", .keys = {{"time", "0"}}});
}

std::vector<std::string> cautions_of(const Drafted& drafted, const Evidence& evidence) {
  std::vector<std::string> cautions;
  const Shape& shape = evidence.shapes.back();
  if (evidence.grid.width == 0 &&
      *std::min_element(shape.extents.begin(), shape.extents.begin() + shape.axes) < 3)
    cautions.emplace_back(
        "The largest trace has a grid axis of fewer than 3 ranks, so a non-periodic grid may have been "
        "mistaken for a periodic one.");
  if (drafted.has_rough_ranks)
    cautions.emplace_back(
        "For some calls, no rule was found for which ranks make them, so those ranks are approximated.");
  if (evidence.splits.has_stand_ins())
    cautions.emplace_back(
        "For some communicators, no rule was found for their members, so blocks of consecutive ranks are "
        "used instead.");
  const auto& omissions = evidence.vocabulary.omissions;
  if (!omissions.empty())
    cautions.push_back(fmt::format("The model leaves out {}.", listed({omissions.begin(), omissions.end()})));
  return cautions;
}

}  // namespace

void require_free_name(const std::string& name) {
  Scope().define(name, static_cast<double*>(nullptr));
  std::set<std::string> taken{"rank", "ranks", "random", "peer", "job", "x", "y",
                              "z",    "w",     "nx",     "ny",   "nz",  "nw"};
  for (int depth = 0; depth < deepest_nest; ++depth) taken.insert(counter_name(depth));
  if (taken.contains(name) || name.starts_with("rounds") || name.starts_with("ROUNDS") ||
      name.find("GROUP") != std::string::npos)
    throw InputError({}, fmt::format("the name {} is reserved in learned models", name),
                     "choose another name, such as n or cells");
}

// Each attempt may find more irregular channels. The loop ends because at worst all channels are irregular,
// and then nothing is left that can fail.
Model learn(const Runs& runs, Vocabulary& vocabulary, bool is_anonymous) {
  auto irregular = queue_channels(runs.back(), vocabulary);
  while (true) {
    const Runs condensed = with_bursts(runs, irregular, vocabulary);
    auto [evidence, columns, more] = align(condensed, vocabulary);
    if (more.empty()) more = unconfirmed_channels(columns, evidence);
    Drafted drafted{.irregular = more};
    if (drafted.irregular.empty())
      drafted = draft_steps(with_waits_and_work(std::move(columns), evidence), evidence, is_anonymous);
    add_head(drafted.draft, evidence);
    if (drafted.irregular.empty()) settle_needs(drafted, evidence);
    if (!drafted.irregular.empty()) {
      irregular.merge(drafted.irregular);
      irregular = with_whole_queues(irregular, runs.back());
      continue;
    }
    Model model{.grid = evidence.grid.description(), .cautions = cautions_of(drafted, evidence)};
    count_steps(drafted.draft.steps, model.steps);
    for (const auto& [need, condition] : drafted.draft.needs) model.needs.push_back(need);
    model.fallbacks =
        fallbacks_of(irregular, runs.back(), vocabulary, model.steps.contains(queue_verb), is_anonymous);
    if (model.steps.contains(exchange_verb))
      drafted.draft.notes.emplace_back(
          "Irregular messages are replaced by random ones with the same statistics.");
    std::ranges::copy(model.cautions, std::back_inserter(drafted.draft.notes));
    model.text = write(drafted.draft).text;
    return model;
  }
}

}  // namespace forerun::scale
