// Records the load of each link in a timeline. A flow's bytes are spread evenly between its start and its
// end.
#pragma once

#include "core/containers/pool.hpp"
#include "fabric/event_queue.hpp"
#include "fabric/links.hpp"
#include "result/timeline.hpp"

namespace forerun::inline fabric {

class LinkWatch {
 public:
  LinkWatch(const Links& links, const EventQueue& events, Timeline& timeline)
      : links_(links), events_(events), timeline_(timeline) {}

  Timeline& timeline() const { return timeline_; }

  // Returns the callback to use in place of `done` at the end of the flow.
  Callback watch(Seconds start, const Route& route, Bytes bytes, Callback done) {
    return Callback::to<&LinkWatch::end>(this, flows_.take() = {route.hops, start, bytes, done});
  }

 private:
  struct Flow {
    std::vector<Hop> hops;
    Seconds start;
    Bytes bytes;
    Callback done;
  };

  void end(Flow& flow) {
    for (const auto& hop : flow.hops) {
      const auto& link = links_[hop.link];
      if (!link.is_shared) continue;
      timeline_.add_load(*link.resource, hop.link, flow.start, events_.now(),
                         flow.bytes * hop.share / link.capacity);
    }
    const Callback done = flow.done;
    flows_.release(flow);
    done();
  }

  const Links& links_;
  const EventQueue& events_;
  Timeline& timeline_;
  Pool<Flow> flows_;
};

}  // namespace forerun::inline fabric
