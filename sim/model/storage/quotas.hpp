// Limited amounts, such as the dirty data of a node or its requests in flight, each under its own key. Tasks
// wait for them in the order of their arrival. A quota of which nothing is taken needs no memory.
#pragma once

#include <list>
#include <unordered_map>

#include "core/task.hpp"
#include "fabric/flow_engine.hpp"

namespace forerun::model {

class Quotas {
 public:
  // An amount beyond the limit is granted once nothing else is taken.
  struct Claim {
    std::uint64_t key;
    double amount;
    double limit;
  };

  explicit Quotas(FlowEngine& engine) : engine_(engine) {}

  // If this returns false, the caller has to await `take`.
  bool try_take(const Claim& claim);
  Task take(Claim claim);
  void give_back(std::uint64_t key, double amount);

 private:
  struct Quota {
    double taken = 0;
    std::list<std::pair<Claim, Callback>> waiting;

    bool has_room_for(const Claim& claim) const { return taken == 0 || taken + claim.amount <= claim.limit; }
  };

  FlowEngine& engine_;
  std::unordered_map<std::uint64_t, Quota> quotas_;
};

}  // namespace forerun::model
