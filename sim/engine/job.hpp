// One job of a run. A scheduler places it, starts it and may cancel it, each at any simulated time.
#pragma once

#include <deque>
#include <functional>

#include "engine/job_copy.hpp"
#include "workload/workload.hpp"

namespace forerun::engine {

class Job {
 public:
  Job(model::Machine& machine, Node tree, std::uint64_t seed, traces::Recordings& recordings);

  // Takes nodes from `offered`, which is sorted. Throws Conflict if they do not suffice.
  void place(std::vector<NodeIndex> offered);
  // Throws ProgramFailure if the declared memory of the ranks exceeds that of their nodes or GPUs. `start`
  // checks this too, so calling it earlier only makes the failure come sooner.
  void check_memory();
  // For a program whose memory has changed since the last check.
  void check_memory_again() {
    host_memory_.reset();
    check_memory();
  }
  // Starts all copies of the job now. Every job must be started exactly once.
  void start();
  // Starts only the first copy, for a run that measures the job on an otherwise empty machine.
  void start_alone();
  // Stops the job's threads and flows now. It has no effect on a job that is not running.
  void cancel();

  workload::Workload& workload() { return workload_; }
  const workload::Workload& workload() const { return workload_; }
  const std::deque<JobCopy>& copies() const { return copies_; }
  const std::vector<NodeIndex>& nodes() const { return nodes_; }
  Bytes host_memory() const { return host_memory_.value_or(Bytes()); }  // on the fullest node
  bool has_started() const { return !copies_.empty() && !copies_.front().threads.empty(); }
  bool was_cancelled() const { return was_cancelled_; }
  Seconds began() const { return began_; }
  Seconds ended() const;
  double progress() const;
  double fold_effort() const { return fold_effort_; }  // of the search for equal nodes, as in a Result

  // Called when the last thread has ended.
  std::function<void()> on_end;
  // Loops can only be fast-forwarded, and equal nodes folded, if the job has the machine to itself.
  bool may_skip_loops = false;
  bool may_fold = false;
  // If this is set, it wraps the stream of every thread.
  std::function<std::unique_ptr<OperationStream>(Rank, std::unique_ptr<OperationStream>)> tap;

 private:
  void start_copy(JobCopy& copy);
  void count_thread_end(JobCopy& copy);

  model::Machine& machine_;
  std::uint64_t seed_;
  workload::Workload workload_;
  std::deque<JobCopy> copies_;
  std::vector<NodeIndex> nodes_;  // sorted
  std::optional<Bytes> host_memory_;
  std::int64_t running_threads_ = 0;
  Seconds began_;
  double fold_effort_ = 0;
  bool was_cancelled_ = false;
};

}  // namespace forerun::engine
