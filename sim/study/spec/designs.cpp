#include "study/spec/designs.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/error.hpp"
#include "core/io/files.hpp"
#include "core/text.hpp"
#include "platform/platform.hpp"
#include "workload/jobs.hpp"

namespace forerun::study {
namespace {

constexpr Parameter<double> cost_entry{"a cost", required, "", any_sign};
constexpr Parameter<Watts> power_entry{"a power", required, ""};
constexpr Parameter<double> condition{"a constraint", required, "", any_sign};

void replace_if_given(Node& value, const Node& by) {
  if (!by.is_null()) value = by;
}

// A swept path is stored as a single key, although it contains dots.
void put(Node& map, const std::string& key, Node value) {
  map.kind = Node::Kind::map;
  map.erase(key);
  value.key = key;
  map.children.push_back(std::move(value));
}

// Rounds to 14 digits, so that a price of 384,000 is not printed as 383999.99999999994.
double rounded(double value) {
  return std::stod(fmt::format("{:.14g}", value));
}

Entries evaluate_all(const Node& entries, const Declaration& kind, const Inputs& inputs) {
  Entries values;
  for (const auto& entry : entries.children)
    values.emplace_back(entry.key, rounded(inputs.evaluate(entry, kind)));
  return values;
}

double sum_of(const Entries& entries) {
  double sum = 0;
  for (const auto& entry : entries) sum += entry.second;
  return rounded(sum);
}

}  // namespace

Point Designs::point_at(std::uint64_t number) const {
  Point point{.steps = std::vector<std::size_t>(study_.axes.size())};
  for (auto axis = study_.axes.size(); axis-- > 0;) {
    point.steps[axis] = number % study_.axes[axis].steps.size();
    number /= study_.axes[axis].steps.size();
  }
  return point;
}

std::vector<const Offer*> Designs::layers(const Point& point) const {
  std::vector<const Offer*> offers{&study_.common};
  if (point.is_reference) offers.push_back(&study_.reference.value());
  if (!point.is_reference && study_.has_offers()) offers.push_back(&study_.offers[point.steps.front()]);
  return offers;
}

Designs::Choice Designs::choose(const Point& point, std::optional<std::size_t> application) const {
  Choice choice;
  const auto add = [&](const std::vector<Override>& more) {
    choice.changes.insert(choice.changes.end(), more.begin(), more.end());
  };
  // A reference that names its own platform is an existing machine, so the study's platform overrides do not
  // apply to it.
  const auto drop_platform_changes = [&](std::size_t from) {
    if (!point.is_reference || study_.reference->platform.is_null()) return;
    const auto is_of_platform = [](const Override& change) { return change.path.starts_with("platform."); };
    auto& changes = choice.changes;
    changes.erase(
        std::remove_if(changes.begin() + static_cast<std::ptrdiff_t>(from), changes.end(), is_of_platform),
        changes.end());
  };
  for (const Offer* layer : layers(point)) {
    if (layer != &study_.common) drop_platform_changes(0);
    replace_if_given(choice.platform, layer->platform);
    for (const auto& param : layer->params.children) put(choice.named_values, param.key, param);
    add(layer->changes);
    if (!application) continue;
    replace_if_given(choice.workload, layer->setups[*application].workload);
    add(layer->setups[*application].changes);
  }
  const auto first_option_override = choice.changes.size();
  add(study_.options.overrides);
  drop_platform_changes(first_option_override);
  for (auto axis = study_.has_offers() ? 1U : 0U; axis < point.steps.size(); ++axis) {
    const auto& [paths, steps] = study_.axes[axis];
    for (std::size_t i = 0; i < paths.size(); ++i)
      choose_swept(choice, paths[i], steps[point.steps[axis]][i], application);
  }
  for (const auto& [path, value] : point.changes) choose_swept(choice, path, value, application);

  const auto require = [&](const Node& name, const std::string& what) {
    if (name.is_scalar()) return;
    throw InputError((name.is_null() ? study_.tree : name).where,
                     fmt::format("{} names no {}", name_of(study_, point), what));
  };
  require(choice.platform, "platform");
  if (application)
    require(choice.workload, study_.applications.size() > 1
                                 ? "workload for " + study_.applications[*application].name
                                 : "workload");
  return choice;
}

void Designs::choose_swept(Choice& choice, const std::string& path, Node value,
                           std::optional<std::size_t> application) const {
  if (path == "platform" || path == "workload") {
    (path == "platform" ? choice.platform : choice.workload) = std::move(value);
  } else if (path.starts_with("params.")) {
    put(choice.named_values, path.substr(path.find('.') + 1), std::move(value));
  } else if (const auto split_path = study_.split_application_path(path)) {
    // If the path is a valid name in a formula, formulas may use its swept value.
    if (names_in(path) == std::vector<std::string_view>{path}) put(choice.named_values, path, value);
    if (split_path->first != application) return;
    if (split_path->second == "workload")
      return choose_swept(choice, split_path->second, std::move(value), application);
    // An empty value unsets ranks_per_node, so that the swept ranks_per_gpu decides.
    if (split_path->second == "ranks_per_gpu") choice.changes.push_back({"workload.ranks_per_node", {}});
    choice.changes.push_back({"workload." + split_path->second, std::move(value)});
  } else {
    choice.changes.push_back({path, std::move(value)});
  }
}

Inputs Designs::inputs(const Point& point, std::optional<std::size_t> application) {
  if (study_.applications.size() == 1) application = 0;
  auto [platform, workload, named_values, changes] = choose(point, application);
  const auto load_cached = [](auto& trees, const Node& name, const auto& load) -> const Node& {
    auto& tree = trees[resolve_path(name.text, name.where)];
    return tree.is_null() ? tree = load(name.text, {}, name.where) : tree;
  };
  Inputs design_inputs(load_cached(platforms_, platform, load_platform),
                       application ? load_cached(workloads_, workload, workload::load_workload) : Node(),
                       std::move(named_values));
  if (!application)
    std::erase_if(changes, [](const Override& change) { return change.path.starts_with("workload."); });
  design_inputs.change(std::move(changes));
  return design_inputs;
}

Scenario Designs::scenario(const Point& point, std::size_t application) {
  const auto choice = choose(point, application);
  return {.platform = find_input(choice.platform.text, "platforms", choice.platform.where),
          .workload = find_input(choice.workload.text, "workloads", choice.workload.where),
          .overrides = inputs(point, application).overrides(),
          .exact = study_.options.exact,
          .folds = study_.options.folds};
}

// The reference is not for sale, so the study's common cost and power do not apply to it.
void Designs::add_price(Row& row, const Inputs& machine) const {
  Node costs;
  Node powers;
  for (const Offer* layer : layers(row.point)) {
    if (row.point.is_reference && layer == &study_.common) continue;
    for (const auto& entry : layer->cost.children) put(costs, entry.key, entry);
    for (const auto& entry : layer->power.children) put(powers, entry.key, entry);
  }
  row.costs = evaluate_all(costs, cost_entry, machine);
  if (!costs.is_null()) row.cost = sum_of(row.costs);
  if (!powers.is_null()) row.power = Watts(sum_of(evaluate_all(powers, power_entry, machine)));
  if (row.cost.value_or(0) < 0) {
    throw InputError(costs.children.front().where,
                     "the cost is below zero for " + name_of(study_, row.point));
  }
}

// Constraints do not apply to the reference, or to a variation of a design that has its own overrides.
bool Designs::meets_constraints(const Row& row) {
  if (row.point.is_reference || !row.point.changes.empty() || study_.constraints.empty()) return true;
  std::map<std::string, double> totals;
  if (row.cost) totals["cost"] = *row.cost;
  if (row.power) totals["power"] = row.power->value();
  for (std::size_t application = 0; application < study_.applications.size(); ++application) {
    const auto values = inputs(row.point, application);
    for (const auto& constraint : study_.constraints) {
      if (values.evaluate(constraint, condition, totals) == 0) return false;
    }
  }
  return true;
}

std::optional<Row> Designs::plan(const Point& point) {
  Row row{.point = point, .applications = std::vector<ApplicationResult>(study_.applications.size())};
  const auto names_price = [](const Node& constraint) {
    return std::ranges::any_of(names_in(constraint.text),
                               [](auto name) { return name == "cost" || name == "power"; });
  };
  // Constraints are checked first where possible, because they may drop a design whose price cannot be
  // evaluated.
  const bool needs_price = std::ranges::any_of(study_.constraints, names_price);
  if (!needs_price && !meets_constraints(row)) return std::nullopt;
  const auto machine = inputs(point);
  add_price(row, machine);
  if (needs_price && !meets_constraints(row)) return std::nullopt;
  for (const auto& formula : study_.scores) {
    for (const auto name : names_in(formula.text)) {
      if (machine.is_known(name))
        row.input_values[std::string(name)] = machine.value_at(name, formula.where).value;
    }
  }
  return row;
}

std::string_view short_name(const Study& study, std::string_view path) {
  const auto is_ambiguous = [&](std::string_view ending) {
    return std::ranges::any_of(study.axes, [&](const Axis& axis) {
      return std::ranges::any_of(
          axis.paths, [&](const std::string& other) { return other != path && other.ends_with(ending); });
    });
  };
  if (path.starts_with("applications.")) return path.substr(path.find('.') + 1);
  auto name = path;
  for (auto rest = path;
       rest.find('.') != std::string_view::npos && !is_ambiguous(rest.substr(rest.find('.')));) {
    const auto head = rest.substr(0, rest.find('.'));
    rest.remove_prefix(head.size() + 1);
    if (rest.find('.') != std::string_view::npos || head == "params" || head == "platform") name = rest;
  }
  return name;
}

std::string name_of(const Study& study, const Point& point) {
  if (point.is_reference) return "the reference";
  std::string name;
  for (std::size_t axis = 0; axis < point.steps.size(); ++axis) {
    const auto& [paths, steps] = study.axes[axis];
    for (std::size_t i = 0; i < paths.size(); ++i) {
      const bool is_name = paths[i] == "offer" || paths[i] == "platform" || paths[i] == "workload";
      name += fmt::format("{}{}{}{}", name.empty() ? "" : ", ", is_name ? "" : short_name(study, paths[i]),
                          is_name ? "" : " ", label_of(steps[point.steps[axis]][i]));
    }
  }
  return !name.empty() ? name : study.axes.empty() ? "the only design" : "the platform before the sweep";
}

std::string name_of(const Study& study, const Axis& axis) {
  std::vector<std::string> names;
  names.reserve(axis.paths.size());
  for (const auto& path : axis.paths) names.emplace_back(short_name(study, path));
  return join_words(names, "with");
}

}  // namespace forerun::study
