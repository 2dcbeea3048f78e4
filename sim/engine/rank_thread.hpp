// Runs one stream of operations: a state machine that goes on until an operation takes time.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>

#include "engine/epoch_stats.hpp"
#include "engine/machine.hpp"
#include "engine/open_requests.hpp"
#include "ops/loop_period.hpp"

namespace forerun::engine {

class RankThread {
 public:
  // `number` counts the rank's threads, from 0 for its own.
  RankThread(JobContext& allocation, Rank rank, int number, std::unique_ptr<OperationStream> stream);
  RankThread(const RankThread&) = delete;
  RankThread& operator=(const RankThread&) = delete;

  Rank rank() const { return rank_; }
  bool is_ranks_own() const { return number_ == 0; }
  bool has_finished() const { return has_finished_; }
  double progress() const;

  // Up to the thread's end, or to the start of the operation under way.
  Seconds clock() const { return since_; }
  const Breakdown& times() const { return account_.times; }

  std::int64_t operations() const { return operations_; }

  // Null for a thread that has had none.
  const EpochStats* marks() const { return marks_.get(); }

  // Where a thread that has not finished is stuck.
  const Location& where() const { return where_; }
  std::optional<std::int64_t> iteration() const {
    return iteration_ < 0 ? std::nullopt : std::optional(iteration_);
  }
  const OpenRequests& requests() const { return requests_; }

  // What a thread has done so far.
  struct Account {
    Breakdown times;
    double messages = 0;
    Bytes sent;
    Seconds in_nccl;  // a part of the communication
  };

  const Account& account() const { return account_; }
  void add(const Account& more);

  // Null unless its stream may repeat itself.
  PeriodicStream* repeating() const { return repeating_; }
  bool listen_for_loop_periods();

 private:
  struct Persistent {
    std::multimap<Label, std::variant<op::Send, op::Receive>> requests;
    std::set<Label> started;  // setting one of these up again replaces it
  };

  Persistent& persistent();
  void resume();
  void resume_from_wait();
  void record(Timeline& timeline);
  Callback wake(Category spent_on);
  FlowEngine& engine() const { return allocation_.machine.engine; }

  // Each returns true when the thread can go straight on.
  bool run(const op::Compute& work);
  bool run(const op::Delay& delay);
  bool run(const op::Send& send);
  bool run(const op::Receive& receive);
  bool run(const op::Probe& probe);
  bool run(const op::Wait& wait);
  bool run(const op::Control& control);
  bool run(const op::Collective& call);
  bool run(const op::Kernel& kernel);
  bool run(const op::Copy& copy);
  bool run(const op::FileAccess& access);
  bool run(const op::FileMetadata& call);
  bool run(const op::Iteration& iteration);
  bool run(const op::Signal& signal);
  bool run(const op::Await& await);
  bool run(const op::ViewAccess& access);
  bool run(const op::Selection& selection);
  bool run(const op::Mark& mark);
  bool run(const op::GpuSync& sync);
  bool run(const op::GpuMemory& call);
  bool run(const op::GpuCollective& call);
  bool run(const op::GpuMessage& call);

  // These and the operations of GPUs are in thread_gpu.cpp.
  bool launch(const Operation::Action& action, StreamNumber stream, bool is_paid_for, bool waits);
  Callback wake_from_gpu();
  void resume_from_gpu();
  bool spend_on_gpu(Seconds time);

  WindowCheck::Queues queues() const;
  void time_epoch() { marks_->time_epoch(engine().now()); }

  void post(const op::Send& send);
  void post(const op::Receive& receive);
  template <class Message>
  bool post_or_keep(const Message& message);
  bool go_on_after_posting(Label request);
  bool pause_after_failed_poll();
  bool do_without_storage(Seconds recorded);
  double weight() const { return marks_ ? marks_->weight : 1; }
  model::Client client() const;

  JobContext& allocation_;
  Rank rank_;
  int number_;
  std::unique_ptr<OperationStream> stream_;
  OpenRequests requests_;
  PeriodicStream* repeating_ = nullptr;
  std::unique_ptr<Persistent> persistent_;
  Location where_;
  std::string_view doing_;  // kept only for a timeline
  std::int64_t iteration_ = -1;
  std::int64_t operations_ = 0;
  Account account_;
  std::unique_ptr<EpochStats> marks_;
  Seconds since_;
  Seconds noted_;  // for a wait on the GPU, the rank's time in NCCL alone when it began
  Category category_ = Category::idle;
  bool has_finished_ = false;
};

}  // namespace forerun::engine
