// Locks on the parts of a file that several nodes write.
// Lustre widens an extent lock as far as it can in its stripe object, and under contention by up to 32 MiB.
// So a write conflicts when another node has written that near to it, unless it goes on from the
// writer's own last write. GPFS rounds its tokens to blocks, so only writers of one block conflict. A sharded
// one has no locks. A writer that has met a conflict keeps meeting them while it moves on by the same stride,
// since the others fill the gaps that it leaves. Conflicting writes take turns on a target, each for the
// handover and its own flush. Readers take no locks here.
#pragma once

#include "core/containers/lru_cache.hpp"
#include "core/task.hpp"
#include "fabric/flow_engine.hpp"
#include "model/storage/server/layouts.hpp"

namespace forerun::model {

class Locks {
 public:
  Locks(const StorageSettings& settings, FlowEngine& engine);

  // Takes note of a write, and says for each of its spreads whether it has to take a lock from another node.
  // The result is empty if none has to.
  std::vector<bool> conflicts(const Client& client, const Call& call, const std::vector<Spread>& spreads);

  void take_turn(const Call& call, const Spread& spread, Callback done);

 private:
  struct Write {
    NodeIndex node = -1;
    Bytes offset;
    Bytes end;
  };

  // The latest writes of two different nodes in one region of a stripe object. A node keeps its lock after it
  // has moved on, so a conflict does not depend on how far the nodes have drifted apart.
  struct Writers {
    Write latest;
    Write other;
  };

  // A thread's latest write to one file.
  struct Pattern {
    Bytes offset;
    Bytes stride;
    bool has_conflicted = false;  // since it began to move by that stride
  };

  bool has_locks(const Call& call, const Spread& spread) const;
  bool meets_other_node(NodeIndex node, const Call& call, const Spread& spread);

  const StorageSettings& settings_;
  FlowEngine& engine_;
  Links::Family& turns_;
  LruCache<Writers> regions_{1 << 18};
  LruCache<Pattern> patterns_{1 << 18};
  Route route_;
};

}  // namespace forerun::model
