// Simulated time, and the flows that pass in it. SimGrid allows one engine in a process, so a fabric
// can follow another only with the fast solver, and on a platform that is not SimGrid XML.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "fabric/event_queue.hpp"
#include "fabric/link_watch.hpp"
#include "fabric/links.hpp"
#include "fabric/solver/sharing.hpp"

namespace forerun::inline fabric {

enum class Solver : std::uint8_t { fast, exact };

class FlowEngine {
 public:
  FlowEngine(Solver solver, Seconds resolution);

  Seconds now() const { return events_.now(); }
  void at(Seconds time, Callback callback) { events_.at(time, callback); }

  // An event may run early by the clock's resolution, so this is the test for its time, not a comparison with
  // now.
  bool has_reached(Seconds time) const { return time <= now() + events_.resolution(); }

  // Time that a steady state stands for passes beside the clock.
  void skip(Seconds time) { skipped_ += time; }
  Seconds skipped() const { return skipped_; }
  Seconds elapsed() const { return now() + skipped_; }

  // When all that is under way would be over, if nothing more began.
  Seconds horizon() const { return std::max(events_.last_time(), sharing_->last_end()); }

  Links& links() { return links_; }

  // Null unless the run is recorded.
  Timeline* timeline() const { return watch_ ? &watch_->timeline() : nullptr; }
  void record_in(Timeline& timeline) { watch_.emplace(links_, events_, timeline); }

  // The bytes leave at `start`, wait out the route's latency, and then flow.
  void transfer(Seconds start, const Route& route, Bytes bytes, Callback done);

  // Runs until nothing is left to happen, calling `now_and_then` every few hundred instants.
  void run(const std::function<void()>& now_and_then);

 private:
  void start_flow(Seconds start, const Route& route, Bytes bytes, Callback done);

  Solver solver_;
  EventQueue events_;
  Links links_;
  std::unique_ptr<Sharing> sharing_;
  std::optional<LinkWatch> watch_;
  Route adapted_;
  Route shared_part_;
  Seconds skipped_;
};

// Of the library that is loaded.
std::string simgrid_version();

}  // namespace forerun::inline fabric
