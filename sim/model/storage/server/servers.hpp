// The server side of storage: the layouts, the locks, the servers' caches, and the targets of each tier and
// pool. A burst buffer copies each write to the file system in the background. Its writers wait while it is
// full of data that it has not yet copied.
#pragma once

#include <deque>

#include "model/storage/client/page_cache.hpp"
#include "model/storage/server/locks.hpp"
#include "model/storage/server/stripe_advice.hpp"
#include "model/storage/server/targets.hpp"

namespace forerun::model {

class Servers {
 public:
  Servers(const StorageSettings& settings, FlowEngine& engine, Network& network);

  struct Plan {
    std::vector<Spread> spreads;
    std::vector<bool> is_contended;  // for each spread; empty if none is contended
  };

  // With `takes_locks`, a write is recorded in the locks. Throws Conflict if the platform lacks the file's
  // tier.
  Plan plan(const Client& client, const Call& call, bool takes_locks);

  // Completes when the bytes have arrived.
  Task move(Client client, Call call, Plan plan);
  Task move(const Client& client, const Call& call) { return move(client, call, plan(client, call, false)); }

  void require_tier(const File& file, const Location& where) const;
  double writers_of(const File& file) { return locks_.writers_of(file); }
  const Layouts& layouts() const { return layouts_; }
  const StripeAdvice& advice() const { return advice_; }

  // The bytes so far that were accessed before the last component of their file's layout.
  Bytes in_early_components() const { return in_early_components_; }
  // The bytes in the burst buffer that have not reached the file system, and when the latest did.
  Bytes undrained() const { return undrained_; }
  Seconds drained_at() const { return drained_at_; }

  void add_bottlenecks(Bottlenecks& bottlenecks) const;

 private:
  Targets& targets_of(const File& file, const Spread& spread);
  bool use_cache(const Client& client, const Call& call);
  Task move_spreads(Client client, Call call, Plan plan);
  Task write_to_buffer(Client client, Call call);
  Task drain(Client client, Call call);

  const StorageSettings& settings_;
  FlowEngine& engine_;
  Layouts layouts_;
  Locks locks_;
  StripeAdvice advice_;
  std::deque<Targets> pools_;
  std::optional<Targets> scratch_;
  std::optional<Targets> buffer_;
  PageCache cache_;
  Quotas buffer_space_;
  Bytes in_early_components_;
  Bytes undrained_;
  Seconds drained_at_;
};

}  // namespace forerun::model
