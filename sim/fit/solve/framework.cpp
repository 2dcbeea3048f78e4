#include "fit/solve/framework.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "config/yaml.hpp"
#include "core/error.hpp"
#include "core/io/files.hpp"
#include "core/text.hpp"
#include "workload/transformer/framework.hpp"

namespace forerun::fit {
namespace {

constexpr std::string_view framework_path = "workload.transformer.framework";

std::vector<std::string> cost_names() {
  std::vector<std::string> names;
  for (const auto& key : workload::transformer::framework_schema.parameters) {
    const bool is_cost = key.name.starts_with("host.") || key.name.starts_with("gpu_software.");
    if (is_cost && key.type == Declaration::Type::number) names.emplace_back(key.name);
  }
  return names;
}

FreeParameter read_cost(const Node& framework, const std::string& name) {
  if (const auto known = cost_names(); std::ranges::count(known, name) == 0)
    throw InputError({}, "a framework has no cost " + name, suggest(name, known));
  const auto& key =
      *std::ranges::find(workload::transformer::framework_schema.parameters, name, &Declaration::name);
  const Node* stated = framework.find(name);
  const double usual = key.dimension == Dimension::time ? 1e-4 : 1;
  const double start = stated != nullptr ? Expression(*stated, {})() : 0;
  return {name, key.dimension, start > 0 ? start : usual, nullptr, key.range.high};
}

}  // namespace

Calibration fit_framework(const Scenario& scenario, const std::string& framework,
                          const std::vector<RunsOn>& runs, std::vector<std::string> costs,
                          const std::function<void(int)>& on_progress) {
  const Node tree = workload::transformer::load_framework(framework);
  if (costs.empty())
    std::ranges::copy_if(cost_names(), std::back_inserter(costs),
                         [&](const std::string& name) { return tree.find(name) != nullptr; });
  if (costs.empty())
    throw InputError(tree.where, "the framework states no cost", "name the costs to fit with --cost");
  std::vector<FreeParameter> parameters;
  parameters.reserve(costs.size());
  for (const auto& name : costs) parameters.push_back(read_cost(tree, name));
  for (const auto& [platform, rows] : runs) {
    if (const auto row = std::ranges::find(rows, "", &Measurement::workload); row != rows.end())
      throw InputError(row->where, "this row names no workload", "add the column workload");
  }

  auto with_framework = scenario;
  const auto file =
      std::filesystem::absolute(find_input(framework, workload::transformer::shipped_frameworks));
  with_framework.overrides.push_back({std::string(framework_path), Node::scalar(file)});
  auto calibration =
      fit_workload_values(with_framework, runs, std::string(framework_path) + ".", parameters, on_progress);
  constexpr double max_median_error = 0.5;
  if (const double error = Accuracy(calibration.rows).median_error; error > max_median_error)
    throw ProgramFailure(
        fmt::format("the fit misses its own rows by a median of {:.0f}%; check that time_s is the time of "
                    "one step, and the platform and the layouts",
                    100 * error));
  if (const Node* earlier = tree.find("fitted_rows")) {
    std::vector<std::string_view> words;
    split_words(earlier->text, words);
    for (const auto word : words) calibration.fingerprints.emplace(word);
  }
  return calibration;
}

std::string to_framework(const Calibration& calibration, const std::string& base, const std::string& origin) {
  auto tree = Node::map();
  tree.set("extends", Node::scalar(base));
  for (const auto& value : calibration.values) tree.set(value.path, Node::scalar(value.text));
  tree.set("fitted_rows", Node::scalar(fmt::to_string(fmt::join(calibration.fingerprints, " "))));
  return comments_on_fit(calibration, origin, "framework") + to_yaml(tree);
}

}  // namespace forerun::fit
