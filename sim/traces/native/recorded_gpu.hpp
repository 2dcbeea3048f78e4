// Turns the CUDA and NCCL calls of one recorded process into operations. It follows when each stream's work
// ended in the recording, only to tell how much of a call was waiting: that part becomes a synchronisation,
// and the rest is the host's compute.
#pragma once

#include "traces/native/gpu_activities.hpp"
#include "traces/native/nccl_groups.hpp"

namespace forerun::traces::native {

bool is_of_gpu(const Record& record);

// What the processes of a recording did with their GPUs.
struct GpuUse {
  void describe(ProgramFacts& facts, RecordingSummary& totals) const;

  std::map<Rank, StreamNumber> streams;  // so far; a rank's processes each have their own
  Label labels = 0;
  std::set<std::string> names;
  std::size_t most_devices = 0;  // of one process
  std::int64_t unlaunched_kernels = 0;
  bool is_used = false;
};

class RecordedGpu {
 public:
  struct Replay {
    std::set<Field> follows;  // the lanes whose earlier calls it builds on
    std::vector<Operation::Action> actions;
  };

  RecordedGpu(const Process& process, Rank rank, NcclGroups& groups, GpuUse& use, Omissions& omissions)
      : process_(process),
        rank_(rank),
        groups_(groups),
        use_(use),
        omissions_(omissions),
        activities_(process) {}

  // Takes every timed record, with its action if it has one, and the time at which it returned. `where` is
  // null outside the run.
  Replay read(const Record& record, const std::optional<Operation::Action>& action, Field lane, Ticks end,
              const Location* where);

  void finish();

 private:
  // The work that a stream holds, or that an event stands for.
  struct Backlog {
    Seconds done;       // in the recording; infinite where that is not known
    Field lane = none;  // that added to it last
  };

  struct Stream : Backlog {
    StreamNumber number = 0;
    bool is_behind_default = false;  // which has had work since this one last waited for it
  };

  struct Marker : Backlog {
    Label label = 0;
  };

  Stream& stream_of(Field id);
  Stream& use_stream(Field id);
  Marker& marker_of(std::map<Field, Marker>& markers, Field handle);
  void follow(Stream& stream, const Stream& other);

  void launch(Fields fields);
  void launch_nccl(const std::vector<GpuActivity>& kernels);
  void enqueue(const GpuActivity& activity, Field stream_id);
  void make_room(const Stream& stream);
  void synchronise(op::GpuSync sync);
  void manage(op::GpuMemory call);

  void work_until(Seconds time);
  void wait_until(Backlog& backlog);
  void omit(std::string_view what, std::string_view handling);

  const Process& process_;
  Rank rank_;
  NcclGroups& groups_;
  GpuUse& use_;
  Omissions& omissions_;
  GpuActivities activities_;

  std::map<Field, Stream> streams_;
  std::set<Field> ahead_of_default_;  // blocking streams with work that it has not waited for
  std::map<Field, Marker> events_;
  std::map<Field, Marker> blocks_;
  std::map<Field, std::vector<NcclRequest>> requests_;  // by lane, until their launch
  bool is_blind_ = false;                               // the latest launch has no activity

  // The call in hand, and how far through it the host is.
  Replay replay_;
  Field lane_ = 0;
  Seconds now_;
  Seconds end_;
  const Location* where_ = nullptr;
};

}  // namespace forerun::traces::native
