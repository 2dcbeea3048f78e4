// Everything behind a node's cache: the layouts, locks and targets of all tiers.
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
    std::vector<bool> is_contended;  // for each spread; empty if none is
  };

  // With `takes_locks`, a write is noted at the locks.
  Plan plan(const Client& client, const Call& call, bool takes_locks);

  // Returns once the bytes have arrived. `waits` is false for a transfer in the background.
  Task move(Client client, Call call, Plan plan, bool waits);
  Task move(const Client& client, const Call& call, bool waits) {
    return move(client, call, plan(client, call, false), waits);
  }

  // Throws if the platform lacks the tier.
  Targets& tier_of(const File& file, const Location& where);

  const Layouts& layouts() const { return layouts_; }
  std::vector<Bottleneck> bottlenecks() const;
  void refine(std::vector<Bottleneck>& bottlenecks) const;

 private:
  Layouts layouts_;
  Locks locks_;
  std::array<std::optional<Targets>, 3> tiers_;
};

}  // namespace forerun::model
