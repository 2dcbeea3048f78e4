#include "fabric/links.hpp"

#include <algorithm>
#include <unordered_map>

namespace forerun::inline fabric {

void Route::clear() {
  hops.clear();
  latency = {};
  priority = 1;
  cap = Bandwidth::infinite();
  capped_by = unnamed;
}

void Route::merge_repeated_links() {
  std::ranges::sort(hops, {}, &Hop::link);
  std::size_t merged_count = 0;
  for (std::size_t first = 0, next = 0; first < hops.size(); first = next) {
    double share = 0;
    for (; next < hops.size() && hops[next].link == hops[first].link; ++next) share += hops[next].share;
    hops[merged_count++] = {hops[first].link, static_cast<float>(share)};
  }
  hops.resize(merged_count);
}

LinkId Links::Family::make(std::size_t number, Bandwidth capacity, bool is_shared) {
  if (number >= ids_.size()) ids_.resize(number + 1, not_created);
  auto& table = links_.links_;
  auto id = table.size();
  if (number < block) {
    table.emplace_back();  // Most families are small, so their first links get single ids.
  } else {
    if (number / block >= blocks_.size()) blocks_.resize(number / block + 1, not_created);
    if (blocks_[number / block] == not_created) {
      blocks_[number / block] = static_cast<LinkId>(id);
      table.resize(id + block);
    }
    id = blocks_[number / block] + number % block;
  }
  table[id] = {capacity, &resource_, &links_.busy_by_parameter_[resource_.parameter], is_shared, can_limit_, static_cast<std::uint32_t>(number)};
  return ids_[number] = static_cast<LinkId>(id);
}

std::optional<Links::Owner> Links::owner_of(LinkId link) const {
  const auto found = node_families_.find(links_[link].resource);
  if (found == node_families_.end()) return std::nullopt;
  const auto& [family, per_node, first_node] = found->second;
  return Owner{first_node + static_cast<int>(links_[link].number / per_node), links_[link].number % per_node};
}

LinkId Links::counterpart_of(LinkId link, int node) {
  const auto& [family, per_node, first_node] = node_families_.at(links_[link].resource);
  return family->at((node - first_node) * per_node + links_[link].number % per_node, links_[link].capacity);
}

void Links::count_use(const Route& route, Bytes bytes, Seconds when) {
  if (route.capped_by != Route::unnamed) links_[route.capped_by].busy.add(when, when + bytes / route.cap);
  for (const auto& hop : route.hops) {
    auto& link = links_[hop.link];
    const Seconds needed = bytes * hop.share / link.capacity;
    const Seconds start = link.is_shared ? std::max(when, link.busy.until) : when;
    link.busy.add(start, start + needed);
    link.kind_busy->add(when, link.busy.until);
  }
}

Bottlenecks Links::bottlenecks() const {
  Bottlenecks result;
  std::unordered_map<const Resource*, std::size_t> position;
  for (const auto& link : links_) {
    if (link.resource == nullptr) continue;
    const auto [entry, is_new] = position.try_emplace(link.resource, result.size());
    if (is_new) result.push_back({.resource = *link.resource, .busy_in_turn = link.kind_busy->length});
    result[entry->second].busy = std::max(result[entry->second].busy, link.busy.length);
  }
  return result;
}

}  // namespace forerun::inline fabric
