// Writes that return once they are in the node's cache. They are sent in the background, and those that come
// meanwhile are joined into larger requests. A writer waits while the node holds its limit of dirty data.
#pragma once

#include <deque>

#include "model/storage/server/servers.hpp"

namespace forerun::model {

class WriteBack {
 public:
  WriteBack(const StorageSettings& settings, FlowEngine& engine, Servers& servers)
      : settings_(settings), engine_(engine), servers_(servers) {}

  Task write(Client client, Call call);

  // Until the node has sent all that it holds of the file.
  Task sync(Client client, File file);

  // Of all nodes.
  Bytes dirty() const;

  // When the latest data arrived.
  Seconds drained_at() const { return drained_at_; }

 private:
  struct Room {
    Bytes dirty;
    std::deque<std::pair<Bytes, Callback>> waiting;
  };

  // Of one file on one node.
  struct Backlog {
    std::vector<Call> unsent;
    Latch drained;
  };

  Task drain(Client client, std::uint64_t key);
  Task send(Client client, Call call);

  const StorageSettings& settings_;
  FlowEngine& engine_;
  Servers& servers_;
  std::unordered_map<NodeIndex, Room> rooms_;
  std::unordered_map<std::uint64_t, Backlog> backlogs_;
  Seconds drained_at_;
};

}  // namespace forerun::model
