// The default solver. Events keep their exact order and times, and only the flows' rates are updated lazily.
//
// - Flows with the same route form one bundle, so the solver sees node pairs instead of messages.
// - While solving is cheap, each change is solved at once. Otherwise a link's rates may be briefly inexact.
// - A flow whose transfer is negligible beside its latency bypasses the solver.
#include <algorithm>

#include "fabric/solver/bundles.hpp"
#include "fabric/solver/ended_flows.hpp"
#include "fabric/solver/max_min.hpp"
#include "fabric/solver/sharing.hpp"

namespace forerun::inline fabric {
namespace {

// The tolerance of MaxMin while changes are not solved at once.
constexpr double lazy_tolerance = 0.002;

// A delay of this fraction of a flow's latency is negligible.
constexpr double negligible_delay = 0.002;

// Changes are solved at once as long as a change costs at most this many visits to bundles, on average.
constexpr int visits_per_change = 1;
constexpr std::int64_t max_credit = 1 << 17;  // a few milliseconds of solving

class FastSharing : public Sharing {
 public:
  FastSharing(const Links& links, EventQueue& events) : links_(links), events_(events), max_min_(links) {}

  void add_flow(Seconds start, const Route& route, Bytes bytes, Callback done, FlowOwner owner) override {
    if (const auto duration = try_bypass_solver(route, bytes)) return events_.at(start + *duration, done);
    if (!joins_latest(start, route)) {
      latest_ = {&make_bundle(route), start, route.cap};
      events_.at(start, Callback::to<&FastSharing::begin>(this, *latest_.flows));
    }
    latest_.flows->add({bytes, {}, done, flows_added_++, owner});
  }

  Seconds next_time() override {
    const Seconds now = events_.now();
    while (events_.next_time() > now && max_min_.find_due_link(now)) {
      const auto& coming = max_min_.prefetch_due_links(now);
      for (const int stage : {0, 1}) {
        for (const Bundle* bundle : coming) bundles_.prefetch(*bundle, stage);
      }
      max_min_.update_next_link(now);
      for (Bundle* bundle : max_min_.changed()) bundles_.schedule(*bundle);
      add_credit(0);
    }
    // A pending update has no meaning once no flow is left, and must not move the clock.
    const Seconds first_end = bundles_.first_time();
    return first_end < Seconds::infinite() ? std::min(first_end, std::max(max_min_.next_time(), now))
                                           : first_end;
  }

  void advance(Seconds now) override {
    while (bundles_.first_time() <= now + events_.resolution()) {
      bundles_.prefetch_next_ends([this](const Bundle& bundle, int stage) {
        max_min_.prefetch(bundle, stage - 1);
        bundle.first.done.prefetch(stage - 1);
        return stage < 3;
      });
      end_first_members(bundles_.first(), now);
    }
    ended_.report(events_, now);
  }

  Seconds last_end() const override {
    Seconds last;
    bundles_.each_in_flight([&](const Bundle& bundle) {
      Bytes furthest = bundle.first.ends_at;
      if (bundle.others) {
        for (auto rest = *bundle.others; !rest.empty(); rest.pop()) furthest = rest.top().ends_at;
      }
      last = std::max(last, bundle.served_at + (furthest - bundle.served) / bundle.rate);
    });
    return last;
  }

  // For a flow that is about to begin.
  bool prefetch(const Bundle& flow, int stage) const {
    max_min_.prefetch(flow, stage - 1);
    bundles_.prefetch(flow, stage - 1);
    return stage < 2;
  }

 private:
  // A cancelled flow has no bytes left, so the next call of `advance` ends it like any other flow.
  void end_flows_of(FlowOwner owner) override {
    std::vector<Bundle*> in_flight;
    bundles_.each_in_flight([&](Bundle& bundle) { in_flight.push_back(&bundle); });
    for (Bundle* bundle : in_flight) {
      bundle->serve_until(events_.now());
      std::vector<Bundle::Member> members;
      for (; bundle->members > 0; bundle->drop_first()) members.push_back(bundle->first);
      for (auto& member : members) {
        if (member.owner == owner) member.ends_at = bundle->served;
        bundle->add(member);
      }
      bundles_.schedule(*bundle);
    }
  }

