#include "fabric/links.hpp"

#include <algorithm>
#include <unordered_map>

namespace forerun {

void Route::clear() {
  hops.clear();
  latency = {};
  priority = 1;
  cap = Bandwidth::infinite();
}

void Route::merge_repeated_links() {
  std::ranges::sort(hops, {}, &Hop::link);
  std::size_t kept = 0;
  for (std::size_t first = 0, next = 0; first < hops.size(); first = next) {
    double share = 0;
    for (; next < hops.size() && hops[next].link == hops[first].link; ++next) share += hops[next].share;
    hops[kept++] = {hops[first].link, static_cast<float>(share)};
  }
  hops.resize(kept);
}

LinkId Links::Family::make(std::size_t number, Bandwidth capacity, bool is_shared) {
  if (number >= ids_.size()) ids_.resize(number + 1, unmade);
  links_.links_.push_back({capacity, &resource_, is_shared});
  return ids_[number] = static_cast<LinkId>(links_.size() - 1);
}

void Links::count_use(const Route& route, Bytes bytes, Seconds at) {
  for (const auto& hop : route.hops) {
    auto& link = links_[hop.link];
    const Seconds needed = bytes * hop.share / link.capacity;
    if (link.is_shared) {
      link.busy += needed;
    } else if (at + needed > link.busy_until) {
      link.busy += at + needed - std::max(at, link.busy_until);
      link.busy_until = at + needed;
    }
  }
}

std::vector<Limit> Links::limits() const {
  std::vector<Limit> all;
  std::unordered_map<const Resource*, std::size_t> position;
  for (const auto& link : links_) {
    const auto [entry, is_new] = position.try_emplace(link.resource, all.size());
    if (is_new) all.push_back({*link.resource});
    all[entry->second].busy = std::max(all[entry->second].busy, link.busy);
  }
  return all;
}

}  // namespace forerun
