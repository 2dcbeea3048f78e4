// The interface of the solvers, which share links among flows by max-min fairness, weighted by priority. The
// two implementations agree within 1%.
#pragma once

#include <memory>
#include <set>

#include "fabric/event_queue.hpp"
#include "fabric/links.hpp"

namespace forerun::inline fabric {

class Sharing {
 public:
  virtual ~Sharing() = default;

  // The flow uses bandwidth from `start` on. It must have bytes and hops, and all its links must be shared.
  virtual void add_flow(Seconds start, const Route& route, Bytes bytes, Callback done, FlowOwner owner) = 0;

  // Ends the owner's flows now, and each of its later flows as soon as that flow begins.
  void cancel(FlowOwner owner) {
    cancelled_.insert(owner);
    end_flows_of(owner);
  }
  bool is_cancelled(FlowOwner owner) const { return !cancelled_.empty() && cancelled_.contains(owner); }

  // The next time at which `advance` has work to do.
  virtual Seconds next_time() = 0;

  // Hands the flows that have ended by `now` to the event queue.
  virtual void advance(Seconds now) = 0;

  // The time at which the last flow would end at the current rates, or infinity if the solver cannot tell.
  virtual Seconds last_end() const { return Seconds::infinite(); }

 private:
  virtual void end_flows_of(FlowOwner owner) = 0;

  std::set<FlowOwner> cancelled_;
};

// Every flow is an action of SimGrid's network model, and every change is solved at once.
std::unique_ptr<Sharing> make_exact_sharing(const Links& links, EventQueue& events);

// Flows with the same route are merged, and changes are solved in batches.
std::unique_ptr<Sharing> make_fast_sharing(const Links& links, EventQueue& events);

}  // namespace forerun::inline fabric
