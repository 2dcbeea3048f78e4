#include "ops/peer_graph.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <set>

#include "core/arithmetic.hpp"

namespace forerun::inline ops {
namespace {

using Cell = std::array<int, 3>;

// A count without a grid of nearly equal extents gets a larger box, whose last cells stay empty.
Cell box_for(int members, int dimensions, bool is_turned) {
  constexpr int max_aspect = 4;
  auto extents = balanced_grid(members, dimensions);
  while (extents.front() > max_aspect * extents.back()) extents = balanced_grid(++members, dimensions);
  if (is_turned) std::ranges::reverse(extents);
  Cell box{1, 1, 1};
  std::ranges::copy(extents, box.end() - dimensions);
  return box;
}

// A grid is cut along its first axis until it is flat there, which numbers its cells row by row.
void list_cells(Cell corner, Cell box, bool is_grid, std::vector<Cell>& cells) {
  if (box == Cell{1, 1, 1}) return cells.push_back(corner);
  const auto axis = (is_grid ? std::ranges::find_if(box, [](int extent) { return extent > 1; })
                             : std::ranges::max_element(box)) -
                    box.begin();
  Cell half = box;
  half.at(axis) /= 2;
  list_cells(corner, half, is_grid, cells);
  corner.at(axis) += half.at(axis);
  box.at(axis) -= half.at(axis);
  list_cells(corner, box, is_grid, cells);
}

// Returns one of each pair of opposite offsets, the shortest first.
std::vector<Cell> offsets_within(const Cell& box) {
  std::vector<Cell> offsets;
  for (int x = 0; x < box[0]; ++x) {
    for (int y = 1 - box[1]; y < box[1]; ++y) {
      for (int z = 1 - box[2]; z < box[2]; ++z) {
        if (Cell{x, y, z} > Cell{}) offsets.push_back({x, y, z});
      }
    }
  }
  std::ranges::stable_sort(offsets, {}, [](const Cell& by) { return std::hypot(by[0], by[1], by[2]); });
  return offsets;
}

}  // namespace

PeerGraph::PeerGraph(Layout layout, int members, int dimensions, double peers, bool is_turned)
    : members_(members),
      is_complete_(layout == Layout::all),
      sends_(is_complete_ ? 0 : members),
      receives_(sends_) {
  using enum Layout;
  if (is_complete_) edges_ = std::int64_t{members} * (members - 1);
  if ((layout == mesh || layout == grid) && peers > 0)
    add_lattice(layout == grid, box_for(members, dimensions, is_turned), peers);
  for (int member = 0; member < members; ++member) {
    if (layout == self) add_edge(member, member);
    if (member > 0 && (layout == gather || layout == star)) add_edge(member, 0);
    if (member > 0 && (layout == scatter || layout == star)) add_edge(0, member);
  }
}

void PeerGraph::add_edge(int from, int to) {
  sends_[from].push_back({edges_, to});
  receives_[to].push_back({edges_++, from});
}

// Of the last offset, only as many evenly spaced pairs are taken as the mean number of peers needs.
void PeerGraph::add_lattice(bool is_grid, const Cell& box, double peers) {
  const auto index_of = [&](const Cell& cell) { return (cell[0] * box[1] + cell[1]) * box[2] + cell[2]; };
  std::vector<Cell> cells;
  list_cells({}, box, is_grid, cells);
  std::vector<int> member_at(cells.size());
  for (int member = 0; member < std::ssize(cells); ++member) member_at[index_of(cells[member])] = member;

  auto wanted = static_cast<std::size_t>(std::max(1.0, std::round(peers * members_ / 2)));
  std::set<std::pair<int, int>> known;
  for (const Cell& offset : offsets_within(box)) {
    std::vector<std::pair<int, int>> pairs;
    for (int member = 0; member < members_; ++member) {
      Cell moved{};
      Cell wrapped{};
      std::ranges::transform(cells[member], offset, moved.begin(), std::plus());
      std::ranges::transform(moved, box, wrapped.begin(), wrap<int>);
      const int peer = member_at[index_of(wrapped)];
      if ((is_grid || moved == wrapped) && peer < members_ && known.insert(std::minmax(member, peer)).second)
        pairs.emplace_back(member, peer);
    }
    const std::size_t taken = std::min(wanted, pairs.size());
    for (const bool is_back : {false, true}) {
      for (std::size_t i = 0; i < taken; ++i) {
        const auto [member, peer] = pairs[i * pairs.size() / taken];
        is_back ? add_edge(peer, member) : add_edge(member, peer);
      }
    }
    if ((wanted -= taken) == 0) return;
  }
}

std::vector<PeerGraph::Link> PeerGraph::links_of(int member, bool is_sender, std::int64_t first,
                                                 std::int64_t end) const {
  std::vector<Link> found;
  if (edges_ == 0) return found;
  if (is_complete_) {
    for (std::int64_t row = first / members_; row * members_ < end; ++row) {
      const auto distance = static_cast<int>(row % (members_ - 1)) + 1;
      const int peer = wrap(member + (is_sender ? distance : -distance), members_);
      const std::int64_t edge = row * members_ + (is_sender ? member : peer);
      if (first <= edge && edge < end) found.push_back({edge, peer});
    }
    return found;
  }
  const auto& links = (is_sender ? sends_ : receives_)[member];
  for (std::int64_t pass = first / edges_ * edges_; pass < end; pass += edges_) {
    for (auto link = std::ranges::lower_bound(links, first - pass, {}, &Link::edge);
         link != links.end() && pass + link->edge < end; ++link)
      found.push_back({pass + link->edge, link->peer});
  }
  return found;
}

}  // namespace forerun::inline ops
