// MPI as a thread sees it: it posts sends, receives and collectives, and waits for their requests. The
// semaphores between a rank's threads are here too, because a request can signal them.
#pragma once

#include <deque>

#include "model/mpi/collectives.hpp"
#include "model/mpi/open_requests.hpp"
#include "model/mpi/semaphores.hpp"
#include "ops/persistent_requests.hpp"

namespace forerun::model {

class MpiModel final : public Model {
 public:
  static const ModelType type;
  explicit MpiModel(JobContext& job);

  bool run(Thread& thread, const op::Send& send);
  bool run(Thread& thread, const op::Receive& receive);
  bool run(Thread& thread, const op::Probe& probe);
  bool run(Thread& thread, const op::Wait& wait);
  bool run(Thread& thread, const op::Control& control);
  bool run(Thread& thread, const op::Collective& call);
  bool run(Thread& thread, const op::CollectiveInit& init);
  bool run(Thread& thread, const op::Signal& signal);
  bool run(Thread& thread, const op::Await& await);

  void add_thread(Thread& thread) override;
  void prefetch_thread(const Thread& thread, int stage) const;
  bool finish(Thread& thread) override;
  void describe_deadlock(Deadlock& deadlock) const override;

  void add_statistics(Statistics& statistics) const override;
  void add_bottlenecks(Bottlenecks& bottlenecks) const override;
  void add_activity(Activity& activity) const override;
  void explain(const Result& result, Findings& findings) const override;

  void add_backlogs(Backlogs& backlogs, Seconds since, const Statistics& so_far) const override;
  void add_thread_backlogs(Backlogs& backlogs, const Thread& thread) const override;
  bool has_work_from(Seconds time) const override { return collectives_.has_open_from(time); }

  Transport& transport() { return transport_; }
  Messaging& messaging() { return messaging_; }
  Collectives& collectives() { return collectives_; }

  // For the model of one-sided calls, whose requests a thread waits for like any others.
  OpenRequests& requests_of(const Thread& thread) { return requests_[thread.index()]; }
  // Waits for the request if its label is `blocking`, and otherwise only for the overheads of the call.
  bool continue_after_posting(Thread& thread, Label request);

 private:
  void post(Thread& thread, const op::Send& send);
  void post(Thread& thread, const op::Receive& receive);
  void post(Thread& thread, const op::Collective& call);
  template <class Call>
  bool post_or_define(Thread& thread, const Call& call);
  bool pause_after_failed_poll(Thread& thread);

  JobContext& job_;
  MpiLibrary& library_;
  Transport transport_;
  Messaging messaging_;
  Collectives collectives_;
  Semaphores semaphores_;
  std::deque<OpenRequests> requests_;                       // by thread index
  std::unordered_map<int, PersistentRequests> persistent_;  // by thread index

  Span<Bytes> message_sizes_;
  std::array<Span<Bytes>, collective_kinds> collective_sizes_;
  std::int64_t waits_without_request_ = 0;
  Location first_wait_without_request_;
};

}  // namespace forerun::model
