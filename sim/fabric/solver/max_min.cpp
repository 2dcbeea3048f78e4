#include "fabric/solver/max_min.hpp"

#include <algorithm>
#include <boost/sort/pdqsort/pdqsort.hpp>
#include <cmath>

namespace forerun::inline fabric {
namespace {

constexpr double rounding_error = 1e-10;
constexpr std::size_t initial_user_capacity = 4;
constexpr std::size_t cached_links = 1U << 14U;

// A flow's latency counts towards its duration only up to this multiple of its transfer time. Otherwise a
// flood of short flows would never trigger an update.
constexpr double max_latency_ratio = 20;

// A link's error is relative to the bandwidth of the flows that it limits. These constants are lower bounds
// for the number of those flows and for their share of the link.
constexpr double min_peer_flows = 16;
constexpr double min_peer_share = 0.125;

// A late update corrects at most this fraction of a flow. An update passes its age on to the links that it
// unbalances, and a passing swing of a rate there would otherwise apply to most of a flow's life.
constexpr double max_correction = 0.05;

std::uint32_t hash_of(const Crossings& hops) {
  std::uint32_t hash = 0;
  for (const auto& hop : hops) hash = hash * 0x9E3779B1U + hop.link;
  return (hash * 0x9E3779B1U) >> 26U;
}

bool is_same_crossing(const Crossing& one, const Crossing& other) {
  return one.link == other.link && one.share == other.share;
}

}  // namespace

Bundle& MaxMin::with_same_route(Bundle& bundle) {
  if (loads_.size() < links_.size()) {
    loads_.reserve(links_.capacity());
    loads_.resize(links_.size());
  }
  const auto users_of = [&](const Crossing& hop) { return loads_[hop.link].users.size(); };
  const auto hash = hash_of(bundle.hops);
  for (const auto& user : loads_[std::ranges::min_element(bundle.hops, {}, users_of)->link].users) {
    if (user.hash != hash) continue;
    Bundle& other = *user.bundle;
    if (other.priority == bundle.priority && other.cap == bundle.cap &&
        std::ranges::equal(other.hops, bundle.hops, is_same_crossing))
      return other;
  }
  return bundle;
}

void MaxMin::change_members(Bundle& bundle, int by, Seconds now, const Bundle::Member& member) {
  const double before = static_cast<double>(bundle.members) - by;
  const Bandwidth used = bundle.rate * before;
  if (before == 0) attach(bundle);
  count_limited_bundle(bundle, before, -1);
  for (const auto& hop : bundle.hops) loads_[hop.link].demand += bundle.weight(by) * hop.share;
  if (bundle.members == 0) {
    detach(bundle);
  } else {
    const auto [level, hop] = lowest_level_for(bundle, nullptr);
    bundle.rate = Bandwidth(level * bundle.priority);
    bundle.bottleneck = hop;
    count_limited_bundle(bundle, bundle.members, 1);
  }
  const Seconds transfer =
      now - member.began + (by > 0 ? (member.ends_at - bundle.served) / bundle.rate : Seconds());
  propagate_change(bundle, bundle.rate * bundle.members - used,
                   {now, now, transfer, Seconds(bundle.latency)});
}

inline void MaxMin::attach(Bundle& bundle) {
  const auto hash = hash_of(bundle.hops);
  for (std::uint32_t hop = 0; hop < bundle.hops.size(); ++hop) {
    const LinkId link = bundle.hops[hop].link;
    auto& load = loads_[link];
    // An unused link is reset, so that rounding errors never accumulate.
    if (load.users.empty())
      load = {.capacity = links_[link].capacity.value(), .users = std::move(load.users)};
    auto& users = load.users;
    bundle.hops[hop].user_index = static_cast<std::uint32_t>(users.size());
    if (users.size() == users.capacity())
      users.reserve(std::max(initial_user_capacity, users.size() * 3 / 2));
    users.push_back({&bundle, hop, hash});
  }
}

inline void MaxMin::detach(Bundle& bundle) {
  for (const auto& hop : bundle.hops) {
    auto& users = loads_[hop.link].users;
    const User moved = users.back();
    users[moved.bundle->hops[moved.hop].user_index = hop.user_index] = moved;
    users.pop_back();
  }
}

// Returns the lowest level on the bundle's route, ignoring the level of the link `excluded`.
// A link that the bundle has to itself needs no level, because a bundle never gets more than the capacity of
// any link.
inline MaxMin::LowestLevel MaxMin::lowest_level_for(const Bundle& bundle, const Load* excluded) const {
  LowestLevel lowest{unbounded, Bundle::no_hop};
  double min_capacity = unbounded;
  for (std::uint32_t hop_index = 0; const auto& hop : bundle.hops) {
    const auto& load = loads_[hop.link];
    if (load.capacity < min_capacity * hop.share) min_capacity = load.capacity / hop.share;
    if (load.level < lowest.level && &load != excluded) lowest = {load.level, hop_index};
    ++hop_index;
  }
  const double own_level = std::min(bundle.cap.value(), min_capacity / bundle.members) / bundle.priority;
  return own_level <= lowest.level ? LowestLevel{own_level, Bundle::no_hop} : lowest;
}

// This compares links instead of hops, because a route may cross a link twice.
inline bool MaxMin::is_bottleneck_of(const Load& load, const Bundle& bundle) const {
  return bundle.bottleneck != Bundle::no_hop && &loads_[bundle.hops[bundle.bottleneck].link] == &load;
}

// Adds the bundle to (`by` = 1) or removes it from (-1) the totals of the link that limits it.
inline void MaxMin::count_limited_bundle(const Bundle& bundle, double members, int by) {
  if (bundle.bottleneck == Bundle::no_hop) return;
  const auto& hop = bundle.hops[bundle.bottleneck];
  auto& load = loads_[hop.link];
  load.limited_bundles += by;
  load.limited_demand =
      load.limited_bundles == 0 ? 0 : load.limited_demand + bundle.weight(by * members) * hop.share;
}

// Update times are rounded, so that many links are due at once and can be visited in memory order.
inline void MaxMin::request(LinkId link, Seconds wait, const Change& change) {
  Seconds& due = loads_[link].due;
  Seconds update_time = change.when + wait;
  // An update that would be only slightly sooner is not worth another request.
  if (due <= change.now || update_time - change.now >= (due - change.now) / 2) return;
  if (update_time > change.now) {
    const Seconds step(std::ldexp(0.5, std::ilogb(wait.value())));
    update_time = epoch + step * std::round((update_time - epoch) / step);
  }
  due = std::max(update_time, change.now);
  due > change.now ? requests_.add(due, link) : due_.push_back(link);
}

// Adds `added_rate` to the load of the bundle's links, and requests updates for the links that are no longer
// balanced.
void MaxMin::propagate_change(const Bundle& bundle, Bandwidth added_rate, const Change& change) {
  for (const auto& hop : bundle.hops) {
    auto& load = loads_[hop.link];
    if (&load == updating_) continue;
    load.used += added_rate.value() * hop.share;
    const double excess = load.used - load.capacity;
    const double imbalance = load.limited_bundles > 0 ? std::abs(excess) : excess;
    if (imbalance <= load.capacity * rounding_error) {
      load.excess = 0;
      load.due = Seconds::infinite();
      continue;
    }
    const double old_fraction = std::exchange(load.excess, excess) / excess;
    load.onset = old_fraction > 0 ? change.when + (load.onset - change.when) * old_fraction : change.when;

    const double own_rate = bundle.rate.value() * hop.share;
    const double affected_rate =
        std::max({load.limited_bundles > 0 ? load.level * load.limited_demand : 0, own_rate,
                  std::min(own_rate * min_peer_flows, load.capacity * min_peer_share)});
    const Seconds duration = change.transfer + std::min(change.latency, change.transfer * max_latency_ratio);
    const double part = tolerance * affected_rate / imbalance;
    if (duration * part <= change.transfer) {
      request(hop.link, duration * part, change);
    } else if (load.limited_bundles > 0 && part < 1) {
      request(hop.link, Seconds(load.shortest) * part, change);  // for the flows that outlast this one
    }
  }
}

bool MaxMin::find_due_link(Seconds now) {
  while (true) {
    for (; next_due_ < due_.size(); ++next_due_) {
      if (loads_[due_[next_due_]].due <= now) return true;
    }
    due_.clear();
    next_due_ = prefetched_until_ = 0;
    if (requests_.first_time() > now) return false;
    requests_.take_first(due_);
    boost::sort::pdqsort_branchless(due_.begin(), due_.end());
  }
}

void MaxMin::prefetch(const Bundle& bundle, int stage) const {
  for (const auto& hop : bundle.hops) {
    if (hop.link >= loads_.size()) continue;
    const Load& load = loads_[hop.link];
    if (stage == 0) prefetch_object(&load);
    if (stage == 0 || load.users.empty()) continue;
    if (stage == 1) {
      prefetch_object(&load.users[std::min<std::size_t>(hop.user_index, load.users.size() - 1)]);
      prefetch_object(&load.users.back());
    } else {
      prefetch_object(&load.users.back().bundle->hops);
    }
  }
}

const std::vector<const Bundle*>& MaxMin::prefetch_due_links(Seconds now) {
  constexpr std::size_t max_links = 32;
  constexpr std::size_t max_users = 256;
  prefetched_.clear();
  if (loads_.size() <= cached_links || next_due_ < prefetched_until_) return prefetched_;
  const auto links = std::span(due_).subspan(next_due_).first(std::min(max_links, due_.size() - next_due_));
  for (const LinkId link : links) prefetch_object(&loads_[link]);
  std::size_t users = 0;
  for (prefetched_until_ = next_due_; prefetched_until_ < next_due_ + links.size() && users < max_users;) {
    const Load& load = loads_[due_[prefetched_until_++]];
    if (load.due > now) continue;
    prefetch_bytes(load.users.data(), load.users.size() * sizeof(User));
    users += load.users.size();
  }
  for (const LinkId link : links.first(prefetched_until_ - next_due_)) {
    if (loads_[link].due > now) continue;
    for (const auto& user : loads_[link].users) prefetch_bytes(user.bundle, Bundle::size_of_claim);
  }
  for (const LinkId link : links.first(prefetched_until_ - next_due_)) {
    const Load& load = loads_[link];
    if (load.due > now) continue;
    for (const auto& user : load.users) {
      if (load.excess < 0 && user.bundle->bottleneck != user.hop) continue;
      prefetch_object(prefetched_.emplace_back(+user.bundle));
      prefetch(*user.bundle, 0);
    }
  }
  return prefetched_;
}

// Returns the level at which the claims exactly fill the capacity.
inline double MaxMin::fair_level(double capacity, double demand) {
  for (double level = capacity / demand;; level = std::max(level, capacity / demand)) {
    demand = 0;
    const auto met = std::erase_if(claims_, [&](const Claim& claim) {
      const bool is_met = claim.level <= level;
      demand += claim.demand * static_cast<double>(!is_met);
      capacity -= claim.demand * claim.level * static_cast<double>(is_met);
      return is_met;
    });
    if (claims_.empty()) return unbounded;
    if (met == 0) return level;
  }
}

inline void MaxMin::gather_claims(Load& load) {
  lowest_levels_.clear();
  claims_.clear();
  load.demand = 0;

  for (const auto& [bundle, hop, hash] : load.users) {
    lowest_levels_.push_back(is_bottleneck_of(load, *bundle)
                                 ? lowest_level_for(*bundle, &load)
                                 : LowestLevel{bundle->rate.value() / bundle->priority, bundle->bottleneck});
    claims_.push_back(
        {lowest_levels_.back().level, bundle->weight(bundle->members) * bundle->hops[hop].share});
    load.demand += claims_.back().demand;
  }
}

void MaxMin::level(Load& load, Seconds now) {
  changed_.clear();
  visits += std::ssize(load.users);
  gather_claims(load);
  load.level = fair_level(load.capacity, load.demand);

  updating_ = &load;
  load.used = 0;
  load.shortest = std::numeric_limits<float>::max();
  for (auto other = lowest_levels_.begin(); const auto& user : load.users) {
    Bundle* const bundle = user.bundle;  // A reference to the packed member would be misaligned.
    const std::uint32_t hop = user.hop;
    const auto [level, bottleneck] = load.level < other->level ? LowestLevel{load.level, hop} : *other;
    ++other;
    if (bottleneck == hop || is_bottleneck_of(load, *bundle)) {
      const Bandwidth rate(level * bundle->priority);
      const Bandwidth rate_change = rate - bundle->rate;
      const Seconds since = std::clamp(load.onset, bundle->first.began, now);
      count_limited_bundle(*bundle, bundle->members, -1);
      bundle->serve_until(now);
      const Bytes most = bundle->first.ends_at * max_correction;
      bundle->served += std::clamp(rate_change * (now - since), Bytes() - most, most);
      bundle->rate = rate;
      bundle->bottleneck = bottleneck;
      count_limited_bundle(*bundle, bundle->members, 1);
      const Seconds transfer = std::max(bundle->next_end(), now) - bundle->first.began;
      load.shortest = std::min(load.shortest, static_cast<float>(transfer.value()));
      propagate_change(*bundle, rate_change * bundle->members,
                       {since, now, transfer, Seconds(bundle->latency)});
      changed_.push_back(bundle);
    }
    load.used += bundle->rate.value() * bundle->members * bundle->hops[hop].share;
  }
  updating_ = nullptr;
  load.excess = 0;
  load.due = Seconds::infinite();
}

}  // namespace forerun::inline fabric
