#include "model/storage/server/locks.hpp"

#include <cmath>

#include "core/random.hpp"

namespace forerun::model {
namespace {

// The lock queue of a target is modelled as a link, on which one byte represents one nanosecond.
constexpr Bandwidth turn_rate{1e9};

}  // namespace

Locks::Locks(const StorageSettings& settings, FlowEngine& engine)
    : settings_(settings),
      engine_(engine),
      queues_(
          engine.links().add_family("locks", {"platform.storage.locks.handover", subsystem::storage,
                                              "nodes contend for the locks of a shared file; larger writes, "
                                              "collective writes or one file per rank would avoid that"})) {}

// A lock handover is negligible beside the transfer of a very large write.
bool Locks::has_locks(const Call& call, const Spread& spread) const {
  return settings_.kind.locking.reach && call.file.tier == FileSet::Tier::file_system &&
         spread.bytes < max_lock_reach;
}

std::vector<bool> Locks::conflicts(const Client& client, const Call& call,
                                   const std::vector<Spread>& spreads) {
  std::vector<bool> contended;
  auto& [offset, stride, has_conflicted] = patterns_.use(key_of(call.file.id, client.rank, client.thread));
  const Bytes step = call.offset - std::exchange(offset, call.offset);
  const bool continues = std::exchange(stride, step) == step && has_conflicted;
  for (std::size_t i = 0; i < spreads.size(); ++i) {
    if (!has_locks(call, spreads[i])) continue;
    const bool is_contended =
        record_write_and_check_conflict(client.endpoint.node, call, spreads[i]) || continues;
    if (!is_contended || call.follows_on) continue;
    contended.resize(spreads.size());
    contended[i] = true;
  }
  has_conflicted = !contended.empty();
  return contended;
}

bool Locks::record_write_and_check_conflict(NodeIndex node, const Call& call, const Spread& spread) {
  const Bytes stripe = spread.layout.size;
  const Bytes reach = settings_.kind.locking.reach.value() * spread.layout.count;
  const Bytes low = stripe * std::floor(call.offset / stripe) - reach;
  const Bytes high = stripe * std::ceil(call.end() / stripe) + reach;
  const Bytes width = reach + stripe;
  const auto region_of = [&](Bytes offset) { return static_cast<std::int64_t>(std::floor(offset / width)); };
  const auto is_near = [&](const Write& write) {
    return write.node >= 0 && write.node != node && write.offset < high && write.end > low;
  };
  const auto first = region_of(call.offset);
  const auto last = region_of(call.end() - Bytes(1));
  bool is_contended = false;
  for (const int target : spread.targets) {
    // A long write overwrites everything between its ends, so only the regions at its ends are tracked.
    for (const auto region : {first, last, region_of(low), region_of(high - Bytes(1))}) {
      const Writers* writers = is_contended ? nullptr : regions_.find(key_of(call.file.id, target, region));
      is_contended |= writers != nullptr && (is_near(writers->latest) || is_near(writers->other));
    }
    for (const auto region : {first, last}) {
      auto& [latest, other] = regions_.use(key_of(call.file.id, target, region));
      if (latest.node != node) other = latest;
      latest = {node, call.offset, call.end()};
    }
  }
  return is_contended;
}

void Locks::queue_for_lock(const Call& call, const Spread& spread, Callback done, FlowOwner owner) {
  const auto count = static_cast<double>(spread.targets.size());
  route_.clear();
  for (const int target : spread.targets) route_.add(queues_.at(target, turn_rate), 1 / count);
  route_.priority = count;
  const Seconds turn = settings_.lock_handover + spread.bytes / settings_.targets.write;
  engine_.transfer(engine_.now(), route_, turn_rate * turn * count * call.times, done, owner);
}

}  // namespace forerun::model
