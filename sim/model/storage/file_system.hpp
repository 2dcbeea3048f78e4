// The storage of a machine, as its nodes see it. A call goes through the node's cache. Without a cache, and
// for a write that has to take a lock from another node, the call returns once its data is on the servers.
#pragma once

#include "model/model.hpp"
#include "model/storage/client/read_cache.hpp"
#include "model/storage/client/staging.hpp"
#include "model/storage/client/write_back.hpp"

namespace forerun::model {

class FileSystem final : public Model {
 public:
  FileSystem(const Section& storage, FlowEngine& engine, Network& network);

  void access(Client client, const op::FileAccess& access, const Location& where, Callback done);
  Task access_metadata(Client client, op::FileMetadata call, Location where);

  // Throws Conflict if the files cannot have their stripes.
  void check_layout(const FileSet& files) const;

  // A process closes its files when it ends, which on some file systems waits for the dirty data.
  bool must_flush_at_exit(NodeIndex node) const;
  Task flush_node(NodeIndex node) { return write_back_.sync_node(node); }
  void note_end_of_thread();

  // These serve MPI-IO.
  File file_of(const Client& client, const FileSet& files, std::int64_t index) const;
  // The statistics count the call as data unless it `is_metadata` of the file format.
  Task perform_call(Client client, Call call, bool is_metadata = false);
  StripeLayout layout_of(const File& file, const Location& where, Bytes offset) const {
    return servers_.layouts().layout_of(file, where, offset);
  }
  bool caches_writes(const File& file) const;
  // The extra time of waiting for that many of the layout's targets, if each gets `bytes`. A target is late
  // at most once for each request.
  Seconds delay_of_slowest(StripeLayout layout, double targets, Bytes bytes) const {
    return model::delay_of_slowest(settings_.pool(layout.pool), targets) *
           std::min(1.0, bytes / settings_.request_size);
  }
  bool has_gpu_direct() const { return settings_.client.has_gpu_direct; }
  Bandwidth thread_rate() const { return settings_.client.rate; }
  const FileSystemKind& kind() const { return settings_.kind; }

  void add_statistics(Statistics& statistics) const override;
  void add_bottlenecks(Bottlenecks& bottlenecks) const override;
  void refine_remedies(Bottlenecks& bottlenecks) const override {
    servers_.advice().refine_remedies(bottlenecks);
  }
  void explain(const Result& result, Findings& findings) const override;

  void add_backlogs(Backlogs& backlogs, Seconds since, const Statistics& so_far) const override;
  void add_thread_backlogs(Backlogs& backlogs, const Thread& thread) const override;
  bool caches_reads() const override { return settings_.cache.size > Bytes(); }
  bool is_representative(const LoopSample& sample) const override;
  bool allows_window(const EpochWindow& window, const FileSet& files) const override;

 private:
  Task stage(const Client& client, const FileSet& files, const Location& where);
  bool is_partial_piece(const Call& call) const;
  void count_call(const Client& client, const Call& call);
  void require_one_node(const Client& client, const Call& call);
  void explain_caches(const Result& result, Findings& findings) const;
  void explain_writes(const Result& result, Findings& findings) const;
  bool is_cached(const Call& call) const;

  StorageSettings settings_;
  FlowEngine& engine_;
  Servers servers_;
  Metadata metadata_;
  Capacity capacity_;
  ReadCache cache_;
  WriteBack write_back_;
  Staging staging_;
  LruCache<Bytes> positions_{1 << 18};            // where each thread's last call on each file ended
  LruCache<NodeIndex> scratch_writers_{1 << 18};  // one more than the node that wrote each file on scratch
  LruCache<bool> created_{1 << 18};               // for files with several stripes
  ThreadBusyTime client_time_;
  double reads_ = 0;
  double writes_ = 0;
  double metadata_calls_ = 0;
  double file_operations_ = 0;
  Bytes bytes_read_;
  Bytes bytes_written_;
  Bytes fetched_;
  // The state when the latest thread ended.
  Seconds ended_at_;
  Bytes dirty_at_end_;
  bool has_weights_ = false;
  std::map<const FileSet*, Bytes> read_of_set_;
};

}  // namespace forerun::model
