// One job of a run: its copies, the nodes that they hold, and when they ran.
#pragma once

#include <deque>
#include <vector>

#include "engine/steady_state.hpp"

namespace forerun::engine {

class Job {
 public:
  struct Copy {
    Copy(Machine& machine, const workload::Workload& workload, std::uint64_t seed,
         const std::vector<NodeIndex>& offered)
        : allocation(machine, workload, seed, offered) {}

    JobContext allocation;
    std::deque<RankThread> threads;
    std::optional<SteadyState> steady_state;
  };

  Job(Machine& machine, Node tree, std::uint64_t seed, traces::Recordings& recordings);

  // Takes nodes from `offered`, which is sorted.
  void place(std::vector<NodeIndex> offered, std::uint64_t seed);

  // This job waits for that one's end, as it would in a batch queue.
  void follow(Job& earlier);

  // The job begins at its start time, or when those that it follows have ended.
  void submit();

  // Of recorded compute and kernels whose memory-bound share is not known.
  void assume_memory_bound(double share);

  // For a run in which nothing else is submitted: one copy begins at once.
  void begin_alone();

  workload::Workload& workload() { return workload_; }
  const workload::Workload& workload() const { return workload_; }
  std::deque<Copy>& copies() { return copies_; }
  const std::deque<Copy>& copies() const { return copies_; }
  const std::vector<NodeIndex>& nodes() const { return nodes_; }

  Seconds began() const { return began_; }
  Seconds ended() const;
  double progress() const;

  // Only for a job that has the machine to itself.
  bool may_skip = false;

  // If it is set, every stream runs through it.
  std::function<std::unique_ptr<OperationStream>(Rank, std::unique_ptr<OperationStream>)> tap;

 private:
  void release();
  void begin(Copy& copy);
  void thread_ended();

  Machine& machine_;
  workload::Workload workload_;
  std::deque<Copy> copies_;
  std::vector<NodeIndex> nodes_;  // sorted
  std::vector<Job*> followers_;
  int holds_ = 1;  // its start time, and the jobs that it follows
  std::int64_t running_threads_ = 0;
  Seconds began_;
};

}  // namespace forerun::engine
