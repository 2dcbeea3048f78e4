// How flows share links: max-min fairness, weighted by priority. The two implementations agree within 1%.
#pragma once

#include <memory>

#include "fabric/event_queue.hpp"
#include "fabric/links.hpp"

namespace forerun::inline fabric {

class Sharing {
 public:
  virtual ~Sharing() = default;

  // The flow takes bandwidth from `start` on. It has some bytes and some hops, and all its links are shared.
  virtual void add_flow(Seconds start, const Route& route, Bytes bytes, Callback done) = 0;

  // When `advance` next has something to do.
  virtual Seconds next_time() = 0;

  // Hands the flows that have ended by `now` to the event queue.
  virtual void advance(Seconds now) = 0;

  // When the last flow would end at today's rates, where that is known.
  virtual Seconds last_end() const { return Seconds::infinite(); }
};

// Every flow is an action of SimGrid's network model, and every change is solved at once.
std::unique_ptr<Sharing> make_exact_sharing(const Links& links, EventQueue& events);

// Flows with one route are merged, and changes are solved in batches.
std::unique_ptr<Sharing> make_fast_sharing(const Links& links, EventQueue& events);

}  // namespace forerun::inline fabric
