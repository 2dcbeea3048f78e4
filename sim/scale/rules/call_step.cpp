// Builds the steps for collectives, GPU work and file calls.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "scale/rules/guards.hpp"
#include "scale/rules/step.hpp"

namespace forerun::scale {
namespace {

Membership calling_ranks(const StepData& data) {
  Membership ranks;
  for (const auto& instance : data.instances) {
    if (data.context.without_repeats(instance.point) != instance.point) continue;
    auto place = instance.event_refs().begin();
    for (Rank rank = 0; rank < data.trace_set().runs[instance.point.run].ranks(); ++rank) {
      const bool is_in = place != instance.event_refs().end() && place->rank == rank;
      if (is_in) ++place;
      if (data.trace_set().splits.position(data.context.split, instance.point.run, rank).member != none)
        (is_in ? ranks.in : ranks.out).push_back(instance.at(rank));
    }
  }
  return ranks;
}

// Returns whether an expression reproduces all samples of the largest run.
bool reproduces(const std::string& text, const std::vector<Sample>& samples, const StepData& data) {
  const Expression& expression = data.evaluator[text];
  return std::ranges::all_of(samples, [&](const Sample& sample) {
    data.evaluator.move_to(sample.point, data.context.split);
    return sample.point.run < samples.back().point.run || std::abs(expression() - sample.value) < 0.5;
  });
}

// Fits a number that grows linearly with the counter of each enclosing loop, and perhaps with the rank. An
// increment that is a multiple of the expression `unit`, or of `unit` times `ranks`, is written as that
// multiple.
std::optional<std::string> fit_progression(const std::vector<Sample>& samples, const std::string& unit,
                                           const StepData& data) {
  const int ranks = data.trace_set().runs[samples.back().point.run].ranks();
  const auto first = std::ranges::find(samples, samples.back().point.run,
                                       [](const Sample& sample) { return sample.point.run; });
  data.evaluator.move_to(first->point);
  const double size = data.evaluator[unit]();
  std::string text;
  const auto add = [&](double quantity, const std::string& factor) {
    if (quantity == 0) return;
    const bool is_in_units = !unit.empty() && size > 0 && std::fmod(quantity, size) == 0;
    if (is_in_units) quantity /= size;
    const bool scales_with_ranks = is_in_units && std::fmod(quantity, ranks) == 0;
    std::string product = scales_with_ranks ? " * ranks" : "";
    if (is_in_units) product += parse_number(unit) ? " * " + unit : " * round(" + unit + ")";
    product = number_text(scales_with_ranks ? quantity / ranks : quantity) + product + factor;
    text += (text.empty() ? "" : " + ") + product.substr(product.starts_with("1 * ") ? 4 : 0);
  };
  double start = first->value;
  for (int depth = none; depth < std::ssize(data.context.grows); ++depth) {
    Point next = first->point;
    const int from = (depth == none ? next.rank : next.iteration[depth])++;
    const auto next_sample = std::ranges::find(first, samples.end(), next, &Sample::point);
    if (next_sample == samples.end()) continue;
    add(next_sample->value - first->value, " * " + (depth == none ? "rank" : counter_name(depth)));
    start -= from * (next_sample->value - first->value);
  }
  add(start, "");
  if (text.empty()) text = "0";
  return reproduces(text, samples, data) ? std::optional(text) : std::nullopt;
}

std::string fit_root(const StepData& data) {
  std::vector<Sample> roots;
  for (const auto& instance : data.instances) {
    for (const EventRef place : instance.event_refs())
      roots.push_back({instance.at(place.rank), static_cast<double>(data.event(instance, place).peer)});
  }
  const std::string size = data.context.split == 0 ? "ranks" : group_size;
  std::vector<std::string> candidates{"0", size + " - 1"};
  for (int depth = 0; depth < std::ssize(data.context.grows); ++depth) {
    for (const char* pattern : {"{} % {}", "({} + 1) % {}"})
      candidates.push_back(fmt::format(fmt::runtime(pattern), counter_name(depth), size));
  }
  for (const auto& text : candidates) {
    if (reproduces(text, roots, data)) return text;
  }
  return fmt::format("{} % {}", roots.back().value, size);
}

// Adds the keys of a file call. If the offset follows no rule it is left out, and the access then continues
// from the previous one, with the ranks' data side by side.
void add_file_keys(const StepData& data, const EventType& type, KeyValues& keys) {
  const bool is_shared = std::ranges::count(type.settings, "shared", &KeyValues::value_type::first) > 0;
  const auto numbers = data.samples(file_number);
  const auto number = fit_progression(numbers, "", data).value_or(number_text(numbers.back().value));
  if (number != "0")
    keys.emplace_back("index", is_shared ? number : fmt::format("({}) * ranks + rank", number));
  if (type.quantities.empty()) return;
  const auto bytes = keys.front().second;
  const auto call_sizes = data.samples(file_call_size);
  if (call_sizes.back().value > 0 && call_sizes.back().value < data.samples(file_bytes).back().value) {
    const auto call_size =
        fmt::format("max(1, round({}))",
                    fit_quantity(call_sizes, data.context, RankSpread::ignored, data.evaluator).text);
    keys.front().second = fmt::format(
        "round({0} / {1}) * {1}",
        fit_quantity(data.samples(file_bytes), data.context, RankSpread::ignored, data.evaluator).text,
        call_size);
    keys.insert(keys.end(), {{"call_size", call_size},
                             {"stride", is_shared ? "ranks * " + call_size : "2 * " + call_size}});
  } else if (bytes.find("random") == std::string::npos) {
    if (const auto offset = fit_progression(data.samples(file_offset), bytes, data))
      keys.emplace_back("offset",
                        offset->find("-") == std::string::npos ? *offset : "max(0, " + *offset + ")");
  }
}

// Returns the expression for the blocks of an alltoallv. If a rank has blocks for only some members, the
// model sends them to the members that follow the rank.
std::string fit_alltoallv_blocks(const StepData& data, const std::string& block) {
  const auto counts = data.samples(1);
  const std::string size = data.context.split == 0 ? "ranks" : group_size;
  if (reproduces(size, counts, data)) return block;
  const auto count = reproduces(size + " - 1", counts, data)
                         ? size + " - 1"
                         : fit_quantity(counts, data.context, RankSpread::ignored, data.evaluator).text;
  return fmt::format("if((peer - {} - 1) % {} + hash(rank, peer) < {}, {}, 0)",
                     data.context.split == 0 ? "rank" : group_rank, size, count, block);
}

}  // namespace

std::vector<Sample> StepData::samples(std::size_t quantity) const {
  std::vector<Sample> values;
  for (const auto& instance : instances) {
    for (const EventRef place : instance.event_refs())
      values.push_back({instance.at(place.rank), event(instance, place).quantities.at(quantity)});
  }
  return values;
}

Step call_step(const StepData& data, bool& is_approximate) {
  const EventType& type = data.trace_set().type_of(*data.instances.back().column);
  const bool is_collective = type.role == EventType::Role::collective;
  const auto ranks = calling_ranks(data);
  const auto guard = fit_guard(ranks, data.context, 0, data.evaluator);
  Step step{.when = guard.value_or(""), .is_collective = is_collective, .action = type.action};
  is_approximate |= !guard;
  if (!guard && !is_collective)
    step.when = fmt::format("random < {:.3g}", static_cast<double>(ranks.in.size()) /
                                                   static_cast<double>(ranks.in.size() + ranks.out.size()));

  if (type.action == "kernel") {
    step.keys = work_keys({data.samples(0), data.samples(1), data.samples(2)}, data.context, data.evaluator);
    if (step.keys.empty()) step.keys = {{"time", "0"}};
    return step;
  }
  for (std::size_t i = 0; type.has_shape() && i < type.quantities.size(); ++i) {
    const auto extent = fit_quantity(data.samples(i), data.context, RankSpread::kept, data.evaluator).text;
    step.keys.emplace_back(type.quantities[i], fmt::format("max(1, round({}))", extent));
  }
  if (type.has_shape()) return step;
  if (!type.quantities.empty()) {
    const auto spread = is_collective && type.file.empty() ? RankSpread::ignored : RankSpread::kept;
    step.keys.emplace_back("bytes",
                           fit_quantity(data.samples(0), data.context, spread, data.evaluator).jittered());
  }
  if (type.quantities.size() > 1) {  // the peer GPU of a copy, which depends on the rank's own GPU
    const double gpus = std::ranges::max(data.samples(1), {}, &Sample::value).value + 1;
    const Sample last = data.samples(1).back();
    step.keys.emplace_back("gpu", fmt::format("(rank + {}) % {}", last.value - last.point.rank, gpus));
  }
  if (type.has_blocks) step.keys.front().second = fit_alltoallv_blocks(data, step.keys.front().second);
  if (const auto root = type.has_root ? fit_root(data) : "0"; root != "0")
    step.keys.emplace_back("root", root);
  if (!type.file.empty()) add_file_keys(data, type, step.keys);
  return step;
}

}  // namespace forerun::scale
