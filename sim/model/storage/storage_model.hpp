// A job's POSIX file calls. They go to the machine's FileSystem, which all jobs share.
#pragma once

#include <set>

#include "core/task.hpp"
#include "model/job_context.hpp"
#include "model/storage/call.hpp"

namespace forerun::model {

class FileSystem;

class StorageModel final : public Model {
 public:
  static const ModelType type;
  explicit StorageModel(JobContext& job);

  bool run(Thread& thread, const op::FileAccess& access);
  bool run(Thread& thread, const op::FileMetadata& call);

  bool finish(Thread& thread) override;
  void on_mark(Thread& thread, const op::Mark& mark) override;
  void add_statistics(Statistics& statistics) const override;
  void add_activity(Activity& activity) const override;
  void explain(const Result& result, Findings& findings) const override;

  // Null on a platform without storage.
  FileSystem* file_system() const { return file_system_; }
  Client client_of(const Thread& thread) const;
  // On a platform without storage, a recorded call takes its recorded time, and a learned model's takes none.
  // Throws Conflict for any other call.
  bool replay_as_recorded(Thread& thread, Seconds recorded, Bytes data = {});

 private:
  Task access_from_gpu(Client client, Rank rank, op::FileAccess access, Location where);

  Task flush(NodeIndex node);

  JobContext& job_;
  std::set<int> flushed_;  // the threads that have waited for their node's dirty data at their end
  FileSystem* file_system_;
  Span<Bytes> read_sizes_;
  Span<Bytes> write_sizes_;
  Bytes bytes_wanted_;
  Bytes bytes_without_storage_;
  std::int64_t calls_as_recorded_ = 0;
};

}  // namespace forerun::model
