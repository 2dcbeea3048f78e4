#include "scale/model.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"
#include "scale/learn.hpp"
#include "scale/rules/scaling_model.hpp"
#include "scale/sites/tables.hpp"

namespace forerun::scale {
namespace {

constexpr const char* size_param = "size_factor";

void count_steps(const std::vector<Step>& steps, std::map<std::string, int>& counts) {
  for (const auto& step : steps) {
    if (!step.repeat.empty()) ++counts["repeat"];
    if (!step.action.empty()) ++counts[step.action];
    count_steps(step.body, counts);
  }
}

void multiply_message_sizes(std::vector<Step>& steps) {
  for (Step& step : steps) {
    for (auto& [key, value] : step.keys) {
      if (key == "bytes" && (step.action == "send" || step.action == "isend"))
        value = fmt::format("{} * ({})", size_param, value);
    }
    multiply_message_sizes(step.body);
  }
}

Values without_trend(Values values, const SizeAxis& axis) {
  for (std::size_t i = axis.traced; i < values.size(); ++i) values[i] = values[i - 1];
  return values;
}

// Returns the settings whose keys start with `prefix` as a YAML map, or nothing if there are none.
std::string settings_under(const std::map<std::string, std::string>& settings, const std::string& prefix) {
  std::map<std::string, std::string> entries;
  for (const auto& [key, value] : settings) {
    if (!key.starts_with(prefix)) continue;
    const auto name = key.substr(prefix.size(), key.find('.', prefix.size()) - prefix.size());
    entries[name] = key == prefix + name ? value : settings_under(settings, prefix + name + ".");
  }
  std::string text;
  for (const auto& [name, value] : entries)
    text += fmt::format("{}{}: {}", text.empty() ? "" : ", ", name, value);
  return text.empty() ? text : "{ " + text + " }";
}

// Returns the keys that give the placement of the ranks, the memory that they need, and their processor.
KeyValues fit_settings(const Runs& runs, SymbolTable& symbols) {
  const Run& largest = runs.back();
  KeyValues settings{{"ranks", std::to_string(largest.ranks())}};
  for (const char* key : {"ranks_per_node", "ranks_per_gpu", "threads_per_rank"}) {
    const auto setting = largest.settings.find(key);
    if (setting != largest.settings.end() && parse_number(setting->second)) settings.emplace_back(*setting);
  }
  std::string memory;
  for (const std::string kind : {"host", "gpu"}) {
    std::vector<Sample> samples;
    for (int run = 0; run < std::ssize(runs); ++run) {
      const auto& run_settings = runs[run].settings;
      if (const auto setting = run_settings.find("memory." + kind); setting != run_settings.end())
        samples.push_back({{run}, parse_number(setting->second).value_or(0)});
    }
    if (samples.empty()) continue;
    const TraceSet trace_set(runs, symbols, Grid());
    Evaluator evaluator(trace_set);
    memory += fmt::format("{}{}: '{}'", memory.empty() ? "" : ", ", kind,
                          fit_scaling_model(samples, {}, 0, evaluator).text);
  }
  if (!memory.empty()) settings.emplace_back("memory", "{ " + memory + " }");
  if (const auto processor = settings_under(largest.settings, "recorded_on."); !processor.empty())
    settings.emplace_back("recorded_on", processor);
  return settings;
}

}  // namespace

void require_free_name(const std::string& name) {
  Scope().define(name, static_cast<double*>(nullptr));
  std::set<std::string> taken{"rank",
                              "ranks",
                              "random",
                              "peer",
                              "job",
                              "x",
                              "y",
                              "z",
                              "w",
                              "nx",
                              "ny",
                              "nz",
                              "nw",
                              "compute_factor",
                              imbalance_param,
                              "work_share",
                              "local_size",
                              size_param};
  for (int depth = 0; depth < max_loop_depth; ++depth) taken.insert(counter_name(depth));
  if (taken.contains(name) || name.starts_with("rounds") || name.starts_with("turns") ||
      name.starts_with("ROUNDS") || name.find("GROUP") != std::string::npos)
    throw InputError({}, fmt::format("the name {} is reserved in learned models", name),
                     "choose another name, such as n or cells");
}

Model finished(Model model, const Runs& runs, SymbolTable& symbols) {
  ModelDescription& draft = model.draft;
  if (model.sizes.empty()) model.sizes = rank_counts(runs);
  std::vector<std::string> sizes;
  for (const auto& run : runs) sizes.push_back(format_integer(run.ranks()));
  sizes.erase(std::ranges::unique(sizes).begin(), sizes.end());
  draft.notes.insert(draft.notes.begin(),
                     fmt::format("This model was learned from traces of {} ranks.", join_words(sizes)));
  draft.settings = fit_settings(runs, symbols);
  for (const auto& [name, value] : runs.back().params)
    draft.params.emplace(draft.params.begin(), name, fmt::format("{}", value));
  if (draft.steps.empty()) draft.steps.push_back({.action = "sleep", .keys = {{"time", "0"}}});
  count_steps(draft.steps, model.steps);
  if (const auto& left_out = symbols.left_out; !left_out.empty())
    model.cautions.push_back(
        fmt::format("The model leaves out {}.", join_words({left_out.begin(), left_out.end()})));
  std::ranges::copy(model.cautions, std::back_inserter(draft.notes));
  return model;
}

// A model with rules has the spread of its compute already. What remains is noise, which has no trend.
void Model::set_imbalance(std::span<const double> by_run) {
  const SizeAxis axis(size_variable, sizes);
  std::vector<double> slowdowns(sizes.size());
  for (std::size_t run = 0; run < sizes.size(); ++run) slowdowns[run] = 1 + by_run[run];
  const Values values = axis.extrapolate(slowdowns, Trend::imbalance).values;
  const auto table = axis.text(is_by_site ? values : without_trend(values, axis));
  std::ranges::find(draft.params, imbalance_param, &KeyValues::value_type::first)->second =
      table == "1" ? "0" : table + " - 1";
}

void Model::scale_messages(const std::vector<double>& by_run) {
  const SizeAxis axis(size_variable, sizes);
  draft.params.emplace_back(size_param,
                            axis.text(without_trend(axis.extrapolate(by_run, Trend::size).values, axis)));
  multiply_message_sizes(draft.steps);
}

// More ranks with the same share of the data change the program much less than smaller shares do.
std::string Model::doublings(int largest_ranks) const {
  if (size_variable == "ranks") return fmt::format("max(0, log2(ranks / {}))", largest_ranks);
  return fmt::format("max(0, log2(ranks / {}) / 4, log2({} / {}), log2({} / {}))", largest_ranks,
                     size_variable, number_text(std::ranges::max(sizes)),
                     number_text(std::ranges::min(sizes)), size_variable);
}

}  // namespace forerun::scale
