// The default path. Events keep their exact order and times; only the rates are refreshed lazily.
//
// - Flows with one route are one bundle, so the solver sees node pairs, not messages.
// - While solving is cheap, each change is solved at once. Otherwise a flow that starts gets the rate that
//   it is sure of, and the solver runs a little later, for all the changes around it by then. Its rates then
//   count from the mean time of those changes, which cancels the error to first order.
// - A flow that is over in a sliver of its latency needs no solver.
#include <tsl/robin_set.h>

#include <algorithm>
#include <bit>

#include "core/pool.hpp"
#include "core/random.hpp"
#include "fabric/bundle_schedule.hpp"
#include "fabric/max_min.hpp"
#include "fabric/sharing.hpp"

namespace forerun {
namespace {

// A change waits for the solver at most this part of the duration of the flow that made it.
constexpr double window = 0.05;

// A delay of this part of a flow's latency is too small to matter.
constexpr double sliver = 0.002;

// Changes are solved at once for as long as that takes no more than this many rates for each, on average.
constexpr int rates_per_change = 4;
constexpr std::int64_t most_credit = 1 << 17;  // a few milliseconds of solving

struct HashOfRoute {
  std::size_t operator()(const Bundle* bundle) const { return bundle->hash; }
};

struct SameRoute {
  bool operator()(const Bundle* a, const Bundle* b) const {
    return a->hash == b->hash && a->hops == b->hops && a->priority == b->priority && a->cap == b->cap;
  }
};

class FastSharing : public Sharing {
 public:
  FastSharing(const Links& links, EventQueue& events) : links_(links), events_(events), max_min_(links) {}

  void add_flow(Seconds start, const Route& route, Bytes bytes, Callback done) override {
    if (const auto duration = closed_form(route, bytes)) return events_.at(start + *duration, done);
    const auto [entry, is_new] = by_route_.insert(&describe(route));
    if (is_new) spare_ = &bundles_.take();
    ++(*entry)->awaited;
    events_.at(start, Callback::to<&FastSharing::begin>(
                          this, arrivals_.take() = {*entry, bytes, route.latency, done}));
  }

  Seconds next_time() override {
    const Seconds now = events_.now();
    if (events_.next_time() > now) solve(credit_ > 0 ? Seconds::infinite() : now);
    return std::min(schedule_.first_time(), max_min_.next_request());
  }

  void advance(Seconds now) override {
    while (schedule_.first_time() <= now + events_.resolution()) end_first_member(schedule_.first(), now);
  }

 private:
  struct Arrival {
    Bundle* bundle;
    Bytes bytes;
    Seconds latency;
    Callback done;
  };

  // Fills in the spare bundle, which is kept if no other has this route.
  Bundle& describe(const Route& route) {
    Bundle& bundle = *spare_;
    bundle.hops = route.hops;
    bundle.priority = route.priority;
    bundle.cap = route.cap;
    bundle.hash = 0;
    Bandwidth narrowest = Bandwidth::infinite();
    for (const auto& hop : route.hops) {
      narrowest = std::min(narrowest, links_[hop.link].capacity / hop.share);
      bundle.hash = mix(bundle.hash + std::bit_cast<std::uint64_t>(hop));
    }
    if (bundle.cap >= narrowest) bundle.cap = Bandwidth::infinite();
    return bundle;
  }

  // Tiny flows queue up on each link. Once that queue outgrows the sliver, they go to the solver like the
  // rest.
  std::optional<Seconds> closed_form(const Route& route, Bytes bytes) {
    const Seconds now = events_.now();
    if (queued_until_.size() < links_.size()) queued_until_.resize(links_.size());
    Seconds duration = bytes / route.cap;
    for (const auto& hop : route.hops) {
      const double slowdown = hop.share + max_min_.demand_on(hop.link) / route.priority;
      const Seconds queue = std::max(queued_until_[hop.link] - now, Seconds());
      duration = std::max(duration, queue + bytes * slowdown / links_[hop.link].capacity);
      if (duration > route.latency * sliver) return std::nullopt;
    }
    for (const auto& hop : route.hops) {
      queued_until_[hop.link] =
          std::max(queued_until_[hop.link], now) + bytes * hop.share / links_[hop.link].capacity;
    }
    return duration;
  }

  void begin(Arrival& arrival) {
    const Seconds now = events_.now();
    Bundle& bundle = *arrival.bundle;
    const auto before = static_cast<double>(bundle.members.size());
    if (before == 0) bundle.served = {};
    bundle.serve_until(now);
    --bundle.awaited;
    bundle.members.push({bundle.served + arrival.bytes, now, arrival.done});
    max_min_.change_members(bundle, 1, now);
    bundle.rate = std::max(max_min_.assured_rate(bundle), bundle.rate * before / (before + 1));
    schedule_.set(bundle, bundle.next_end());
    solve_within(bundle, arrival.bytes / bundle.rate * window + arrival.latency * sliver);
    arrivals_.give_back(arrival);
  }

  void end_first_member(Bundle& bundle, Seconds now) {
    const auto member = bundle.members.top();
    bundle.serve_until(now);
    bundle.members.pop();
    max_min_.change_members(bundle, -1, now);
    events_.at(now, member.done);
    solve_within(bundle, (now - member.began) * window);
    if (!bundle.members.empty()) {
      bundle.rate = std::max(bundle.rate, max_min_.assured_rate(bundle));
      return schedule_.set(bundle, bundle.next_end());
    }
    bundle.rate = {};
    schedule_.remove(bundle);
    if (bundle.awaited > 0) return;
    by_route_.erase(&bundle);
    bundles_.give_back(bundle);
  }

  void solve_within(const Bundle& bundle, Seconds delay) {
    credit_ = std::min(credit_ + rates_per_change, most_credit);
    max_min_.request(bundle, events_.now() + delay);
  }

  void solve(Seconds asked_by) {
    const auto& rates = max_min_.solve(asked_by);
    if (credit_ > 0) credit_ -= std::ssize(rates);
    for (const auto& [bundle, rate, since] : rates) {
      if (std::abs(rate / bundle->rate - 1) < 1e-12) continue;
      bundle->serve_until(std::clamp(since, bundle->served_at, events_.now()));
      bundle->rate = rate;
      schedule_.set(*bundle, bundle->next_end());
    }
  }

  const Links& links_;
  EventQueue& events_;
  MaxMin max_min_;
  BundleSchedule schedule_;
  std::int64_t credit_ = most_credit;
  Pool<Bundle> bundles_;
  Bundle* spare_ = &bundles_.take();
  tsl::robin_set<Bundle*, HashOfRoute, SameRoute> by_route_;
  Pool<Arrival> arrivals_;
  std::vector<Seconds> queued_until_;
};

}  // namespace

std::unique_ptr<Sharing> make_fast_sharing(const Links& links, EventQueue& events) {
  return std::make_unique<FastSharing>(links, events);
}

}  // namespace forerun
