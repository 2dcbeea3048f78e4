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
  void serve(EventQueue& events, Sharing& sharing, Solver solver,
             const std::function<void()>& periodic_callback) {
    events_ = &events;
    sharing_ = &sharing;
    is_only_model_ = solver == Solver::fast;
    periodic_callback_ = &periodic_callback;
  }

  double next_occurring_event(double now) override {
    next_event_time_ = next_time();
    requested_step_ =
        next_event_time_ == Seconds::infinite()
            ? -1
            : std::max(0.0, next_event_time_.value() - (is_only_model_ ? events_->now().value() : now));
    return requested_step_;
  }

  void update_actions_state(double now, double step) override {
    // SimGrid adds up its steps and accumulates rounding errors. If this model requested the step, the
    // requested time is more exact than SimGrid's clock.
    handle(is_only_model_ || step == requested_step_ ? next_event_time_
                                                     : std::min(next_event_time_, Seconds(now)));

    // If no other SimGrid model has events, many instants are handled within one SimGrid step, because a step
    // costs more than an instant does.
    while (is_only_model_ && instants_ % instants_per_step != 0 &&
           (next_event_time_ = next_time()) < Seconds::infinite()) {
      handle(next_event_time_);
    }
    if (instants_ % instants_per_step == 0) (*periodic_callback_)();
  }

 private:
  static constexpr unsigned instants_per_step = 256;

  Seconds next_time() { return std::min(sharing_->next_time(), events_->next_time()); }

  void handle(Seconds time) {
    events_->move_to(time);
    sharing_->advance(events_->now());
    events_->run_due();
    ++instants_;
  }

  EventQueue* events_ = nullptr;
  Sharing* sharing_ = nullptr;
  bool is_only_model_ = true;
  const std::function<void()>* periodic_callback_ = nullptr;
  Seconds next_event_time_;
  double requested_step_ = -1;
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
  if (const int pieces = links_.chooser != nullptr ? links_.chooser->count_pieces(route, bytes) : 0;
      pieces > 0)
    return transfer_in_pieces(start, route, bytes / pieces, pieces, owner).start(done);
  if (!links_.adapt) return start_flow(start, route, bytes, done, owner);
  links_.adapt(adapted_ = route, bytes, start + route.latency);
  start_flow(start, adapted_, bytes, done, owner);
}

// The latencies of the pieces overlap, so only the last piece waits for that of its detour.
Task FlowEngine::transfer_in_pieces(Seconds start, Route route, Bytes piece_size, int pieces,
                                    FlowOwner owner) {
  Latch arrived;
  events_.at(start + route.latency, arrived.hold());
  co_await arrived;
  Route path;
  for (int piece = 0; piece < pieces; ++piece) {
    links_.chooser->choose(path = route, piece_size, piece);
    if (piece + 1 < pieces) path.latency = {};
    start_flow(now(), path, piece_size, arrived.hold(), owner);
    co_await arrived;
    links_.chooser->release(path, piece_size);
  }
}

void FlowEngine::start_flow(Seconds start, const Route& route, Bytes bytes, Callback done, FlowOwner owner) {
  for (const auto& hop : route.hops) prefetch_object(&links_[hop.link]);
  hops_used_ += static_cast<double>(route.hops.size());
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

void FlowEngine::run(const std::function<void()>& periodic_callback) {
  auto& engine = simgrid_engine_with_platform();
  set_simgrid_resolution(events_.resolution());
  static const auto driver = [&] {
    auto model = std::make_shared<Driver>();
    engine.add_model(model);
    return model;
  }();
  driver->serve(events_, *sharing_, solver_, periodic_callback);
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
