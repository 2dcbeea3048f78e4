// Locks on the parts of a file that several nodes write.
// Lustre widens an extent lock as far as it can within its stripe object, and under contention by up to 32
// MiB. A write that jumps therefore conflicts if another node has written within that distance. A writer's
// first write conflicts only within the same stripe, and one that continues its own last write never does.
// GPFS rounds its tokens to blocks, so only writers of the same block conflict. A writer that has met a
// conflict keeps conflicting while it advances by the same stride, because other writers fill the gaps that
// it leaves. Conflicting writes take turns on a target, and each turn lasts for the handover and the write's
// own flush. Readers take no locks in this model.
#pragma once

#include <bitset>

#include "core/containers/lru_cache.hpp"
#include "core/task.hpp"
#include "fabric/flow_engine.hpp"
#include "model/storage/server/layouts.hpp"

namespace forerun::model {

class Locks {
 public:
  Locks(const StorageSettings& settings, FlowEngine& engine);

  // Records a write, and returns for each of its spreads whether it must take a lock from another node. The
  // result is empty if none must.
  std::vector<bool> conflicts(const Client& client, const Call& call, const std::vector<Spread>& spreads);

  // The mean number of nodes that have written each of the file's objects.
  double writers_of(const File& file);

  void queue_for_lock(const Call& call, const Spread& spread, Callback done, FlowOwner owner);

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
    bool has_written = false;
    bool has_conflicted = false;  // since the thread began to use this stride
  };

  bool has_locks(const Call& call, const Spread& spread) const;
  bool record_write_and_check_conflict(NodeIndex node, const Call& call, const Spread& spread, Bytes reach);
  void count_writer(NodeIndex node, const File& file, const Spread& spread);

  const StorageSettings& settings_;
  FlowEngine& engine_;
  Links::Family& queues_;
  LruCache<Writers> regions_{1 << 18};
  LruCache<Pattern> patterns_{1 << 18};
  LruCache<std::bitset<64>> objects_{1 << 18};  // by file and node: the targets written, modulo 64
  LruCache<double> writers_{1 << 18};           // by file
  Route route_;
};

}  // namespace forerun::model
