#include "fabric/topology/detours.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace forerun::inline fabric {

Detours::Detours(Links& links, std::int64_t switches, double oversupply)
    : links_(links), marks_(links.add_family("detours", {})), switches_(switches), oversupply_(oversupply) {}

void Detours::occupy(std::int64_t number) {
  const auto set = static_cast<std::size_t>(number / switches_);
  if (set >= occupied_by_set_.size()) occupied_by_set_.resize(set + 1);
  if (occupied_.insert(number).second) ++occupied_by_set_[set];
}

std::int64_t Detours::far_side(std::int64_t number) const {
  const auto set = static_cast<std::size_t>(number / switches_);
  return switches_ - std::max<std::int64_t>(set < occupied_by_set_.size() ? occupied_by_set_[set] / 2 : 0, 1);
}

// The factor is rounded up to a multiple of 1/32, because the exact solver needs simple fractions.
double Detours::factor(std::int64_t number) const {
  return std::ceil(32 * static_cast<double>(switches_ - 1) / static_cast<double>(far_side(number))) / 32;
}

void Detours::mark(std::int64_t from, LinkId out, std::int64_t to, LinkId in, double share, Route& route) {
  // If the pool has spare bandwidth for every detour, the adapters become full first.
  if (factor(from) <= std::max(oversupply_, 1.0)) return;
  const LinkId mark = marks_.at(from * switches_ + to % switches_, Bandwidth::infinite(), false);
  route.add(mark, share);
  if (!ends_.try_emplace(mark, std::array{End{out, to}, End{in, from}}).second) return;
  for (const LinkId pool : {out, in})
    pools_.try_emplace(pool, Pool{factor(from), static_cast<std::size_t>(far_side(from))});
}

void Detours::add(const End& end, Bytes bytes, Seconds when) {
  auto& pool = pools_.at(end.pool);
  if (std::exchange(pool.flow, flows_) != flows_ && links_[end.pool].busy.until <= when) {
    pool.by_peer.clear();
    pool.total = pool.charged = {};
    pool.busy_since = when;
  }
  auto known = std::ranges::find(pool.by_peer, end.peer, [](const auto& entry) { return entry.first; });
  if (known == pool.by_peer.end()) known = pool.by_peer.insert(known, {end.peer, {}});
  known->second += bytes;
  pool.total += bytes;
  pool.charged += bytes;
  pool.is_owed_known = false;
}

// Bytes take a detour as long as the pool has been charged less than the cuts require. The result is a
// multiple of the flow's bytes, and it is negative for a refund.
double Detours::surcharge(const End& end, Bytes bytes, Seconds when) {
  constexpr double max_drained = 0.1;
  constexpr double refund = 31.0 / 32;
  auto& pool = pools_.at(end.pool);
  if (!std::exchange(pool.is_owed_known, true)) {
    Bytes to_busiest = pool.total;
    if (pool.by_peer.size() > pool.busiest) {
      sorted_.clear();
      for (const auto& [peer, sent] : pool.by_peer) sorted_.push_back(sent);
      const auto last = sorted_.begin() + static_cast<std::ptrdiff_t>(pool.busiest);
      std::ranges::nth_element(sorted_, last, std::greater());
      to_busiest = std::accumulate(sorted_.begin(), last, Bytes());
    }
    pool.owed = to_busiest * pool.factor;
  }
  const bool is_queued = links_[end.pool].capacity * (when - pool.busy_since) < pool.charged * max_drained;
  const bool is_overcharged = pool.charged - bytes >= std::max(pool.owed, pool.total);
  const double part = pool.charged < pool.owed * (1 - 1e-9) ? pool.factor - 1
                      : is_queued && is_overcharged         ? -refund
                                                            : 0;
  pool.charged += bytes * part;
  return part;
}

// A collective that is simulated as one flow has many marks. All of them are counted before any is charged.
void Detours::charge(Route& route, Bytes bytes, Seconds when) {
  const auto is_mark = [&](const Hop& hop) {
    return !links_[hop.link].is_shared && ends_.contains(hop.link);
  };
  marked_.clear();
  std::ranges::copy_if(route.hops, std::back_inserter(marked_), is_mark);
  if (marked_.empty()) return;
  std::erase_if(route.hops, is_mark);
  ++flows_;
  for (const auto& [mark, share] : marked_) {
    for (const auto& end : ends_.at(mark)) add(end, bytes * share, when);
  }
  for (const auto& [mark, share] : marked_) {
    for (const auto& end : ends_.at(mark)) {
      if (const double part = surcharge(end, bytes * share, when); part != 0)
        route.add(end.pool, share * part);
    }
  }
  route.merge_repeated_links();
}

}  // namespace forerun::inline fabric
