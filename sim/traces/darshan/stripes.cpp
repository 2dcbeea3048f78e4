#include "traces/darshan/stripes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "core/statistics.hpp"

namespace forerun::traces::darshan {
namespace {

constexpr double max_targets = 1 << 20;

struct Stripes {
  std::vector<Component> components;
  int first_target = -1;
};

// Darshan names the counters of a layout's components from version 3.4.5 on. A component without targets is
// on the metadata server, or the file has not reached it.
Stripes stripes_of(const Counters& counters) {
  Stripes stripes;
  const auto add = [&](const std::string& prefix, const std::string& count_name) {
    const double size = counters[prefix + "STRIPE_SIZE"];
    const double count = std::min(counters[prefix + count_name], max_targets);
    const double end = counters[prefix + "EXT_END"];
    const bool is_mirror =
        !stripes.components.empty() && !(Bytes(end > 0 ? end : HUGE_VAL) > stripes.components.back().end);
    if (size < 1 || count < 1 || is_mirror) return;
    if (const auto first = counters.values.find(prefix + "OST_ID_0");
        first != counters.values.end() && stripes.components.empty() && first->second < max_targets)
      stripes.first_target = static_cast<int>(first->second);
    stripes.components.push_back(
        {end > 0 ? Bytes(end) : Bytes::infinite(), Bytes(size), static_cast<int>(count)});
  };
  add("", "STRIPE_WIDTH");
  for (int number = 1; counters.values.contains(fmt::format("COMP{}_STRIPE_SIZE", number)); ++number)
    add(fmt::format("COMP{}_", number), "STRIPE_COUNT");
  if (!stripes.components.empty()) stripes.components.back().end = Bytes::infinite();
  return stripes;
}

std::map<std::string_view, Stripes> stripes_by_path(const Log& log) {
  std::map<std::string_view, Stripes> by_path;
  for (const auto& counters : log.counters | std::views::values) {
    if (counters.module != "LUSTRE" || by_path.contains(counters.path)) continue;
    if (auto stripes = stripes_of(counters); !stripes.components.empty())
      by_path[counters.path] = std::move(stripes);
  }
  return by_path;
}

}  // namespace

void add_striped_files(const Log& log, Recording& recording) {
  double targets = log.highest_target + 1;
  for (const auto& counters : log.counters | std::views::values)
    targets = std::max(targets, counters["OSTS"]);
  for (const auto& [path, stripes] : stripes_by_path(log)) {
    const auto& [components, first_target] = stripes;
    std::string kind;
    for (const auto& component : components)
      kind += fmt::format(", {} x {}", component.stripe_count, to_string(component.stripe_size));
    const auto [set, index] = recording.file_at(std::string(path), kind);
    if (components.size() > 1) set->components = components;
    set->stripe_size = components.back().stripe_size;
    set->stripe_count = components.back().stripe_count;
    set->logged.has_stripes = true;
    set->logged.targets = static_cast<int>(std::min(targets, max_targets));
    set->logged.first_targets.resize(index + 1, -1);
    set->logged.first_targets[index] = first_target;
  }
}

// Only files with one stripe show which target was slow. A target's rate is its bytes over the time of its
// slowest file.
std::string note_on_slow_target(const Log& log) {
  constexpr std::size_t enough_targets = 4;
  constexpr double far_slower = 0.25;
  const auto stripes = stripes_by_path(log);
  std::map<int, std::pair<Bytes, Seconds>> served;
  for (const auto& counters : log.counters | std::views::values) {
    const auto found = counters.module == "POSIX" && counters.rank != all_ranks ? stripes.find(counters.path)
                                                                                : stripes.end();
    if (found == stripes.end() || found->second.first_target < 0 ||
        found->second.components.back().stripe_count > 1)
      continue;
    auto& [bytes, time] = served[found->second.first_target];
    bytes += Bytes(counters["BYTES_READ"] + counters["BYTES_WRITTEN"]);
    time = std::max(time, counters.time_in_calls());
  }
  std::erase_if(served, [](const auto& entry) { return entry.second.second == Seconds(); });
  if (served.size() < enough_targets) return {};
  std::vector<double> rates;
  for (const auto& [bytes, time] : served | std::views::values) rates.push_back((bytes / time).value());
  const auto& [target, load] =
      *std::ranges::max_element(served, {}, [](const auto& entry) { return entry.second.second; });
  const double speed = (load.first / load.second).value() / quantile(rates, 0.5);
  if (!(speed < far_slower) || load.second < log.run_time / 10) return {};
  return fmt::format(
      "In the log, target {0} served its files at {1:.2g} of the median target's rate. The prediction is for "
      "healthy "
      "targets; --set platform.storage.slow.targets={0} --set platform.storage.slow.speed={1:.2g} replays "
      "the fault.",
      target, speed);
}

}  // namespace forerun::traces::darshan
