// The storage of a machine, as its nodes see it. A call goes through the node's cache, if the platform has
// one, and otherwise returns once its data is on the servers. So does a write that has to take a lock from
// another node.
#pragma once

#include "model/storage/client/read_cache.hpp"
#include "model/storage/client/staging.hpp"
#include "model/storage/client/write_back.hpp"
#include "model/storage/placement_effects.hpp"

namespace forerun::model {

class FileSystem {
 public:
  FileSystem(const Section& storage, FlowEngine& engine, Network& network);
  FileSystem(const FileSystem&) = delete;
  FileSystem& operator=(const FileSystem&) = delete;

  void access(Client client, const op::FileAccess& access, const Location& where, Callback done);
  void touch_metadata(Client client, const op::FileMetadata& call, Callback done, const Location& where = {});

  // For the layers above. A call counts as data unless it `is_metadata`.
  File file_of(const Client& client, const FileSet& files, std::int64_t index) const;
  Task carry_out(Client client, Call call, bool is_metadata = false);
  StripeLayout layout_of(const File& file, const Location& where) const {
    return servers_.layouts().layout_of(file, where);
  }
  bool caches_writes(const File& file) const;
  Bandwidth thread_rate() const { return settings_.client.rate; }
  void count_wanted(Bytes bytes) { counts_.bytes_wanted += bytes; }

  // What changes the pace of later calls, once it has grown enough.
  struct Backlogs {
    Bytes dirty;
    Bytes filled;            // of the tiers that can fill up
    Bytes in_early_layouts;  // moved so far, of files whose stripes change further on
  };

  Backlogs backlogs() const;
  bool has_caches() const { return settings_.client.cache > Bytes(); }

  // For extrapolation from a part of a run.
  bool is_representative(const LoopSample& sample) const {
    return model::is_representative(sample, settings_, servers_.layouts());
  }
  bool has_slow_targets() const { return !settings_.targets.slow.empty(); }
  bool has_progressive_layout(const FileSet& files) const {
    return settings_.layout.size() > 1 || files.components.size() > 1;
  }
  Seconds time_to_drain() const { return time_on_slowest_target(0, write_back_.dirty(), settings_.targets); }

  IoCounts counts() const;
  std::vector<Bottleneck> bottlenecks() const;

  // Drops the limits of the targets that say nothing new, and mends advice that would not help.
  void refine(std::vector<Bottleneck>& bottlenecks) const { servers_.refine(bottlenecks); }

  // Adds what the user should know of the caches, once the run has its time.
  void add_remarks(Result& result) const;

 private:
  Task stage(const Client& client, const FileSet& files, const Location& where);
  Task ask(Client client, op::FileMetadata call, Location where);
  void count(const Client& client, const Call& call);
  void fill(const Client& client, const Call& call);
  bool is_cached(const Call& call) const;

  StorageSettings settings_;
  FlowEngine& engine_;
  Servers servers_;
  Metadata metadata_;
  ReadCache cache_;
  WriteBack write_back_;
  Staging staging_;
  LruCache<Bytes> positions_{1 << 18};                // where each thread's last call on each file ended
  std::unordered_map<std::uint64_t, Bytes> lengths_;  // of the files on tiers that can fill up
  BusyTime client_time_;
  IoCounts counts_;
  double reads_ = 0;
  double writes_ = 0;
  double metadata_calls_ = 0;
  bool has_weights_ = false;
  Bytes fetched_;
  std::map<const FileSet*, Bytes> read_of_set_;
};

}  // namespace forerun::model
