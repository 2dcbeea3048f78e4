// Where the threads of a rank wait for each other. A semaphore counts tokens, and serves those who wait in
// turn.
#pragma once

#include <list>
#include <map>

#include "model/mpi/messaging.hpp"

namespace forerun::engine {

class Semaphores final : model::Waiter {
 public:
  Semaphores(FlowEngine& engine, model::Messaging& messaging) : engine_(engine), messaging_(messaging) {}

  void signal(Rank rank, std::span<const Label> semaphores);
  void signal_after(Rank rank, std::span<const Label> semaphores, model::Request& request);

  // False when the thread has to wait. Then `wake` is called once it has the tokens.
  bool pass(Rank rank, const op::Await& await, Callback wake);

  // The requests that the rank's signals still wait for.
  std::vector<const model::Request*> awaited(Rank rank) const;

 private:
  struct Semaphore {
    int tokens = 0;
    std::list<std::pair<int, Callback>> queue;
  };

  struct Promise {
    Rank rank;
    std::vector<Label> semaphores;
    model::Request* request;
  };

  void request_done(model::Request& request) override;
  void keep(Promise& promise);

  FlowEngine& engine_;
  model::Messaging& messaging_;
  std::map<std::pair<Rank, Label>, Semaphore> semaphores_;  // only those with tokens or a queue
  std::map<const model::Request*, Promise> promises_;
};

}  // namespace forerun::engine
