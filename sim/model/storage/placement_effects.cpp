#include "model/storage/placement_effects.hpp"

#include <algorithm>
#include <cmath>

#include "model/storage/statistics.hpp"

namespace forerun::model {
namespace {

constexpr double negligible_share = 0.002;  // a fraction of the sample's time

// With this many passes over the targets, the partial passes at the ends have little effect.
constexpr double many_passes = 32;

struct Advance {
  double stripes;  // the number of stripes that a thread advances in one period
  int targets;

  bool operator==(const Advance&) const = default;
};

// On equal targets, threads that advance at the same rate keep sharing targets with the same threads. Calls
// at the edge of a stripe behave differently, so they must be rare.
bool keeps_its_pattern(const std::vector<Advance>& advances_in_stripes, const StorageSettings& settings) {
  const auto& targets = settings.targets;
  const Advance& first = advances_in_stripes.front();
  const bool spans_all = first.targets >= targets.count - std::ssize(targets.failed);
  return targets.slow.empty() &&
         (advances_in_stripes.size() == 1 || (spans_all && settings.kind.layout.is_cyclic)) &&
         first.stripes <= 0.005 &&
         std::ranges::count(advances_in_stripes, first) == std::ssize(advances_in_stripes);
}

// Threads that advance through one file at different rates meet different locks later on.
bool drift_apart(const std::vector<FileAdvance>& advances) {
  std::map<const FileSet*, Bytes> bytes_per_period;
  return std::ranges::any_of(advances, [&](const FileAdvance& advance) {
    return advance.files->is_shared &&
           bytes_per_period.try_emplace(advance.files, advance.bytes).first->second != advance.bytes;
  });
}

}  // namespace

Seconds time_on_slowest_target(double calls, Bytes bytes, const TargetSettings& targets) {
  double speed = 1;
  for (const auto& [target, part] : targets.slow) speed = std::min(speed, part);
  const Seconds for_calls = targets.seek * calls + Seconds(targets.iops ? calls / targets.iops->value() : 0);
  return (bytes / std::min(targets.read, targets.write) + for_calls) / (speed * targets.free_share);
}

bool has_representative_targets(const LoopSample& sample, const StorageSettings& settings,
                                const Layouts& layouts) {
  std::vector<Advance> advances_in_stripes;
  for (const auto& [files, bytes] : sample.advances) {
    if (files->tier == FileSet::Tier::scratch || files->is_copied_whole()) continue;
    const auto layout = layouts.layout_of({.set = files, .tier = files->tier}, {});
    if (layout.count > 1) advances_in_stripes.push_back({bytes / layout.size, layout.count});
  }
  const auto change = [&](const Statistic& counter) {
    return sample.after[counter] - sample.before[counter];
  };
  const double calls = change(statistic::data_reads) + change(statistic::data_writes);
  const Bytes moved(change(statistic::data_bytes_read) + change(statistic::data_bytes_written));
  const Seconds worst_case_time =
      time_on_slowest_target(calls, moved, settings.targets) + settings.lock_handover * calls;
  if (worst_case_time <= sample.time * negligible_share) return true;
  if (drift_apart(sample.advances)) return false;
  if (advances_in_stripes.empty() || keeps_its_pattern(advances_in_stripes, settings)) return true;
  return std::ranges::all_of(advances_in_stripes, [&](const Advance& advance) {
    const double passes = advance.stripes * static_cast<double>(sample.periods) / advance.targets;
    const bool is_whole =
        passes >= 1 && std::abs(passes - std::round(passes)) < 1e-9 && settings.kind.layout.is_cyclic;
    return is_whole || passes >= many_passes;
  });
}

}  // namespace forerun::model
