// Where the lanes of a rank wait for each other. A gate counts tokens, and serves those who wait in turn.
#pragma once

#include <list>
#include <map>

#include "model/mpi/messaging.hpp"

namespace forerun {

class Gates final : Waiter {
 public:
  Gates(Fabric& fabric, Messaging& messaging) : fabric_(fabric), messaging_(messaging) {}

  void signal(Rank rank, std::span<const Label> gates);
  void signal_after(Rank rank, std::span<const Label> gates, Request& request);

  // False when the lane has to wait. Then `wake` is called once it has the tokens.
  bool pass(Rank rank, const op::Await& await, Callback wake);

  // The requests that the rank's signals still wait for.
  std::vector<const Request*> awaited(Rank rank) const;

 private:
  struct Gate {
    int tokens = 0;
    std::list<std::pair<int, Callback>> queue;
  };

  struct Promise {
    Rank rank;
    std::vector<Label> gates;
    Request* request;
  };

  void request_done(Request& request) override;
  void keep(Promise& promise);

  Fabric& fabric_;
  Messaging& messaging_;
  std::map<std::pair<Rank, Label>, Gate> gates_;  // only those with tokens or a queue
  std::map<const Request*, Promise> promises_;
};

}  // namespace forerun
