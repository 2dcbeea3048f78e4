// The counting semaphores through which the threads of a rank wait for each other. Waiters are served in
// order.
#pragma once

#include <list>
#include <map>

#include "model/mpi/messaging.hpp"

namespace forerun::model {

class Semaphores final : Waiter {
 public:
  Semaphores(FlowEngine& engine, Messaging& messaging) : engine_(engine), messaging_(messaging) {}

  void signal(Rank rank, std::span<const Label> semaphores);
  void signal_after(Rank rank, std::span<const Label> semaphores, Request& request);

  // Returns false if the thread has to wait, and then calls `wake` when the semaphore has been taken.
  bool pass(Rank rank, const op::Await& await, Callback wake);

  // Returns the requests that the rank's signals still wait for.
  std::vector<const Request*> awaited(Rank rank) const;

 private:
  struct Semaphore {
    int tokens = 0;
    std::list<std::pair<int, Callback>> queue;
  };

  struct PendingSignal {
    Rank rank;
    std::vector<Label> semaphores;
    Request* request;
  };

  void request_done(Request& request) override;
  void deliver_signal(PendingSignal& pending);

  FlowEngine& engine_;
  Messaging& messaging_;
  std::map<std::pair<Rank, Label>, Semaphore> semaphores_;  // only those that are in use
  std::map<const Request*, PendingSignal> pending_signals_;
};

}  // namespace forerun::model
