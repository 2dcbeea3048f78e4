#include "fabric/links.hpp"

#include <algorithm>
#include <unordered_map>

namespace forerun::inline fabric {

void Route::clear() {
  hops.clear();
  latency = {};
  priority = 1;
  cap = Bandwidth::infinite();
  capped_by = nullptr;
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

void Links::Family::reserve(std::size_t position) {
  if (position >= ids_.size()) ids_.resize(position + 1, not_created);
  ids_[position] = static_cast<LinkId>(links_.size());
  links_.links_.resize(links_.size() + (position < block ? 1 : block));
  links_.is_created_.resize(links_.size());
}

void Links::Family::make(LinkId id, std::size_t number, Bandwidth capacity, bool is_shared) {
  if (kind_busy_ == nullptr) kind_busy_ = &links_.busy_by_parameter_[resource_.parameter];
  links_.is_created_[id] = true;
  links_.links_[id] = {capacity,  &resource_, kind_busy_,
                       is_shared, can_limit_, static_cast<std::uint32_t>(number)};
}

// Bottlenecks are listed in the order of their first links, so the caps of a family get one link without
// flows.
void Links::Family::add_cap_users(std::size_t count) {
  if (capped_times_.empty()) {
    links_.links_.emplace_back();
    links_.is_created_.push_back(false);
    make(static_cast<LinkId>(links_.size() - 1), 0, Bandwidth::infinite(), false);
  }
  capped_times_.resize(count);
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
  if (route.capped_by != nullptr) route.capped_by->add(when, when + bytes / route.cap);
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
  for (const Family& family : families_) {
    for (const auto& capped : family.capped_times_) {
      Seconds& busy = result[position.at(&family.resource_)].busy;
      busy = std::max(busy, capped.length);
    }
  }
  return result;
}

}  // namespace forerun::inline fabric
