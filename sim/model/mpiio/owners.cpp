#include "model/mpiio/owners.hpp"

#include <algorithm>
#include <map>
#include <queue>

#include "core/arithmetic.hpp"
#include "core/random.hpp"

namespace forerun::model {
namespace {

std::int64_t begin_of(const Portion* portion) {
  return portion->view.begin();
}

}  // namespace

Owners::Owners(std::span<const Portion> portions) {
  for (const auto& portion : portions) {
    if (portion.view.bytes() > 0) by_begin_.push_back(&portion);
    bytes_ += portion.view.bytes();
  }
  std::ranges::stable_sort(by_begin_, {}, begin_of);
  for (const Portion* portion : by_begin_)
    reached_.push_back(whole_.end = std::max(whole_.end, portion->view.end()));
  if (bytes_ > 0) whole_.begin = by_begin_.front()->view.begin();
}

std::span<const Portion* const> Owners::portions_near(Window window) const {
  const auto first =
      by_begin_.begin() + (std::ranges::upper_bound(reached_, window.begin) - reached_.begin());
  return {first, std::ranges::lower_bound(first, by_begin_.end(), window.end, {}, begin_of)};
}

Window Owners::cut_to_whole(Window window) const {
  return {std::clamp(window.begin, whole_.begin, whole_.end),
          std::clamp(window.end, whole_.begin, whole_.end)};
}

std::int64_t Owners::bytes_in(Window window) const {
  if (bytes_ == whole_.size()) return cut_to_whole(window).size();
  std::int64_t bytes = 0;
  for (const Portion* portion : portions_near(window))
    bytes += portion->view.bytes_below(window.end) - portion->view.bytes_below(window.begin);
  return bytes;
}

Generator<Window> Owners::pieces_in(Window window) const {
  if (bytes_ == whole_.size()) {
    co_yield cut_to_whole(window);
    co_return;
  }
  const auto portions = portions_near(window);
  using Next = std::pair<std::int64_t, std::size_t>;  // the start of a portion's next piece, and the portion
  std::priority_queue<Next, std::vector<Next>, std::greater<>> queue;
  const auto add_next = [&](std::size_t at, std::int64_t from) {
    const auto& view = portions[at]->view;
    if (const auto byte = view.bytes_below(from); byte < view.bytes() && view.place_of(byte) < window.end)
      queue.emplace(view.place_of(byte), at);
  };
  for (std::size_t at = 0; at < portions.size(); ++at) add_next(at, window.begin);
  while (!queue.empty()) {
    const auto [begin, at] = queue.top();
    queue.pop();
    const auto& view = portions[at]->view;
    const Window piece{begin, std::min(begin + view.contiguous_from(view.bytes_below(begin)), window.end)};
    add_next(at, piece.end);
    co_yield piece;
  }
}

std::pair<Window, std::int64_t> Owners::selected_in(Window window) const {
  if (is_dense()) return {cut_to_whole(window), cut_to_whole(window).size()};
  Window selected{window.end, window.begin};
  std::int64_t bytes = 0;
  for (const Portion* portion : portions_near(window)) {
    const auto& view = portion->view;
    const auto first = view.bytes_below(window.begin);
    const auto end = view.bytes_below(window.end);
    if (end == first) continue;
    selected = {std::min(selected.begin, view.place_of(first)),
                std::max(selected.end, view.place_of(end - 1) + 1)};
    bytes += end - first;
  }
  return {bytes > 0 ? selected : Window{window.begin, window.begin}, bytes};
}

std::vector<std::pair<Rank, double>> Owners::ranks_in(Window window) const {
  constexpr std::ptrdiff_t max_sampled_ranks = 512;
  constexpr std::size_t max_nodes = 8;
  const auto candidates = portions_near(window);
  std::map<NodeIndex, std::pair<Rank, double>> nodes;
  const auto step = (std::ssize(candidates) / max_sampled_ranks) | 1;
  for (std::ptrdiff_t i = 0; i < std::ssize(candidates); i += step) {
    const auto& portion = *candidates[i];
    const auto bytes_in_window =
        portion.view.bytes_below(window.end) - portion.view.bytes_below(window.begin);
    if (bytes_in_window > 0)
      nodes.try_emplace(portion.client.endpoint.node, portion.rank, 0).first->second.second +=
          static_cast<double>(bytes_in_window);
  }
  if (nodes.empty() && step > 1) return {{candidates[window.begin % std::ssize(candidates)]->rank, 1}};

  // If there are too many nodes, neighbours are grouped, and each window picks a different node to
  // represent a group.
  const auto group_size = divide_up(nodes.size(), max_nodes);
  std::vector<std::pair<Rank, double>> groups;
  double sum = 0;
  for (std::size_t i = 0; const auto& [node, node_share] : nodes) {
    if (i % group_size == 0) groups.emplace_back(node_share.first, 0);
    if (i++ % group_size == mix(window.begin) % group_size) groups.back().first = node_share.first;
    groups.back().second += node_share.second;
    sum += node_share.second;
  }
  for (auto& [rank, part] : groups) part /= sum;
  return groups;
}

}  // namespace forerun::model
