#include "study/spec/score.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/error.hpp"
#include "core/text.hpp"

namespace forerun::study {
namespace {

using Values = std::span<const double>;

const std::map<std::string, std::string> named_formulas{
    {"geometric_mean", "geomean(speedup)"},
    {"throughput", "geomean(throughput / reference.throughput)"},
};

double total(Values values, Values weights) {
  return std::inner_product(values.begin(), values.end(), weights.begin(), 0.0);
}

template <class Function>
double mean_of(Values values, Values weights, Function function) {
  std::vector<double> mapped(values.size());
  std::ranges::transform(values, mapped.begin(), function);
  return total(mapped, weights) / std::accumulate(weights.begin(), weights.end(), 0.0);
}

const std::map<std::string_view, double (*)(Values, Values)> combinations{
    {"geomean",
     [](Values values, Values weights) {
       return std::exp(mean_of(values, weights, [](double x) { return std::log(x); }));
     }},
    {"mean", [](Values values, Values weights) { return mean_of(values, weights, std::identity()); }},
    {"harmonic", [](Values values,
                    Values weights) { return 1 / mean_of(values, weights, [](double x) { return 1 / x; }); }},
    {"total", total},
    {"worst", [](Values values, Values) { return std::ranges::min(values); }},
};

std::size_t closing_parenthesis(const Node& formula, std::size_t opening) {
  int depth = 0;
  for (auto i = opening; i < formula.text.size(); ++i) {
    depth += formula.text[i] == '(' ? 1 : formula.text[i] == ')' ? -1 : 0;
    if (depth == 0) return i;
  }
  throw InputError(formula.where, "cannot read this expression: a parenthesis is not closed");
}

}  // namespace

Score::Score(const Node& formula, const Study& study, const Row& sample)
    : study_(study), name_(formula.key), formula_(formula) {
  if (!formula.is_scalar())
    throw InputError(formula.place(), "a score is geometric_mean, throughput or an expression");
  auto spelling = lower_case(formula.text);
  std::ranges::replace_if(
      spelling, [](char c) { return c == '-' || c == ' '; }, '_');
  if (named_formulas.contains(spelling)) formula_.text = named_formulas.at(spelling);
  for (const auto& application : study.applications) weights_.push_back(application.weight);
  if ((needs("cost") && !sample.cost) || (!sample.power && (needs("power") || needs("energy")))) {
    throw InputError(formula.where, fmt::format("the score needs a {}, and the study gives none",
                                                sample.cost ? "power" : "cost"));
  }
  for (const auto name : names_in(formula_.text)) {
    if (!study.reference || !name.starts_with("reference.")) continue;
    const bool lacks_power =
        (name.ends_with(".power") || name.ends_with(".energy")) && study.reference->power.is_null();
    if (!lacks_power && !(name == "reference.cost" && study.reference->cost.is_null())) continue;
    throw InputError(formula.where,
                     fmt::format("the score needs the reference's {}", lacks_power ? "power" : "cost"),
                     "state it under reference; the study's top-level value does not apply to the reference");
  }

  // Running the setters once defines all variable names.
  Row blank = sample;
  for (auto& application : blank.applications) application.times = {Seconds(1)};
  set_design_variables(blank, blank, {});
  auto outer = scope();
  set_application_variables(0, blank, blank, {});
  const auto inner = scope();

  // Each aggregate is replaced by a variable padded to the same length, so that errors still point to the
  // right column.
  auto rest = formula_;
  for (const auto name : names_in(formula_.text)) {
    const auto pos = static_cast<std::size_t>(name.data() - formula_.text.data());
    if (!combinations.contains(name) || rest.text[pos] == ' ') continue;
    const auto opening = formula_.text.find_first_not_of(' ', pos + name.size());
    if (opening == std::string::npos || formula_.text[opening] != '(') continue;
    const auto closing = closing_parenthesis(formula_, opening);
    auto per_application = formula_;
    per_application.text =
        std::string(opening + 1, ' ') + formula_.text.substr(opening + 1, closing - opening - 1);
    const auto variable = fmt::format("_{}", aggregates_.size());
    aggregates_.push_back({combinations.at(name), Expression(per_application, inner), &variables_[variable]});
    outer.define(variable, &variables_[variable]);
    rest.text.replace(pos, closing + 1 - pos, fmt::format("{:<{}}", variable, closing + 1 - pos));
  }
  if (aggregates_.empty()) {
    aggregates_.push_back({combinations.at("geomean"), Expression(formula_, inner), &variables_["_0"]});
    outer.define("_0", &variables_["_0"]);
    rest.text = "_0";
  }
  outer_expression_ = Expression(rest, outer);
}

Scope Score::scope() {
  Scope variable_scope;
  for (auto& [name, value] : variables_) {
    if (names_in(name) == std::vector<std::string_view>{name}) variable_scope.define(name, &value);
  }
  return variable_scope;
}

bool Score::needs(std::string_view name) const {
  return std::ranges::any_of(names_in(formula_.text),
                             [&](std::string_view used) { return used.substr(used.rfind('.') + 1) == name; });
}

bool Score::needs_throughput() const {
  return needs("throughput") || needs("copies");
}

void Score::set_design(const std::string& prefix, const Row& row) {
  variables_[prefix + "cost"] = row.cost.value_or(NAN);
  variables_[prefix + "power"] = row.power ? row.power->value() : NAN;
}

void Score::set_application(const std::string& prefix, const ApplicationResult& measured,
                            const ApplicationResult& reference, std::optional<std::size_t> seed) {
  variables_[prefix + "time"] = measured.time(seed).value();
  variables_[prefix + "nodes"] = static_cast<double>(measured.mean.nodes.used);
  variables_[prefix + "machine_nodes"] = static_cast<double>(measured.mean.nodes.available);
  variables_[prefix + "ranks"] = measured.mean.ranks;
  variables_[prefix + "work"] = measured.work;
  variables_[prefix + "energy"] = measured.energy.value() * (measured.time(seed) / measured.time({}));
  variables_[prefix + "copies"] = measured.copies;
  variables_[prefix + "throughput"] = measured.throughput(seed);
  variables_[prefix + "speedup"] =
      measured.work / reference.work * (reference.time(seed) / measured.time(seed));
}

void Score::set_design_variables(const Row& row, const Row& reference, std::optional<std::size_t> seed) {
  for (const auto& [name, value] : row.input_values) variables_[name] = value;
  set_design("", row);
  set_design("reference.", reference);
  for (std::size_t i = 0; i < weights_.size(); ++i) {
    const auto prefix = study_.applications[i].name + ".";
    if (formula_.text.find(prefix) == std::string::npos) continue;
    set_application(prefix, row.applications[i], reference.applications[i], seed);
    set_application("reference." + prefix, reference.applications[i], reference.applications[i], seed);
  }
}

void Score::set_application_variables(std::size_t application, const Row& row, const Row& reference,
                                      std::optional<std::size_t> seed) {
  const auto& base = reference.applications[application];
  set_application("", row.applications[application], base, seed);
  set_application("reference.", base, base, seed);
  variables_["weight"] = weights_[application];
}

double Score::operator()(const Row& row, const Row& reference, std::optional<std::size_t> seed) {
  set_design_variables(row, reference, seed);
  std::vector<double> values(weights_.size());
  for (const auto& aggregate : aggregates_) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      set_application_variables(i, row, reference, seed);
      values[i] = aggregate.per_application();
    }
    *aggregate.result = aggregate.combine(values, weights_);
  }
  return outer_expression_();
}

}  // namespace forerun::study
