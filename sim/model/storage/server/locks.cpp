#include "model/storage/server/locks.hpp"

#include <algorithm>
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

void Locks::count_writer(NodeIndex node, const File& file, const Spread& spread) {
  auto& objects = objects_.use(key_of(file.id, node));
  const auto share = [&] {
    return objects.all() ? 1 : std::min(1.0, static_cast<double>(objects.count()) / spread.layout.count);
  };
  const double before = share();
  for (const int target : spread.targets) objects.set(target % objects.size());
  if (share() > before) writers_.use(file.id) += share() - before;
}

double Locks::writers_of(const File& file) {
  const double* writers = writers_.find(file.id);
  return writers != nullptr ? std::max(1.0, std::round(*writers)) : 1;
}

// A lock handover is negligible beside the transfer of a very large write, so such a write takes no part.
std::vector<bool> Locks::conflicts(const Client& client, const Call& call,
                                   const std::vector<Spread>& spreads) {
  std::vector<bool> contended;
  if (!settings_.kind.locking.reach || call.file.tier != FileSet::Tier::file_system) return contended;
  auto& [offset, stride, has_written, has_conflicted] =
      patterns_.use(key_of(call.file.id, client.rank, client.thread));
  const Bytes step = call.offset - std::exchange(offset, call.offset);
  const bool continues = std::exchange(stride, step) == step && has_conflicted;
  const Bytes reach = std::exchange(has_written, true) ? *settings_.kind.locking.reach : Bytes();
  for (std::size_t i = 0; i < spreads.size(); ++i) {
    count_writer(client.endpoint.node, call.file, spreads[i]);
    if (spreads[i].bytes / call.calls >= max_lock_reach) continue;
    const bool is_contended =
        record_write_and_check_conflict(client.endpoint.node, call, spreads[i], reach) || continues ||
        (call.is_scattered && reach > Bytes() && writers_of(call.file) >= 2);
    if (!is_contended || (call.follows_on && call.is_consecutive())) continue;
    contended.resize(spreads.size());
    contended[i] = true;
  }
  has_conflicted = !contended.empty();
  return contended;
}

bool Locks::record_write_and_check_conflict(NodeIndex node, const Call& call, const Spread& spread,
                                            Bytes reach) {
  const Bytes stripe = spread.layout.size;
  const Bytes low = stripe * std::floor(call.offset / stripe) - reach * spread.layout.count;
  const Bytes high = stripe * std::ceil(call.end() / stripe) + reach * spread.layout.count;
  const Bytes width = settings_.kind.locking.reach.value() * spread.layout.count + stripe;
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
      const Writers* writers =
          is_contended ? nullptr : regions_.find(key_of(call.file.id, spread.layout.pool, target, region));
      is_contended |= writers != nullptr && (is_near(writers->latest) || is_near(writers->other));
    }
    for (const auto region : {first, last}) {
      auto& [latest, other] = regions_.use(key_of(call.file.id, spread.layout.pool, target, region));
      if (latest.node != node) other = latest;
      latest = {node, call.offset, call.end()};
    }
  }
  return is_contended;
}

void Locks::queue_for_lock(const Call& call, const Spread& spread, Callback done, FlowOwner owner) {
  const auto count = static_cast<double>(spread.targets.size());
  route_.clear();
  const auto pools = settings_.pools.size() + 1;
  for (const int target : spread.targets)
    route_.add(queues_.at(target * pools + spread.layout.pool, turn_rate), 1 / count);
  route_.priority = count;
  const Seconds turns = settings_.lock_handover * calls_per_target(call, spread) +
                        spread.bytes / settings_.pool(spread.layout.pool).write;
  engine_.transfer(engine_.now(), route_, turn_rate * turns * count, done, owner);
}

}  // namespace forerun::model
