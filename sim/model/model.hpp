// The interface between the engine and a model of a part of the machine, such as its GPUs or its MPI library.
//
// Each job has one instance of every model in table.hpp. A model class M has:
//   static const ModelType type;
//   explicit M(JobContext& job);
//   bool run(Thread& thread, const op::X& operation);   for each operation X that it handles
// `run` returns true if the operation took no time. Otherwise it arranges for the thread to be woken, and
// returns false. All the virtual functions below are optional.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "config/parameter.hpp"
#include "model/free_parameters.hpp"
#include "model/overrides.hpp"
#include "model/thread.hpp"
#include "ops/epoch_window.hpp"
#include "ops/loop_period.hpp"
#include "platform/calibrated.hpp"

namespace forerun::model {

class Deadlock;
struct Machine;

// What a model has to say about a finished run.
struct Findings {
  std::vector<std::string> warnings;
  std::vector<Note> notes;
  std::vector<SummaryLine> summary_lines;
  std::vector<InsensitiveTime> insensitive_times;
  std::vector<Remedy> alternatives;
};

// Rough relative errors of a time that rests on a wrong assumption. They only serve to rank the notes.
constexpr double error_of_unmeasured_values = 0.3;
constexpr double error_of_scaled_work = 0.3;

// The kinds of operation that a job ran, by the names that a calibration uses, such as "nccl.allreduce". Each
// has the range of its sizes, which is empty where the size does not matter.
using Activity = std::map<std::string, Span<Bytes>>;

// Work that a model has accepted and not yet done. A part of a run can only be extrapolated if the backlogs
// neither build up nor run down in it.
struct Backlog {
  double level = 0;
  std::optional<double> inflow;  // The total that has entered the backlog so far, in the unit of `level`.
  bool is_time = false;          // `level` is the time in seconds that the backlog needs to drain.
};
// By a name, and a number that tells apart the backlogs with that name.
using Backlogs = std::map<std::pair<std::string_view, int>, Backlog>;

// Some consecutive periods of a loop, which all did the same apart from their offsets in files.
struct LoopSample {
  std::vector<FileAdvance> advances;  // of all threads
  std::int64_t periods = 0;
  Seconds time;
  const Statistics& before;
  const Statistics& after;
};

class Model {
 public:
  Model() = default;
  Model(const Model&) = delete;
  Model& operator=(const Model&) = delete;
  virtual ~Model() = default;

  // The life of a job's threads.

  // Called for each thread, in the order of their indices, before any of them runs.
  virtual void add_thread(Thread& /*thread*/) {}
  virtual void on_mark(Thread& /*thread*/, const op::Mark& /*mark*/) {}
  // Called at the end of a thread's stream. Like `run`, it returns false to wait for work that is still
  // pending, and it is then called again.
  virtual bool finish(Thread& /*thread*/) { return true; }
  // The fraction of the operations that the thread has issued and that are complete, for the progress bar.
  virtual double completed_share(const Thread& /*thread*/) const { return 1; }
  // Drops queued work. The engine has already stopped the job's threads and cancelled its flows.
  virtual void cancel() {}
  // Reports what the job's unfinished threads are waiting for, once nothing more can happen.
  virtual void describe_deadlock(Deadlock& /*deadlock*/) const {}

  // The results.

  virtual void add_statistics(Statistics& /*statistics*/) const {}
  virtual void add_bottlenecks(Bottlenecks& /*bottlenecks*/) const {}
  // Corrects remedies that would not help in this run. The list holds the bottlenecks of all models.
  virtual void refine_remedies(Bottlenecks& /*bottlenecks*/) const {}
  virtual void add_activity(Activity& /*activity*/) const {}
  // The result already has its time, breakdown, bottlenecks and statistics.
  virtual void explain(const Result& /*result*/, Findings& /*findings*/) const {}
  // Whether the time depends on Machine::assumed_memory_bound. If so, the run is repeated at both extremes.
  virtual bool assumes_memory_bound() const { return false; }

  // Fast-forwarding. Counters and bottlenecks are extrapolated without any of these.

  // The backlogs of all ranks, in a loop that began at `since`. The statistics include skipped periods.
  virtual void add_backlogs(Backlogs& /*backlogs*/, Seconds /*since*/, const Statistics& /*so_far*/) const {}
  // The backlogs that this thread would have to wait for in a longer run.
  virtual void add_thread_backlogs(Backlogs& /*backlogs*/, const Thread& /*thread*/) const {}
  // A hash of any state of the rank that must be the same after each repetition.
  virtual std::uint64_t state_of(Rank /*rank*/) const { return 0; }
  // Whether an operation that began at or before `time` is still under way.
  virtual bool has_work_from(Seconds /*time*/) const { return false; }
  // Whether a read can take less time because of earlier reads.
  virtual bool caches_reads() const { return false; }
  // Whether the rest of the loop will take the same time for each period as this sample did.
  virtual bool is_representative(const LoopSample& /*sample*/) const { return true; }
  // Whether a window can represent the steps of a whole epoch that uses these files.
  virtual bool allows_window(const EpochWindow& /*window*/, const FileSet& /*files*/) const { return true; }
  // The thread's clock has jumped over the steps that a window represents. Its queued work must not start
  // earlier.
  virtual void hold_queued_work(const Thread& /*thread*/) {}
};

// The part of a platform's calibration that covers a model.
struct CalibrationScope {
  std::string name;  // the first part of the names in the model's Activity
  std::string title;
  Category category;
  std::vector<std::string_view>
      parameters;  // Prefixes of the platform's keys that the model's time depends on.
};

// The description of a model that does not depend on a run.
struct ModelType {
  // The platform accepts a section for each schema whose place is "platform.NAME".
  std::vector<const Schema*> platform_schemas;
  std::vector<const Schema*> workload_schemas;
  // Creates the part of the model that all jobs share, or returns null if the platform has no such part. It
  // reads the model's parameters, so that `forerun check` finds their errors.
  std::unique_ptr<Model> (*make_shared)(Machine& machine) = nullptr;
  std::optional<CalibrationScope> calibration;
  std::vector<OverrideRule> (*override_rules)() = nullptr;
  // Adds the parameters that `calibrate fit` may change, with the values to start from.
  void (*add_free_parameters)(FreeParameters& parameters, const Platform& platform,
                              const Measurements& rows) = nullptr;
};

// For a shared part that consists of settings.
template <class Settings>
struct SharedSettings final : Model {
  explicit SharedSettings(Settings read) : settings(std::move(read)) {}
  Settings settings;
};

// Owns one instance of each model.
struct ModelList {
  std::vector<std::unique_ptr<Model>> models;

  // Returns null if there is no model of this class.
  template <class ModelClass>
  ModelClass* find() const {
    for (const auto& model : models) {
      if (auto* found = dynamic_cast<ModelClass*>(model.get())) return found;
    }
    return nullptr;
  }

  // A model's constructor can only get models that precede it in the table.
  template <class ModelClass>
  ModelClass& get() const {
    return *find<ModelClass>();
  }
};

}  // namespace forerun::model