  Bundle& make_bundle(const Route& route) {
    Bundle& bundle = bundles_.make(route.hops);
    bundle.priority = static_cast<float>(route.priority);
    bundle.latency = static_cast<float>(route.latency.value());
    const bool is_capped = std::ranges::all_of(
        route.hops, [&](const Hop& hop) { return route.cap * hop.share < links_[hop.link].capacity; });
    bundle.cap = is_capped ? route.cap : Bandwidth::infinite();
    return bundle;
  }

  // Returns the duration of a flow that can bypass the solver. Such flows queue on each link, and once the
  // queue is no longer negligible, further flows go to the solver.
  std::optional<Seconds> try_bypass_solver(const Route& route, Bytes bytes) {
    const auto& first = route.hops.front();
    if (bytes * first.share > links_[first.link].capacity * route.latency * negligible_delay)
      return std::nullopt;
    const Seconds now = events_.now();
    if (queued_until_.size() < links_.size()) queued_until_.resize(links_.size());
    Seconds duration = bytes / route.cap;
    for (const auto& hop : route.hops) {
      const double slowdown = hop.share + max_min_.demand_on(hop.link) / route.priority;
      const Seconds queue = std::max(queued_until_[hop.link] - now, Seconds());
      duration = std::max(duration, queue + bytes * slowdown / links_[hop.link].capacity);
      if (duration > route.latency * negligible_delay) return std::nullopt;
    }
    for (const auto& hop : route.hops) {
      queued_until_[hop.link] =
          std::max(queued_until_[hop.link], now) + bytes * hop.share / links_[hop.link].capacity;
    }
    return duration;
  }

  // The ranks of a node often send to the same node at the same instant.
  bool joins_latest(Seconds start, const Route& route) const {
    const auto is_same = [](const Crossing& crossing, const Hop& hop) {
      return crossing.link == hop.link && crossing.share == hop.share;
    };
    return latest_.flows != nullptr && latest_.start == start && latest_.cap == route.cap &&
           latest_.flows->priority == static_cast<float>(route.priority) &&
           std::ranges::equal(latest_.flows->hops, route.hops, is_same);
  }

  // While flows wait for their latency, they are a bundle of their own, and their `ends_at` hold their sizes.
  void begin(Bundle& flows) {
    const Seconds now = events_.now();
    if (&flows == latest_.flows) latest_ = {};
    if (bundles_.first_time() == Seconds::infinite()) max_min_.epoch = now;
    for (beginning_.clear(); flows.members > 0; flows.drop_first()) beginning_.push_back(flows.first);
    Bundle& bundle = max_min_.with_same_route(flows);
    if (&bundle != &flows) bundles_.drop(flows);
    bundle.serve_until(now);
    for (auto& member : beginning_) {
      member.ends_at = bundle.served + (is_cancelled(member.owner) ? Bytes() : member.ends_at);
      member.began = now;
      bundle.add(member);
    }
    const auto count = static_cast<int>(beginning_.size());
    add_credit(count * visits_per_change);
    max_min_.change_members(bundle, count, now, beginning_.front());
    bundles_.schedule(bundle);
  }

  void end_first_members(Bundle& bundle, Seconds now) {
    const auto first = bundle.first;
    bundle.serve_until(now);
    int count = 0;
    do {
      ended_.add(bundle.first.serial, bundle.first.done);
      bundle.drop_first();
      ++count;
    } while (bundle.members > 0 && bundle.first.ends_at == first.ends_at);
    add_credit(count * visits_per_change);
    max_min_.change_members(bundle, -count, now, first);
    if (bundle.members > 0) return bundles_.schedule(bundle);
    bundles_.drop(bundle);
  }

  void add_credit(int visits) {
    credit_ = std::clamp(credit_ + visits - std::exchange(max_min_.visits, 0), -max_credit, max_credit);
    max_min_.tolerance = credit_ > 0 ? 0 : lazy_tolerance;
  }

  // The flows that were added last, while they wait for their latency.
  struct WaitingFlows {
    Bundle* flows = nullptr;
    Seconds start;
    Bandwidth cap;
  };

  const Links& links_;
  EventQueue& events_;
  MaxMin max_min_;
  std::int64_t credit_ = max_credit;
  Bundles bundles_;
  std::uint64_t flows_added_ = 0;
  WaitingFlows latest_;
  std::vector<Bundle::Member> beginning_;
  EndedFlows ended_;
  std::vector<Seconds> queued_until_;
};

}  // namespace

std::unique_ptr<Sharing> make_fast_sharing(const Links& links, EventQueue& events) {
  return std::make_unique<FastSharing>(links, events);
}

}  // namespace forerun::inline fabric
