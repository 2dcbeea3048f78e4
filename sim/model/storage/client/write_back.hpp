// Write-back caching. A write returns once it is in the node's cache, and is sent in the background. Writes
// that arrive in the meantime are merged into larger requests. A writer waits while the node holds its limit
// of dirty data.
#pragma once

#include <deque>

#include "model/storage/server/servers.hpp"

namespace forerun::model {

class WriteBack {
 public:
  WriteBack(const StorageSettings& settings, FlowEngine& engine, Servers& servers)
      : settings_(settings), engine_(engine), servers_(servers) {}

  Task write(Client client, Call call);

  // Waits until the node has sent all of its dirty data of the file.
  Task sync(Client client, File file);

  // The dirty data of all nodes.
  Bytes dirty() const;

  // The time at which the latest dirty data reached the servers.
  Seconds drained_at() const { return drained_at_; }

 private:
  struct DirtyData {
    Bytes dirty;
    std::deque<std::pair<Bytes, Callback>> waiting;
  };

  // The dirty data of one file on one node.
  struct Backlog {
    std::vector<Call> unsent;
    Latch drained;
  };

  Task drain(Client client, std::uint64_t key);
  Task send(Client client, Call call);

  const StorageSettings& settings_;
  FlowEngine& engine_;
  Servers& servers_;
  std::unordered_map<NodeIndex, DirtyData> dirty_data_;
  std::unordered_map<std::uint64_t, Backlog> backlogs_;
  Seconds drained_at_;
};

}  // namespace forerun::model
