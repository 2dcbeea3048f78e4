// The solver behind --exact: SimGrid's CM02 network model and max-min solver, with one action for each flow.
#include <algorithm>
#include <cmath>
#include <simgrid/kernel/resource/Model.hpp>
#include <simgrid/kernel/routing/NetZoneImpl.hpp>
#include <simgrid/s4u/Comm.hpp>
#include <simgrid/s4u/Engine.hpp>
#include <simgrid/s4u/Host.hpp>
#include <simgrid/s4u/Link.hpp>
#include <unordered_map>

#include "core/containers/pool.hpp"
#include "fabric/simgrid/simgrid_engine.hpp"
#include "fabric/solver/ended_flows.hpp"
#include "fabric/solver/sharing.hpp"

// This header comes last, because it uses macros that it does not include.
#include <simgrid/version.h>

namespace forerun::inline fabric {
namespace {

namespace sg = simgrid::s4u;
using simgrid::kernel::resource::Action;
using simgrid::kernel::resource::Model;
using simgrid::kernel::resource::StandardLinkImpl;
using simgrid::kernel::routing::NetPoint;
using simgrid::kernel::routing::NetZoneImpl;

// A zone of two hosts, whose route is set to whatever the next flow needs. The zone has no parent, so SimGrid
// never seals it, and links can be added while the simulation runs.
class FlowZone : public NetZoneImpl {
 public:
  explicit FlowZone(const NetZoneImpl& root) : NetZoneImpl("forerun flows") {
    set_network_model(root.get_network_model());
    set_cpu_pm_model(root.get_cpu_pm_model());
    set_host_model(root.get_host_model());
#if SIMGRID_VERSION >= 40000
    from = add_host("forerun source", {1})->seal();
    to = add_host("forerun sink", {1})->seal();
#else
    from = create_host("forerun source", {1})->seal();
    to = create_host("forerun sink", {1})->seal();
#endif
  }

  StandardLinkImpl* mirror(LinkId id, const Link& link) {
    const auto name = "forerun " + std::to_string(id);
#if SIMGRID_VERSION >= 40000
    sg::Link* made = add_link(name, {link.capacity.value()});
#else
    sg::Link* made = create_link(name, {link.capacity.value()});
#endif
    return made->seal()->get_impl();
  }

  sg::Host* from;
  sg::Host* to;
  std::vector<StandardLinkImpl*> next_route;

 private:
  void get_local_route(const NetPoint* /*from*/, const NetPoint* /*to*/,
                       simgrid::kernel::routing::Route* into, double* /*latency*/) override {
    into->link_list_ = next_route;
  }
};

// SimGrid cannot charge a fraction of a flow to a link, but it charges a link as often as a route lists it. A
// flow is therefore divided into equal parts, such that each hop carries a whole number of them.
int count_parts(const Route& route) {
  constexpr int max_parts = 1 << 16;
  const auto divides = [&](int parts) {
    return std::ranges::all_of(route.hops, [&](const Hop& hop) {
      const double times = static_cast<double>(hop.share) * parts;
      return std::abs(times - std::round(times)) < 1e-6 * times;
    });
  };
  int parts = 1;
  while (parts < max_parts && !divides(parts)) ++parts;
  return parts;
}

class ExactSharing : public Sharing {
 public:
  ExactSharing(const Links& links, EventQueue& events) : links_(links), events_(events) {}

  void add_flow(Seconds start, const Route& route, Bytes bytes, Callback done, FlowOwner owner) override {
    auto& flow = flows_.take() = {route, bytes, done, flows_added_++, owner};
    events_.at(start, Callback::to<&ExactSharing::begin>(this, flow));
  }

  // SimGrid's network model wakes the engine by itself.
  Seconds next_time() override { return Seconds::infinite(); }

  void advance(Seconds now) override {
    ended_.clear();
    if (network_ == nullptr) return;
    // After days of simulated time, the clock's rounding error exceeds the resolution, and SimGrid can miss
    // the end of a flow.
    auto& ends = network_->get_action_heap();
    while (!ends.empty() && ends.top_date() <= sg::Engine::get_clock()) {
      ends.pop()->finish(Action::State::FINISHED);
    }

    report_finished(now);
  }

 private:
  struct Flow {
    Route route;
    Bytes bytes;
    Callback done;
    std::uint64_t serial = 0;
    FlowOwner owner = no_owner;
    sg::CommPtr comm;
    Action* action = nullptr;
  };

  void report_finished(Seconds now) {
    for (const Action& action : *network_->get_finished_action_set()) {
      const auto entry = running_.extract(&action);
      if (!entry) continue;  // It was reported earlier in this step.
      Flow& flow = *entry.mapped();
      ended_flows_.add(flow.serial, flow.done);
      ended_.push_back(std::move(flow.comm));  // SimGrid's engine still has to finish the communication.
      flows_.release(flow);
    }
    ended_flows_.report(events_, now);
  }

  void end_flows_of(FlowOwner owner) override {
    for (const auto& [action, flow] : running_) {
      if (flow->owner != owner) continue;
      network_->get_action_heap().remove(flow->action);
      flow->action->finish(Action::State::FINISHED);
    }
    if (network_ != nullptr) report_finished(events_.now());
  }

  void begin(Flow& flow) {
    if (is_cancelled(flow.owner)) {
      events_.at(events_.now(), flow.done);
      return flows_.release(flow);
    }
    if (zone_ == nullptr) zone_ = new FlowZone(*simgrid_engine().get_netzone_root()->get_impl());
    const int parts = count_parts(flow.route);
    auto& route = zone_->next_route;
    route.clear();
    for (const auto& hop : flow.route.hops) {
      route.insert(route.end(), std::lround(static_cast<double>(hop.share) * parts),
                   find_or_create_mirror(hop.link));
    }
    flow.comm = sg::Comm::sendto_async(zone_->from, zone_->to, 1);

    Action& action = network().get_started_action_set()->back();
    action.set_remains(flow.bytes.value() / parts);
    action.set_sharing_penalty(parts / flow.route.priority);
    if (const double cap = flow.route.cap.value() / parts; cap < action.get_bound()) action.set_bound(cap);
    running_.emplace(flow.action = &action, &flow);
  }

  StandardLinkImpl* find_or_create_mirror(LinkId link) {
    if (link >= mirrors_.size()) mirrors_.resize(links_.size());
    if (mirrors_[link] == nullptr) mirrors_[link] = zone_->mirror(link, links_[link]);
    return mirrors_[link];
  }

  // The type of the network model is not in SimGrid's installed headers, but it is the only model that has
  // actions.
  Model& network() {
    if (network_ != nullptr) return *network_;
    const auto& models = simgrid_engine().get_all_models();
    network_ =
        *std::ranges::find_if(models, [](Model* model) { return !model->get_started_action_set()->empty(); });
    return *network_;
  }

  const Links& links_;
  EventQueue& events_;
  FlowZone* zone_ = nullptr;  // It lives as long as SimGrid's engine.
  Model* network_ = nullptr;
  std::vector<StandardLinkImpl*> mirrors_;
  Pool<Flow> flows_;
  std::unordered_map<const Action*, Flow*> running_;
  std::vector<sg::CommPtr> ended_;
  std::uint64_t flows_added_ = 0;
  EndedFlows ended_flows_;
};

}  // namespace

std::unique_ptr<Sharing> make_exact_sharing(const Links& links, EventQueue& events) {
  return std::make_unique<ExactSharing>(links, events);
}

}  // namespace forerun::inline fabric
