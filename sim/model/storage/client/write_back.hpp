// Write-back caching. A write returns once it is in the node's cache, and is sent in the background. The
// client merges adjacent writes, and holds them until they fill a request on each of the file's targets, or
// until the file's writers pause. A writer waits while the node holds its limit of dirty data, in all or for
// the file's targets. If several nodes write the same Lustre objects, each can hold only as much as its locks
// cover.
#pragma once

#include <deque>
#include <map>
#include <set>

#include "model/storage/server/servers.hpp"

namespace forerun::model {

class WriteBack {
 public:
  WriteBack(const StorageSettings& settings, FlowEngine& engine, Servers& servers);

  // The write begins at `first_target`.
  Task write(Client client, Call call, int first_target);

  // Waits until the node has sent the dirty data that it now has of the file.
  Task sync(NodeIndex node, std::uint64_t file);

  // A read has to wait for the dirty data that other nodes have in its range.
  bool is_dirty(const File& file) const { return backlogs_.contains(file.id); }
  Task sync_others(NodeIndex node, Call read);

  // Whether the node has dirty data of any file, and a wait for all of it.
  bool is_dirty(NodeIndex node) const { return files_of_node_.contains(node); }
  Task sync_node(NodeIndex node);

  // The dirty data of all nodes, and the time at which the latest reached the servers.
  Bytes dirty() const { return dirty_; }
  Seconds drained_at() const { return drained_at_; }

 private:
  struct Extent {
    Call call;
    std::uint64_t quota;  // the key of the limit for the file's targets
    bool is_released = false;
  };

  // The dirty data of one file on one node.
  // The extents that are on their way to the servers.
  struct Batch {
    Latch sent;
    Bytes bytes;
  };

  struct Backlog {
    Client client;
    std::deque<Extent> unsent;
    Bytes limit;
    Bytes written;  // `sent` follows this total.
    Bytes sent;
    Bytes held;  // in the extents that are not released
    Bytes low = Bytes::infinite();
    Bytes high;
    int copying = 0;
    Batch* batch = nullptr;
    bool is_watched = false;
    std::vector<std::pair<Bytes, Callback>> syncs;  // each with the total that it waits for
  };

  Quotas::Claim claim_for_targets(const Client& client, const File& file, StripeLayout layout,
                                  int first_target);
  Task copy(Client client, const File& file, Bytes bytes);
  Backlog* find(std::uint64_t file, NodeIndex node);
  void forget_if_clean(std::uint64_t file, NodeIndex node);
  void add(Backlog& backlog, Extent extent, Bytes full);
  void release_all(Backlog& backlog);
  Task release_when_idle(std::uint64_t file, NodeIndex node);
  bool add_to_batch(Backlog& backlog, Bytes most);
  Task drain(Backlog& backlog);
  Task send(Client client, Extent extent);

  const StorageSettings& settings_;
  FlowEngine& engine_;
  Servers& servers_;
  Quotas quotas_;
  Links::Family& clients_;
  std::unordered_map<std::uint64_t, std::map<NodeIndex, Backlog>> backlogs_;  // by file
  std::unordered_map<NodeIndex, std::set<std::uint64_t>> files_of_node_;
  Bytes dirty_;
  Seconds drained_at_;
};

}  // namespace forerun::model
