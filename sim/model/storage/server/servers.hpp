// The server side of storage: the layouts, the locks, and the targets of each tier.
#pragma once

#include <array>

#include "model/storage/server/locks.hpp"
#include "model/storage/server/targets.hpp"

namespace forerun::model {

class Servers {
 public:
  Servers(const StorageSettings& settings, FlowEngine& engine, Network& network);

  struct Plan {
    std::vector<Spread> spreads;
    std::vector<bool> is_contended;  // for each spread; empty if none is contended
  };

  // With `takes_locks`, a write is recorded in the locks.
  Plan plan(const Client& client, const Call& call, bool takes_locks);

  // Completes when the bytes have arrived. `waits` is false for a transfer in the background.
  Task move(Client client, Call call, Plan plan, bool waits);
  Task move(const Client& client, const Call& call, bool waits) {
    return move(client, call, plan(client, call, false), waits);
  }

  // Throws Conflict if the platform lacks the file's tier.
  Targets& tier_of(const File& file, const Location& where);

  const Layouts& layouts() const { return layouts_; }
  void add_bottlenecks(Bottlenecks& bottlenecks) const;

 private:
  Layouts layouts_;
  Locks locks_;
  std::array<std::optional<Targets>, 3> tiers_;
};

}  // namespace forerun::model
