#include "model/storage/server/locks.hpp"

#include <cmath>

#include "core/random.hpp"

namespace forerun::model {
namespace {

// A target's turns are a link, on which a nanosecond counts as a byte.
constexpr Bandwidth turn_rate{1e9};

}  // namespace

Locks::Locks(const StorageSettings& settings, FlowEngine& engine)
    : settings_(settings),
      engine_(engine),
      turns_(engine.links().add_family("locks", {"platform.storage.locks.handover", "storage",
                                                 "nodes take turns at the locks of a shared file, which "
                                                 "larger or collective writes or a file each would avoid"})) {
}

// Beside the transfer of a very large write, a handover is nothing.
bool Locks::has_locks(const Call& call, const Spread& spread) const {
  return settings_.kind.lock_reach && call.file.tier == FileSet::Tier::file_system &&
         spread.bytes < widest_lock;
}

std::vector<bool> Locks::conflicts(const Client& client, const Call& call,
                                   const std::vector<Spread>& spreads) {
  std::vector<bool> contended;
  auto& [offset, stride, has_conflicted] = patterns_.use(key_of(call.file.id, client.rank, client.thread));
  const Bytes step = call.offset - std::exchange(offset, call.offset);
  const bool continues = std::exchange(stride, step) == step && has_conflicted;
  for (std::size_t at = 0; at < spreads.size(); ++at) {
    if (!has_locks(call, spreads[at])) continue;
    const bool is_contended = meets_other_node(client.endpoint.node, call, spreads[at]) || continues;
    if (!is_contended || call.follows_on) continue;
    contended.resize(spreads.size());
    contended[at] = true;
  }
  has_conflicted = !contended.empty();
  return contended;
}

bool Locks::meets_other_node(NodeIndex node, const Call& call, const Spread& spread) {
  const Bytes stripe = spread.layout.size;
  const Bytes reach = settings_.kind.lock_reach.value() * spread.layout.count;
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
    // What lies between a long write's ends is overwritten whole, so only the regions at its ends count.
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

void Locks::take_turn(const Call& call, const Spread& spread, Callback done) {
  const auto count = static_cast<double>(spread.targets.size());
  route_.clear();
  for (const int target : spread.targets) route_.add(turns_.at(target, turn_rate), 1 / count);
  route_.priority = count;
  const Seconds turn = settings_.lock_handover + spread.bytes / settings_.targets.write;
  engine_.transfer(engine_.now(), route_, turn_rate * turn * count * call.times, done);
}

}  // namespace forerun::model
