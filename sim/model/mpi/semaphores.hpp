// The counting semaphores through which the threads of a rank wait for each other. Waiters are served in
// order.
#pragma once

#include <list>
#include <unordered_map>

#include "core/random.hpp"
#include "model/mpi/messaging.hpp"

namespace forerun::model {

class Semaphores {
 public:
  Semaphores(FlowEngine& engine, Messaging& messaging) : engine_(engine), messaging_(messaging) {}

  void signal(Rank rank, std::span<const Label> semaphores);
  void signal_after(Rank rank, std::span<const Label> semaphores, Request& request);

  // Returns false if the thread has to wait, and then calls `wake` when the semaphore has been taken.
  bool pass(Rank rank, const op::Await& await, Callback wake);

  // Returns the requests that signals still wait for, by rank.
  std::unordered_map<Rank, std::vector<const Request*>> awaited() const;

 private:
  struct Semaphore {
    int tokens = 0;
    std::list<std::pair<int, Callback>> queue;
  };

  struct PendingSignal final : Waiter {
    Semaphores* owner;
    Rank rank;
    std::vector<Label> semaphores;
    Request* request;

    void request_done(Request& done) override;
  };

  using Key = std::pair<Rank, Label>;

  struct Hash {
    std::size_t operator()(Key key) const { return core::key_of(key.first, key.second); }
  };

  void deliver_signal(PendingSignal& pending);

  FlowEngine& engine_;
  Messaging& messaging_;
  std::unordered_map<Key, Semaphore, Hash> semaphores_;  // only those that are in use
  Slab<PendingSignal> pending_signals_;
};

}  // namespace forerun::model
