#include "report/reference.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/text.hpp"

namespace forerun::report {
namespace {

std::string allowed_values_text(const Declaration& parameter) {
  using enum Declaration::Type;
  if (!parameter.choices.empty()) {
    std::vector<std::string_view> choices;
    split_words(parameter.choices, choices);
    return join_words({choices.begin(), choices.end()}, "or");
  }
  if (parameter.type == flag) return "true or false";
  if (parameter.type == text) return "text";
  if (parameter.type == tree) return "YAML";

  constexpr std::array units{"a number",          "a time (us, s)", "a size (B, MB, MiB)",
                             "work (FLOP)",       "a rate (op/s)",  "a bandwidth (GB/s, Gb/s)",
                             "a speed (GFLOP/s)", "a power (W, kW)"};
  std::string values =
      parameter.type == whole ? "a whole number" : units.at(static_cast<std::size_t>(parameter.dimension));
  const auto& [low, high, excludes_low] = parameter.range;
  if (excludes_low) values += fmt::format(" above {:.10g}", low);
  if (low > 0) values += fmt::format(" from {:.10g}", low);
  if (high < 1e9) values += fmt::format(" up to {:.10g}", high);
  return values;
}

}  // namespace

std::string describe_values(const Declaration& parameter) {
  const auto fallback = parameter.fallback == required     ? std::string("required")
                        : parameter.fallback == no_default ? std::string("optional")
                                                           : fmt::format("default {}", parameter.fallback);
  return allowed_values_text(parameter) + "; " + fallback;
}

std::string list_models(const std::vector<const Schema*>& models) {
  std::string text;
  for (const Schema* model : models) {
    text += fmt::format("{:<16} {:<30} {}\n", model->name, model->place, model->summary);
  }
  return text;
}

std::string describe_model(const Schema& model) {
  auto text = fmt::format("{} (in {}): {}\n", model.name, model.place, model.summary);
  std::size_t width = 26;
  for (const auto& parameter : model.parameters) width = std::max(width, parameter.name.size() + 2);
  for (const auto& parameter : model.parameters) {
    text += fmt::format("\n  {:<{}}{}\n  {:<{}}{}\n", parameter.name, width, describe_values(parameter), "",
                        width, parameter.help);
  }
  return text;
}

}  // namespace forerun::report
