#include "analysis/scaling.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/split.hpp>
#include <cmath>
#include <ranges>

#include "analysis/listing.hpp"
#include "core/arithmetic.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "model/cpu/recorded_cpu.hpp"
#include "scale/learn.hpp"
#include "scale/matching.hpp"
#include "scale/params.hpp"
#include "workload/jobs.hpp"

namespace forerun::analysis {
namespace {

using scale::Run;
using scale::Runs;

constexpr std::size_t min_sizes = 3;

// Returns each parameter's value for each trace, by name. An anonymous model replaces the names with numbers.
std::map<std::string, std::vector<double>> read_params(const ScaleRequest& request) {
  std::map<std::string, std::vector<double>> by_name;
  for (const auto& text : request.params) {
    const auto equals = std::min(text.find('='), text.size());
    const auto name = request.is_anonymous ? fmt::format("size{}", by_name.size() + 1)
                                           : std::string(trimmed(text.substr(0, equals)));
    std::vector<std::string> words;
    boost::split(words, text.substr(std::min(equals + 1, text.size())),
                 [](char letter) { return letter == ','; });
    std::vector<double> values(words.size());
    std::ranges::transform(words, values.begin(),
                           [](const auto& word) { return parse_number(trimmed(word)).value_or(0); });
    if (values.size() == 1) values.resize(request.traces.size(), values.front());
    if (values.size() != request.traces.size() || std::ranges::min(values) <= 0)
      throw InputError({},
                       fmt::format("--param {} needs a positive number for each of the {} traces", text,
                                   request.traces.size()),
                       "give them in the order of the traces, as in n=100,200,400, or one for all");
    scale::require_free_name(name);
    if (!by_name.emplace(name, values).second)
      throw InputError({}, fmt::format("--param {} is given twice", name));
  }
  return by_name;
}

using Settings = std::map<std::string, std::string>;

std::optional<int> count_in(const Settings& settings, std::string_view key) {
  const auto found = settings.find(std::string(key));
  return found != settings.end() ? std::optional(std::stoi(found->second)) : std::nullopt;
}

// A model's times are those of one thread, on a node where each recorded thread was a rank.
void describe_for_one_thread(Settings& settings, int threads, std::optional<int> ranks_on_host) {
  const std::string sharers = "recorded_on.ranks_per_node";
  std::erase_if(settings, [](const auto& setting) { return setting.first == recorded_threads.name; });
  if (threads > 1) settings.emplace("threads_per_rank", std::to_string(threads));
  const auto ranks = settings.contains(sharers) ? count_in(settings, sharers) : ranks_on_host;
  if (ranks && std::ranges::any_of(settings | std::views::keys, model::describes_recorded_cpu))
    settings[sharers] = std::to_string(std::int64_t{*ranks} * threads);
}

Run read_trace(const std::string& name, scale::SymbolTable& symbols, std::vector<std::string>& warnings) {
  if (const auto tree = workload::load_workload(name, {});
      tree.find("trace") == nullptr && reacts_to_outcomes(tree))
    throw InputError({}, name + " reacts to what it receives, so its operations differ from run to run",
                     "make one with forerun trace export");
  Listing listing({.workload = name});
  const auto facts = listing.facts();
  for (const auto& warning : facts.warnings) warnings.push_back(fmt::format("{}: {}", name, warning));
  const int threads = count_in(facts.settings, recorded_threads.name).value_or(1);
  Run run = scale::read_run(listing.program(), threads, symbols);
  run.name = name;
  run.settings = facts.settings;
  std::map<int, int> ranks_on;
  for (const int host : facts.job.recorded_hosts) ++ranks_on[host];
  if (ranks_on.size() > 1) run.settings.emplace("ranks_per_node", std::to_string(ranks_on.begin()->second));
  describe_for_one_thread(run.settings, threads,
                          ranks_on.empty() ? std::nullopt : std::optional(ranks_on.begin()->second));
  return run;
}

void require_enough_sizes(const Runs& runs) {
  std::set<decltype(runs.front().size())> sizes;
  std::set<int> ranks;
  for (const auto& run : runs) {
    sizes.insert(run.size());
    ranks.insert(run.ranks());
  }
  if (sizes.size() >= min_sizes && ranks.size() > 1) return;
  std::vector<std::string> traced_counts;
  std::vector<std::string> suggested_counts;
  std::ranges::transform(ranks, std::back_inserter(traced_counts), format_integer);
  // The suggested rank count is a square, or a power of two, if the traces' counts are.
  const int largest = *ranks.rbegin();
  const bool are_squares = std::ranges::all_of(ranks, is_square);
  for (std::int64_t next = largest; suggested_counts.size() + ranks.size() < min_sizes;)
    suggested_counts.push_back(format_integer(next *= are_squares ? 4 : 2));
  throw InputError(
      {},
      fmt::format("too few sizes: a model needs traces of at least {} sizes, and these have only {} ranks",
                  min_sizes, join_words(traced_counts)),
      fmt::format("trace the program on {} ranks too", join_words(suggested_counts)));
}

void report_progress(const ScaleRequest& request, const std::string& stage) {
  if (request.on_progress) request.on_progress(stage);
}

// A model with rules must stay small enough to read, and reproduce its own traces.
bool learn_rules(const Runs& runs, scale::SymbolTable& symbols, const ScaleRequest& request,
                 Scaling& result) {
  constexpr std::size_t max_bytes = 200'000;
  if (const auto name = scale::constant_param(runs)) {
    result.obstacle = "rules cannot be learned for " + *name + ", which has one value";
    return false;
  }
  auto model = scale::learn_rules(runs, symbols, request.is_anonymous, result.obstacle);
  if (!model) return false;
  result.obstacle = "the calls repeat too little";
  if (scale::write(model->draft).text.size() >= max_bytes) return false;
  result.obstacle = "the messages or the compute times follow no rule";
  result.reproduction = reproduce(*model, runs, request.platform);
  auto& errors = result.reproduction.errors;
  // Sizes that depend on the data are a little off any formula, which is no reason to give up exact peers.
  if (errors["messages"] <= Reproduction::tolerance && errors["bytes_sent"] > Reproduction::tolerance &&
      errors["bytes_sent"] <= SelfCheck::max_error) {
    model->scale_messages(result.reproduction.byte_ratios);
    model->set_imbalance(std::vector<double>(runs.size()));
    result.reproduction = reproduce(*model, runs, request.platform);
  }
  if (std::max({errors["messages"], errors["bytes_sent"], errors["time_s"]}) > Reproduction::tolerance)
    return false;
  result.obstacle.clear();
  result.model = std::move(*model);
  return true;
}

void learn_model(Runs& runs, scale::SymbolTable& symbols, const ScaleRequest& request, Scaling& result) {
  report_progress(request, "Looking for exact rules");
  scale::merge_short_compute(runs);
  if (!learn_rules(runs, symbols, request, result)) {
    report_progress(request, "Modelling each call site, because " + result.obstacle);
    result.model = scale::learn_sites(runs, symbols, request.is_anonymous);
    result.reproduction = reproduce(result.model, runs, request.platform);
  }
  report_progress(request, "Predicting the largest trace from the others");
  result.check =
      check_on_largest(result.model, result.reproduction, std::move(runs), symbols, request.platform);
  result.model.draft.verdict = result.check.stored(result.model, request.is_anonymous);
}

}  // namespace

void check_request(const ScaleRequest& request) {
  if (request.traces.size() > scale::max_runs)
    throw InputError(
        {}, fmt::format("{} traces are more than the limit of {}", request.traces.size(), scale::max_runs),
        "name a trace of many files by its folder or its index");
  if (!request.platform.empty()) load_platform(request.platform, {});
  read_params(request);
}

Scaling learn_scaling(const ScaleRequest& request) {
  check_request(request);
  Scaling result{.is_anonymous = request.is_anonymous};
  const auto params = read_params(request);
  scale::SymbolTable symbols;
  Runs runs;
  for (const auto& trace : request.traces) {
    report_progress(request, "Reading " + trace);
    Run run = read_trace(trace, symbols, result.warnings);
    for (const auto& [name, values] : params) run.params[name] = values[runs.size()];
    runs.push_back(std::move(run));
  }
  std::ranges::stable_sort(runs, {}, &Run::size);
  require_enough_sizes(runs);
  scale::require_separable_params(runs);
  scale::merge_counting_tags(runs, symbols);
  scale::require_one_program(runs, symbols);
  for (const auto& run : runs) result.ranks.push_back(run.ranks());
  for (const auto& [name, values] : params) result.params.push_back(name);
  learn_model(runs, symbols, request, result);
  result.text = scale::write(result.model.draft).text;
  return result;
}

}  // namespace forerun::analysis
