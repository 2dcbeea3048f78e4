#include "model/storage/placement_effects.hpp"

#include <algorithm>
#include <cmath>

namespace forerun::model {
namespace {

constexpr double negligible = 0.002;  // of the sample's time

// With so many laps of the targets, the part of a lap at either end changes little.
constexpr double many_laps = 32;

struct Motion {
  double stripes;  // in one period
  int targets;

  bool operator==(const Motion&) const = default;
};

// On equal targets, threads that move at one pace keep meeting the same threads. Calls at the edge of a
// stripe differ from the rest, so they have to be rare.
bool keeps_its_pattern(const std::vector<Motion>& motions, const StorageSettings& settings) {
  const auto& targets = settings.targets;
  const Motion& first = motions.front();
  const bool spans_all = first.targets >= targets.count - std::ssize(targets.failed);
  return targets.slow.empty() && (motions.size() == 1 || (spans_all && !settings.kind.hashes_shards)) &&
         first.stripes <= 0.005 && std::ranges::count(motions, first) == std::ssize(motions);
}

// Threads that move through one file at different paces meet other locks later on.
bool drift_apart(const std::vector<FileAdvance>& advances) {
  std::map<const FileSet*, Bytes> paces;
  return std::ranges::any_of(advances, [&](const FileAdvance& one) {
    return one.files->is_shared && paces.try_emplace(one.files, one.bytes).first->second != one.bytes;
  });
}

}  // namespace

Seconds time_on_slowest_target(double calls, Bytes bytes, const TargetSettings& targets) {
  double speed = 1;
  for (const auto& [target, part] : targets.slow) speed = std::min(speed, part);
  const Seconds for_calls = targets.seek * calls + Seconds(targets.iops ? calls / targets.iops->value() : 0);
  return (bytes / std::min(targets.read, targets.write) + for_calls) / (speed * targets.free_share);
}

bool is_representative(const LoopSample& sample, const StorageSettings& settings, const Layouts& layouts) {
  std::vector<Motion> motions;
  for (const auto& [files, bytes] : sample.advances) {
    if (files->tier == FileSet::Tier::scratch || files->is_copied_whole()) continue;
    const auto layout = layouts.layout_of({.set = files, .tier = files->tier}, {});
    if (layout.count > 1) motions.push_back({bytes / layout.size, layout.count});
  }
  const Seconds at_worst = time_on_slowest_target(sample.calls, sample.bytes, settings.targets) +
                           settings.lock_handover * sample.calls;
  if (at_worst <= sample.time * negligible) return true;
  if (drift_apart(sample.advances)) return false;
  if (motions.empty() || keeps_its_pattern(motions, settings)) return true;
  return std::ranges::all_of(motions, [&](const Motion& motion) {
    const double laps = motion.stripes * static_cast<double>(sample.periods) / motion.targets;
    const bool is_whole =
        laps >= 1 && std::abs(laps - std::round(laps)) < 1e-9 && !settings.kind.hashes_shards;
    return is_whole || laps >= many_laps;
  });
}

}  // namespace forerun::model
