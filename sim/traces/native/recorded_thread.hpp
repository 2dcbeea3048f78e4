// Turns the calls of one recorded thread into operations.
#pragma once

#include <deque>

#include "traces/native/operations.hpp"
#include "traces/native/process_rank_map.hpp"

namespace forerun::traces::native {

// Maps a recorded thread to a rank thread, which is a simulated thread of its rank. Another rank thread
// starts it and may wait for its end, each through a semaphore.
struct RankThreadPlan {
  // One end of a dependency on another thread, at a recorded time.
  struct Step {
    Ticks time{};
    Label semaphore = 0;
    std::optional<Category> waits_as;  // empty for a signal
  };

  Process::Thread thread;
  int rank_thread = 0;  // the thread's number in the spool
  bool is_started_by_another = false;
  bool keeps_sleeps = false;                 // false for a helper thread, which sleeps only to wait for work
  std::deque<const RankThreadPlan*> starts;  // in the order of their starts
  std::deque<const RankThreadPlan*> joins;   // in the order of their ends
  std::deque<Step> steps;                    // in the order of their times
};

class RecordedThread {
 public:
  // In a partial trace, the thread counts its messages and collectives, so that unmatched ones can be
  // repaired.
  RecordedThread(Recording& recording, Rank rank, RankThreadPlan plan, const Source* source, bool is_partial);

  // Emits the work before a record, which began at `from` and took `compute` of CPU time, and starts the
  // threads that began up to `to`. Also emits the plan's steps up to `to`, and returns whether any of them
  // waits.
  bool advance(Ticks from, Ticks compute, Ticks to, const op::Compute& work);

  void add(const Operation::Action& action);

  // Delays a wait until after the compute that follows it, and before the thread's next call.
  void defer(const op::Wait& wait);

  void add_outcome(Label request, Rank peer, int tag);
  void join(Ticks now);

  // Makes this thread's next operation wait for all that the other thread has done so far.
  void follow(RecordedThread& other, Category waits_as = Category::communication);

  // Does the same for a thread that this one may still have to start. `now` is the end of its latest record.
  void start_and_follow(RecordedThread& other, Ticks now);

  bool has_open(Label request) const { return open_.contains(request); }

  // Waits for a request that the other thread has posted.
  void wait_for(RecordedThread& other, Label request);

  void finish();

  const Location& where() const { return where_; }

 private:
  struct Open {
    Spool::Position position;
    Operation operation;
  };

  void emit(const Operation::Action& action);
  void add_in_partial_trace(op::WindowSync sync);
  void add_deferred_wait();
  void count(const Operation::Action& action);
  void close(std::span<const Label> requests);
  Label new_semaphore();

  Recording& recording_;
  Rank rank_;
  RankThreadPlan plan_;
  bool is_partial_;
  Location where_;
  std::multimap<Label, Open> open_;
  std::vector<Label> deferred_;
  Label semaphores_ = 0;
};

}  // namespace forerun::traces::native
