#include <fmt/core.h>

#include <set>

#include "audit/audit.hpp"
#include "core/io/files.hpp"
#include "core/text.hpp"
#include "result/advice.hpp"

namespace forerun::test {
namespace {

using Type = Declaration::Type;

// The nearest first. The far ones reach limits that bind nothing at first, such as the size of a memory.
std::vector<std::string> other_values(const Setting& setting) {
  const auto& declaration = setting.declaration;
  std::vector<std::string> all;
  if (declaration.type == Type::flag || declaration.type == Type::text) {
    std::vector<std::string_view> words;
    split_words(declaration.type == Type::flag ? "true false" : declaration.choices, words);
    std::vector<std::string> choices(words.begin(), words.end());
    if (choices.empty()) choices = shipped_names("platforms/gpus");
    for (const auto& choice : choices) {
      if (choice != setting.text) all.push_back(fmt::format("platform.{}={}", setting.key, choice));
    }
    return all;
  }
  const double usual = setting.value > 0                          ? setting.value
                       : declaration.dimension == Dimension::time ? 1e-6
                       : declaration.dimension == Dimension::data ? 1000
                                                                  : 2;
  for (const double factor : {0.5, 2.0, 1 / 16.0, 16.0, 1e-5, 1e5}) {
    double value = std::clamp(usual * factor, declaration.range.low, declaration.range.high);
    if (declaration.type == Type::whole) value = std::ceil(std::min(value, 1024.0));
    if (value != setting.value) all.push_back(assignment(setting, value));
  }
  return all;
}

bool names_what_overrides(const Result& result, const Setting& setting) {
  return std::ranges::any_of(result.warnings, [&](const std::string& warning) {
    return warning.find(" overrides platform." + setting.key + " ") != std::string::npos;
  });
}

// The strongest response that any probe shows, or nothing.
std::optional<std::string> response_to(const Bench& bench, const Setting& setting, Findings& findings) {
  std::optional<std::string> response = "settings whose other values are refused";
  const auto& probes = bench.probes();
  const bool has_own_probe =
      std::ranges::any_of(probes, [&](const auto& one) { return one.first.may_reveal(setting.key); });
  bool is_named = false;
  for (const auto& change : other_values(setting)) {
    if (!bench.accepts(change)) continue;
    response.reset();
    for (const auto& [probe, before] : probes) {
      if (has_own_probe && !probe.may_reveal(setting.key)) continue;
      findings.count("runs");
      const auto after = bench.run(probe, {change}).result;
      if (!after || std::abs(after->time / before.time - 1) > 1e-7)
        return "settings that change a prediction";
      is_named |= names_what_overrides(*after, setting);
      if (is_named && !has_own_probe) break;
    }
  }
  if (is_named) return "settings whose overriding key is named";
  return response;
}

TEST_CASE("audit: every parameter changes a prediction, or the answer names what overrides it") {
  audit("parameters", [](Findings& findings) {
    std::set<std::string> tried;
    for (const auto& platform : audited_platforms()) {
      const Bench bench(platform);
      findings.count("platforms");
      for (const auto& setting : bench.settings()) {
        tried.insert(setting.key);
        if (const auto response = response_to(bench, setting, findings)) {
          findings.count(*response);
        } else {
          findings.fault(bench.name() + " " + setting.key, "no probe responds to it");
        }
      }
    }
    for (const auto& setting : declared_settings()) {
      findings.count("declared parameters");
      if (!tried.contains(setting.key))
        findings.fault(setting.key, "no platform has it; add it to every-key.yaml");
    }
  });
}

// Empty unless the parameter is a rate, an efficiency or a latency.
std::optional<double> faster_value(const Setting& setting) {
  const auto dimension = setting.declaration.dimension;
  if (dimension == Dimension::bandwidth || dimension == Dimension::flop_rate ||
      dimension == Dimension::frequency)
    return 2 * setting.value;
  if (dimension == Dimension::time && setting.value > 0) return setting.value / 2;
  if (setting.key.find("efficiency") != std::string::npos && setting.value < 1) return 1;
  return std::nullopt;
}

TEST_CASE("audit: faster hardware never makes a run clearly slower") {
  audit("faster hardware", [](Findings& findings) {
    for (const auto& platform : audited_platforms()) {
      const Bench bench(platform);
      for (const auto& setting : bench.settings()) {
        const auto faster = faster_value(setting);
        if (!faster) continue;
        findings.count("settings");
        for (const auto& [probe, before] : bench.probes()) {
          if (!probe.may_reveal(setting.key)) continue;
          findings.count("runs");
          const auto [after, failure] = bench.run(probe, {assignment(setting, *faster)});
          if (!after || after->time > before.time * 1.02)
            findings.fault(fmt::format("{} {} {}", bench.name(), setting.key, probe.name),
                           after
                               ? fmt::format("from {} to {}", to_string(before.time), to_string(after->time))
                               : failure);
        }
      }
    }
  });
}

void follow_advice(const Bench& bench, const Probe& probe, const Result& before, Findings& findings) {
  // Any limit may be the tightest of another run, so each one's remedy has to be a valid option.
  for (const auto& limit : before.bottlenecks) {
    const auto remedy = limit.resource.remedy.options();
    if (!remedy.empty() && !remedy.starts_with("--set workload.") &&
        !(remedy.starts_with("--set platform.") && bench.accepts(remedy.substr(remedy.find(' ') + 1))))
      findings.fault(fmt::format("{} {}", bench.name(), probe.name), remedy + " is refused");
  }
  const auto options = remedy_for(before).options();
  if (options.empty()) return;
  std::vector<std::string_view> words;
  split_words(options, words);
  std::erase(words, "--set");
  findings.count("pieces of advice");
  const auto [after, failure] = bench.run(probe, {words.begin(), words.end()});
  if (!after || after->time > before.time * 0.99)
    findings.fault(fmt::format("{} {}", bench.name(), probe.name),
                   fmt::format("{}: from {} to {}", options, to_string(before.time),
                               after ? to_string(after->time) : failure));
}

TEST_CASE("audit: following each Try line helps") {
  audit("advice", [](Findings& findings) {
    for (const auto& platform : audited_platforms()) {
      const Bench bench(platform);
      for (const auto& [probe, result] : bench.probes()) follow_advice(bench, probe, result, findings);
      for (const std::string shipped : {"stencil", "spectral", "checkpoint", "training"}) {
        const Probe probe{.name = shipped, .file = shipped};
        if (const auto result = bench.run(probe).result) follow_advice(bench, probe, *result, findings);
      }
    }
  });
}

}  // namespace
}  // namespace forerun::test
