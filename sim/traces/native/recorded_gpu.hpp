// Turns the CUDA and NCCL calls of one recorded process into operations. The class tracks when each stream's
// work ended in the recording, only to find how much of a call was waiting. That part becomes a
// synchronisation, and the rest is compute on the host.
#pragma once

#include "traces/native/gpu_activities.hpp"
#include "traces/native/nccl_groups.hpp"

namespace forerun::traces::native {

bool is_gpu_call(const Record& record);

// What the processes of a recording did with their GPUs.
struct GpuUse {
  void describe(ProgramFacts& facts, RecordingSummary& totals) const;

  std::map<Rank, StreamNumber> streams;  // the number of streams so far; each process of a rank has its own
  Label labels = 0;
  std::set<std::string> names;
  std::size_t max_devices = 0;  // the largest number of GPUs that one process uses
  std::int64_t unlaunched_kernels = 0;
  double dropped_records = 0;
  bool is_used = false;
};

class RecordedGpu {
 public:
  struct Replay {
    std::set<Field> follows;  // the recorded threads whose earlier calls this call depends on
    std::vector<Operation::Action> actions;
  };

  RecordedGpu(const Process& process, Rank rank, NcclGroups& groups, GpuUse& use,
              TraceWarnings& trace_warnings)
      : process_(process),
        rank_(rank),
        groups_(groups),
        use_(use),
        trace_warnings_(trace_warnings),
        activities_(process) {}

  // Takes every timed record, with its action if it has one, and the time at which it returned. `where` is
  // null outside the run.
  Replay read(const Record& record, const std::optional<Operation::Action>& action, Field recorded_thread,
              Ticks end, const Location* where);

  void finish();

 private:
  // The work that is queued in a stream, or that an event marks.
  struct Backlog {
    Seconds done;                  // when the work ended in the recording; infinite if unknown
    Field recorded_thread = none;  // the recorded thread that last added work
  };

  struct Stream : Backlog {
    StreamNumber number = 0;
    bool is_behind_default = false;  // the default stream has had work since this stream last waited for it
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
  void skip_wait_for_full_stream(const Stream& stream);
  void synchronise(op::GpuSync sync);
  void add_memory_call(op::GpuMemory call);

  void work_until(Seconds time);
  void wait_until(Backlog& backlog);
  void warn(std::string_view what, std::string_view handling);

  const Process& process_;
  Rank rank_;
  NcclGroups& groups_;
  GpuUse& use_;
  TraceWarnings& trace_warnings_;
  GpuActivities activities_;

  std::map<Field, Stream> streams_;
  std::set<Field> ahead_of_default_;  // blocking streams with work that the default stream has not waited for
  std::map<Field, Marker> events_;
  std::map<Field, Marker> blocks_;
  std::map<Field, std::vector<NcclRequest>> requests_;  // by recorded thread, until their launch
  bool lacks_activity_ = false;                         // the latest launch has no activity

  // These describe the current call, and how far through it the host is.
  Replay replay_;
  Field recorded_thread_ = 0;
  Seconds now_;
  Seconds end_;
  Seconds call_cost_;  // This and the next are what remains of CUPTI's costs, to be taken out of the call.
  Seconds graph_cost_;
  const Location* where_ = nullptr;
};

}  // namespace forerun::traces::native
