#include "fabric/flow_engine.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <simgrid/kernel/resource/Model.hpp>
#include <simgrid/s4u/Engine.hpp>

#include "fabric/simgrid/simgrid_engine.hpp"

// This header comes last, because it uses macros that it does not include.
#include <simgrid/version.h>

namespace forerun::inline fabric {
namespace {

// Registers the event queue and the flows with SimGrid as one more of its models, so that SimGrid's clock
// drives them. Ranks are state machines behind this model, because a SimGrid actor for each rank would cost
// more than the rest of the simulation.
class Driver : public simgrid::kernel::resource::Model {
 public:
  Driver() : Model("forerun") {}

  // SimGrid's clock keeps running from one FlowEngine to the next, while each engine's own clock starts at 0.
  void serve(EventQueue& events, Sharing& sharing, Solver solver, const std::function<void()>& now_and_then) {
    events_ = &events;
    sharing_ = &sharing;
    is_alone_ = solver == Solver::fast;
    now_and_then_ = &now_and_then;
  }

  double next_occurring_event(double now) override {
    wanted_ = next_time();
    wanted_step_ = wanted_ == Seconds::infinite()
                       ? -1
                       : std::max(0.0, wanted_.value() - (is_alone_ ? events_->now().value() : now));
    return wanted_step_;
  }

  void update_actions_state(double now, double step) override {
    // SimGrid adds up its steps and accumulates rounding errors. If the step was ours, our own time is more
    // exact.
    handle(is_alone_ || step == wanted_step_ ? wanted_ : std::min(wanted_, Seconds(now)));

    // If no other SimGrid model has events, many instants are handled within one SimGrid step, because a step
    // costs more than an instant does.
    while (is_alone_ && instants_ % batch != 0 && (wanted_ = next_time()) < Seconds::infinite()) {
      handle(wanted_);
    }
    if (instants_ % batch == 0) (*now_and_then_)();
  }

 private:
  static constexpr unsigned batch = 256;

  Seconds next_time() { return std::min(sharing_->next_time(), events_->next_time()); }

  void handle(Seconds time) {
    events_->move_to(time);
    sharing_->advance(events_->now());
    events_->run_due();
    ++instants_;
  }

  EventQueue* events_ = nullptr;
  Sharing* sharing_ = nullptr;
  bool is_alone_ = true;
  const std::function<void()>* now_and_then_ = nullptr;
  Seconds wanted_;
  double wanted_step_ = -1;
  unsigned instants_ = 0;
};

}  // namespace

FlowEngine::FlowEngine(Solver solver, Seconds resolution)
    : solver_(solver),
      events_(resolution),
      sharing_(solver == Solver::exact ? make_exact_sharing(links_, events_)
                                       : make_fast_sharing(links_, events_)) {}

void FlowEngine::transfer(Seconds start, const Route& route, Bytes bytes, Callback done, FlowOwner owner) {
  if (bytes == Bytes() || route.hops.empty()) return events_.at(start + route.latency, done);
  if (!links_.adapt) return start_flow(start, route, bytes, done, owner);
  links_.adapt(adapted_ = route, bytes, start + route.latency);
  start_flow(start, adapted_, bytes, done, owner);
}

void FlowEngine::start_flow(Seconds start, const Route& route, Bytes bytes, Callback done, FlowOwner owner) {
  links_.count_use(route, bytes, start + route.latency);
  if (watch_) done = watch_->watch(start + route.latency, route, bytes, done);
  const auto is_shared = [&](const Hop& hop) { return links_[hop.link].is_shared; };
  if (std::ranges::all_of(route.hops, is_shared)) {
    return sharing_->add_flow(start + route.latency, route, bytes, done, owner);
  }

  // A link that is not shared only caps the flow's rate.
  shared_part_ = route;
  for (const auto& hop : route.hops) {
    if (!is_shared(hop)) shared_part_.cap = std::min(shared_part_.cap, links_[hop.link].capacity / hop.share);
  }
  std::erase_if(shared_part_.hops, std::not_fn(is_shared));
  if (shared_part_.hops.empty()) return events_.at(start + route.latency + bytes / shared_part_.cap, done);
  sharing_->add_flow(start + route.latency, shared_part_, bytes, done, owner);
}

void FlowEngine::run(const std::function<void()>& now_and_then) {
  auto& engine = simgrid_engine_with_platform();
  set_simgrid_resolution(events_.resolution());
  static const auto driver = [&] {
    auto made = std::make_shared<Driver>();
    engine.add_model(made);
    return made;
  }();
  driver->serve(events_, *sharing_, solver_, now_and_then);
  engine.run();
}

std::string simgrid_version() {
  int major = 0;
  int minor = 0;
  int patch = 0;
  sg_version_get(&major, &minor, &patch);
  return fmt::format("{}.{}.{}", major, minor, patch);
}

}  // namespace forerun::inline fabric
