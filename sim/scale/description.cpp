#include "scale/description.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "workload/passes/hint_recipes.hpp"

namespace forerun::scale {
namespace {

std::string in_quotes_if_needed(const std::string& text) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view(" _.+-*/^%()<>=!").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  if (!text.empty() && (std::isalnum(static_cast<unsigned char>(text[0])) != 0 || text[0] == '(') &&
      std::ranges::all_of(text, is_plain))
    return text;
  std::string quoted = "'";
  for (const char letter : text)
    quoted += letter == '\''
                  ? "''"
                  : std::string(1, std::iscntrl(static_cast<unsigned char>(letter)) != 0 ? ' ' : letter);
  return quoted + "'";
}

std::string yaml_flow_map(const KeyValues& keys) {
  std::string text;
  for (const auto& [key, value] : keys)
    text += fmt::format("{}{}: {}", text.empty() ? "" : ", ", key, in_quotes_if_needed(value));
  return "{ " + text + " }";
}

bool has_times(const Step& step) {
  const auto has = [&](const char* key) {
    return std::ranges::count(step.keys, key, &KeyValues::value_type::first) > 0;
  };
  return step.is_timed_compute() || has("leader_time") || (step.action == "kernel" && has("time")) ||
         std::ranges::any_of(step.body, has_times);
}

class Writer {
 public:
  explicit Writer(bool is_dry_run) : is_dry_run_(is_dry_run) {}

  ModelText write(ModelDescription& draft) && {
    line("# Written by forerun trace scale. Use --ranks to run this model on another number of ranks.");
    const bool is_timed = !is_dry_run_ && std::ranges::any_of(draft.steps, has_times);
    for (const auto& [key, value] : draft.settings) {
      if (key != "recorded_on" || is_timed) line(fmt::format("{}: {}", key, value));
    }
    write_map("params", draft.params, in_quotes_if_needed);
    write_map("needs", draft.needs, in_quotes_if_needed);
    write_map("groups", draft.groups, yaml_flow_map);
    write_map("files", draft.files, [](const std::map<std::string, KeyValues>& sections) {
      std::string text;
      for (const auto& [name, keys] : sections)
        text += fmt::format("{}{}: {}", text.empty() ? "" : ", ", name, yaml_flow_map(keys));
      return "{ " + text + " }";
    });
    if (!draft.notes.empty()) line("notes:");
    for (const auto& note : draft.notes) line("  - " + in_quotes_if_needed(note));
    for (const auto& [key, value] : draft.verdict)
      line(fmt::format("{}: {}", key, in_quotes_if_needed(value)));
    line("steps:");
    write_steps(draft.steps, "  ");
    return std::move(script_);
  }

 private:
  void line(const std::string& text) {
    script_.text += text + "\n";
    ++lines_;
  }

  template <class Entries, class TextOf>
  void write_map(const std::string& title, const Entries& entries, TextOf text_of) {
    if (!entries.empty()) line(title + ":");
    for (const auto& [name, value] : entries)
      line(fmt::format("  {}: {}", in_quotes_if_needed(name), text_of(value)));
  }

  // Message sizes are set to 0 for a dry run, because they do not affect it and expressions are slow to
  // compile.
  KeyValues keys_to_write(const Step& step) const {
    auto keys = step.keys;
    for (auto& [key, value] : keys) {
      if (is_dry_run_ && key == "bytes" && !step.channels.empty()) value = "0";
    }
    return keys;
  }

  void write_steps(std::vector<Step>& steps, const std::string& indent) {
    for (auto& step : steps) {
      std::string prefix = indent + "- ";
      const auto add = [&](const std::string& text) {
        line(fmt::format("{}{}", std::exchange(prefix, indent + "  "), text));
        script_.steps[lines_] = &step;
      };
      if (is_dry_run_ && step.action == "compute") {
        add("sleep: { time: 0 }");
        continue;
      }
      if (!step.comment.empty()) line(indent + "# " + in_quotes_if_needed(step.comment));
      if (!step.when.empty()) add("when: " + in_quotes_if_needed(step.when));
      if (!step.repeat.empty())
        add("repeat: " + in_quotes_if_needed(is_dry_run_ && step.is_plain_repeat ? "2" : step.repeat));
      if (!step.counter.empty()) add("as: " + step.counter);
      if (!step.action.empty())
        add(fmt::format("{}: {}", step.action,
                        step.keys.empty() ? "{}" : yaml_flow_map(keys_to_write(step))));
      if (step.body.empty()) continue;
      add("steps:");
      write_steps(step.body, indent + "    ");
    }
  }

  bool is_dry_run_;
  ModelText script_;
  int lines_ = 0;
};

}  // namespace

bool Step::is_timed_compute() const {
  return action == "compute" && (keys.front().first == "time" || keys.front().first == "measured");
}

std::string number_text(double value) {
  const double whole = std::round(value);
  if (std::abs(value - whole) <= 1e-9 * std::abs(value) && std::abs(whole) < 1e15)
    return fmt::format("{:.0f}", whole);
  return fmt::format("{:.5g}", value);
}

KeyValues as_measured(KeyValues keys, const Work& total) {
  const double time = total.quantities[Work::time];
  const bool is_only_time = time > 0 && total.quantities[Work::flops] + total.quantities[Work::memory] == 0;
  if (!is_only_time || total.threaded + total.counted_flops + total.counted_bytes == 0) return keys;
  keys.front().first = "measured";
  const std::string measured = keys.front().second;
  keys.emplace_back("serial", fmt::format("{:.3g}", std::max(1 - total.threaded / time, 0.0)));
  if (total.critical_path > 0)
    keys.emplace_back("max_threads",
                      fmt::format("{:.3g}", std::max(total.threaded / total.critical_path, 1.0)));
  for (const auto& [key, count] : {std::pair("flops", total.counted_flops), {"bytes", total.counted_bytes}}) {
    if (count > 0) keys.emplace_back(key, fmt::format("({}) * {:.3g}", measured, count / time));
  }
  return keys;
}

std::string FileNames::declare(const std::string& file, ModelDescription& draft) {
  if (file.empty()) return {};
  auto name = is_anonymous_ ? fmt::format("file{}", numbers_.number_of(file) + 1) : file;
  if (!symbols_.files.contains(file)) return name;
  const FileSet& files = symbols_.files.at(file);
  KeyValues stripes;
  if (files.stripe_size > Bytes()) stripes.emplace_back("size", number_text(files.stripe_size.value()));
  if (files.stripe_count != 0) stripes.emplace_back("count", std::to_string(files.stripe_count));
  if (!stripes.empty()) draft.files[name]["stripe"] = stripes;
  if (auto hints = workload::hints_obeyed_by(files.hints, files.hints.recorded); !hints.empty())
    draft.files[name]["hints"] = std::move(hints);
  return name;
}

ModelText write(ModelDescription& draft, bool is_dry_run) {
  return Writer(is_dry_run).write(draft);
}

}  // namespace forerun::scale
