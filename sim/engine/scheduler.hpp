// Decides where and when the jobs of a run start.
#pragma once

#include <deque>
#include <memory>

#include "engine/job.hpp"

namespace forerun::engine {

class Scheduler {
 public:
  virtual ~Scheduler() = default;

  // Called at the job's submission time. The scheduler starts the job now or in a later event, and places it
  // first if it has not done so yet.
  virtual void submit(Job& job) = 0;
  // Called when the job has ended or was cancelled, so that its nodes are free.
  virtual void release(Job& job) = 0;
};

using SchedulerFactory =
    std::function<std::unique_ptr<Scheduler>(model::Machine& machine, std::deque<Job>& jobs)>;

// Reserves nodes for every job before the run. Jobs share a node only if they name it, and the node then runs
// them in the order of their submission times.
std::unique_ptr<Scheduler> make_reservation_scheduler(model::Machine& machine, std::deque<Job>& jobs);

}  // namespace forerun::engine
