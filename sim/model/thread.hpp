// A thread of a rank as the models see it: its clock, its accounts and the operation that it is in.
#pragma once

#include "fabric/flow_engine.hpp"
#include "ops/operation.hpp"
#include "result/result.hpp"

namespace forerun::model {

// What a thread has done so far.
struct Account {
  Breakdown times;
  double messages = 0;  // the program's own point-to-point sends and one-sided accesses
  Bytes sent;
  Seconds in_nccl;  // the part of the communication time that was spent in NCCL
};

class Thread {
 public:
  Thread(const Thread&) = delete;
  Thread& operator=(const Thread&) = delete;

  Rank rank() const { return rank_; }
  // The main thread of a rank has the number 0.
  int number() const { return number_; }
  bool is_main() const { return number_ == 0; }
  // Numbers all threads of the job from 0, for models that keep state for each thread.
  int index() const { return index_; }
  bool has_finished() const { return has_finished_; }

  // The time at which the current operation began, or at which the thread finished.
  Seconds clock() const { return clock_; }
  const Location& where() const { return where_; }
  // The iteration of the outermost loop, if the thread has been in a loop.
  std::optional<std::int64_t> iteration() const {
    return iteration_ < 0 ? std::nullopt : std::optional(iteration_);
  }
  // The number of calls that each of the thread's calls counts as. It is above 1 only in a sampled window.
  double weight() const { return weight_; }

  // The time from the start of the current operation until the thread resumes is charged to `category`.
  void charge_to(Category category) { category_ = category; }

  // Whether the thread's current operation is a call that communicates.
  bool is_communicating() const { return category_ == Category::communication; }

  // Returns the callback that resumes the thread.
  Callback wake(Category category) {
    charge_to(category);
    return wake_callback();
  }
  Callback wake_callback() { return Callback::to<&Thread::resume>(this); }

  // Always returns false, so that a model's `run` can return its result.
  bool sleep_until(Seconds time, Category category) {
    engine_.at(time, wake(category));
    return false;
  }

  virtual void resume() = 0;
  // Fetches what `resume` will need; see Callback::prefetch.
  virtual bool prefetch(int stage) const = 0;

  Account account;
  Outcome outcome;  // of the latest receive, probe, wait or test

 protected:
  Thread(FlowEngine& engine, Rank rank, int number, int index)
      : engine_(engine), clock_(engine.now()), rank_(rank), number_(number), index_(index) {}
  ~Thread() = default;

  FlowEngine& engine_;
  Seconds clock_;
  Location where_;
  std::int64_t iteration_ = -1;
  double weight_ = 1;
  Rank rank_;
  int number_;
  int index_;
  Category category_ = Category::idle;
  bool has_finished_ = false;
};

}  // namespace forerun::model
