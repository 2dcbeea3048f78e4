#include "traces/dlio/settings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <map>

#include "core/error.hpp"
#include "core/text.hpp"

namespace forerun::traces::dlio {
namespace {

// The names that keys had in earlier versions. Version 1.0 also calls the section `reader` `data_reader`.
const std::multimap<std::string, std::string> earlier_names{
    {"dataset.record_length_bytes", "dataset.record_length"},
    {"dataset.record_length_bytes_stdev", "dataset.record_length_stdev"},
    {"reader.batch_size", "dataset.batch_size"},
    {"reader.batch_size_eval", "dataset.batch_size_eval"},
    {"reader.file_shuffle", "data_reader.read_shuffle"},
    {"reader.sample_shuffle", "data_reader.memory_shuffle"},
    {"model.model_size_bytes", "model.model_size"},
    {"model.model_size_bytes", "checkpoint.model_size"},
    {"model.num_layers", "checkpoint.num_layers"},
    {"model.layer_parameters", "checkpoint.layer_parameters"},
    {"model.optimization_groups", "checkpoint.optimization_groups"},
    {"model.parallelism.tensor", "checkpoint.tensor_parallelism"},
    {"model.parallelism.pipeline", "checkpoint.pipeline_parallelism"}};

// The expected largest of `ranks` draws from the standard normal distribution: Blom's plotting position, in
// Tukey's approximation of the quantile.
constexpr std::string_view largest_normal =
    "4.91 * (((ranks - 0.375) / (ranks + 0.25)) ^ 0.14 - (0.625 / (ranks + 0.25)) ^ 0.14)";

Duration normal_duration(double mean, double deviation) {
  return {mean, deviation > 0 ? fmt::format("{} * max(0, {})", deviation, largest_normal) : ""};
}

bool is_irrelevant_key(const std::string& path) {
  static const std::set<std::string> paths{"model.name",
                                           "dataset.file_prefix",
                                           "dataset.keep_files",
                                           "storage.storage_root",
                                           "workflow.debug",
                                           "workflow.profiling",
                                           "profiling",
                                           "output",
                                           "metric",
                                           "hydra",
                                           "framework"};
  return paths.contains(path) || path.ends_with("_folder");
}

}  // namespace

const Node* Settings::find(const std::string& path) const {
  const Node* node = tree_.find(path);
  if (node == nullptr && path.starts_with("reader.")) node = tree_.find("data_" + path);
  for (auto [name, end] = earlier_names.equal_range(path); node == nullptr && name != end; ++name)
    node = tree_.find(name->second);
  used_.insert(node);
  if (node != nullptr && node->text.find("${") != std::string::npos)
    throw InputError(node->where, path + " refers to another value, which only Hydra resolves",
                     "write the value itself, or give forerun what DLIO prints with --cfg job --resolve");
  return node;
}

std::string Settings::word(const std::string& path, const std::string& default_value) const {
  const Node* setting = find(path);
  if (setting != nullptr && !setting->is_scalar()) refuse(path, "must be a single value");
  return setting != nullptr ? lower_case(trimmed(setting->text)) : default_value;
}

std::string Settings::choice(const std::string& path, const std::string& default_value,
                             const std::vector<std::string>& choices) const {
  auto setting = word(path, default_value);
  if (std::ranges::count(choices, setting) == 0)
    refuse(path, fmt::format("is {}, but forerun supports only {}", setting, join_words(choices)));
  return setting;
}

bool Settings::flag(const std::string& path, bool default_value) const {
  const auto setting = word(path, default_value ? "true" : "false");
  if (setting == "true" || setting == "yes" || setting == "on") return true;
  if (setting != "false" && setting != "no" && setting != "off") refuse(path, "must be true or false");
  return false;
}

// YAML allows underscores between digits.
double Settings::number(const std::string& path, double default_value, double minimum) const {
  if (!has(path)) return default_value;
  auto digits = find(path)->text;
  std::erase(digits, '_');
  const auto value = parse_number(digits);
  if (!value || *value < minimum) refuse(path, fmt::format("must be a number, and at least {}", minimum));
  return *value;
}

std::vector<double> Settings::numbers(const std::string& path) const {
  std::vector<double> values;
  for (const Node* item : has(path) ? find(path)->items() : std::vector<const Node*>()) {
    const auto value = parse_number(item->text);
    if (!value || *value < 0) refuse(path, "must be a list of numbers that are not negative");
    values.push_back(*value);
  }
  return values;
}

// DLIO sleeps for the absolute value of a time.
Duration Settings::duration(const std::string& path, double default_value) const {
  if (!has(path) || !find(path)->is_map())
    return normal_duration(std::abs(number(path, default_value, -1e9)), number(path + "_stdev", 0));
  const auto value = [&](const char* key) {
    if (!has(path + "." + key)) refuse(path, fmt::format("needs a {}", key));
    return number(path + "." + key, 0);
  };
  const auto type = choice(path + ".type", has(path + ".max") && !has(path + ".mean") ? "uniform" : "normal",
                           {"normal", "uniform", "gamma", "exponential", "poisson"});
  if (type == "uniform") {
    const double minimum = number(path + ".min", 0);
    return {(minimum + value("max")) / 2,
            fmt::format("{} * (ranks - 1) / (ranks + 1)", std::abs(value("max") - minimum) / 2)};
  }
  // The longest of n exponential draws is the n-th harmonic number times the mean.
  if (type == "exponential")
    return {value("scale"), fmt::format("{} * (ranks > 1) * (ln(ranks + 0.5) + 0.5772 - 1)", value("scale"))};
  if (type == "gamma")
    return normal_duration(value("shape") * value("scale"), std::sqrt(value("shape")) * value("scale"));
  if (type == "poisson") return normal_duration(value("lam"), std::sqrt(value("lam")));
  return normal_duration(value("mean"), number(path + "_stdev", number(path + ".stdev", 0)));
}

bool Settings::is_for_old_version() const {
  const Node* model = tree_.find("model");
  if (model != nullptr) return !model->is_map();
  return tree_.find("dataset.record_length") != nullptr || tree_.find("checkpoint.model_size") != nullptr;
}

std::vector<std::string> Settings::unused() const {
  std::vector<std::string> paths;
  for (const auto& section : tree_.children) {
    if (section.key != "model" || section.is_map()) add_unused(section, section.key, paths);
  }
  return paths;
}

void Settings::add_unused(const Node& node, const std::string& path, std::vector<std::string>& paths) const {
  if (node.is_null() || is_irrelevant_key(path)) return;
  if (!node.is_map() && !used_.contains(&node)) paths.push_back(path);
  if (!node.is_map()) return;
  for (const auto& child : node.children) add_unused(child, path + "." + child.key, paths);
}

void Settings::refuse(const std::string& path, std::string_view cause, std::string_view hint) const {
  throw InputError(has(path) ? find(path)->where : tree_.where, fmt::format("{} {}", path, cause), hint);
}

void WorkloadYaml::add_param(std::string_view name, std::string_view expression) {
  params += fmt::format("  {}: {}\n", name, expression);
}

void WorkloadYaml::add_param(std::string_view name, double value) {
  add_param(name, fmt::format("{}", value));
}

void WorkloadYaml::add_constraint(std::string_view description, std::string_view condition) {
  needs += fmt::format("  {}: {}\n", description, condition);
}

// A note may contain the user's keys, so it is written as a YAML block scalar, in which only a line end is
// special.
void WorkloadYaml::add_note(std::string_view sentence) {
  std::string line(sentence);
  std::ranges::replace_if(
      line, [](unsigned char letter) { return std::iscntrl(letter) != 0; }, ' ');
  notes += fmt::format("  - |-\n    {}\n", line);
}

}  // namespace forerun::traces::dlio
