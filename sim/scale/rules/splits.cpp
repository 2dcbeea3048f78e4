#include "scale/rules/splits.hpp"

#include <fmt/core.h>

namespace forerun::scale {

Splits::Splits(const Runs& runs, const Grid& grid) {
  add(runs, {}, [](Rank, int) { return 0; });
  std::set<int> sizes;
  for (const auto& run : runs) {
    for (std::size_t i = 1; i < run.communicators.size(); ++i) sizes.insert(run.communicators[i].size());
  }
  if (!sizes.empty()) {
    add_slices(runs, grid, true);
    add(runs, {{"when", "rank > 0"}}, [](Rank rank, int) { return rank > 0 ? 0 : none; });
    add(runs, {{"when", "rank < ranks - 1"}},
        [](Rank rank, int ranks) { return rank < ranks - 1 ? 0 : none; });
    add(runs, {{"color", "rank"}}, [](Rank rank, int) { return rank; });
    for (const auto& other : possible_grids(runs)) {
      if (other.width == 0) add_slices(runs, other, false);
    }
    for (const int size : sizes) add_blocks(runs, size);
  }
  for (int run = 0; run < std::ssize(runs); ++run) {
    auto& chosen = chosen_.emplace_back(runs[run].communicators.size(), 0);
    for (int communicator = 1; communicator < std::ssize(chosen); ++communicator) {
      int& best = chosen[communicator];
      for (int split = 1; split < size(); ++split) {
        if (yields(split, run, communicator) && (best == 0 || rules_[split].support > rules_[best].support))
          best = split;
      }
      if (best != 0) continue;
      has_approximations_ = true;
      const KeyValues blocks{
          {"color", fmt::format("floor(rank / {})", runs[run].communicators[communicator].size())}};
      while (keys(best) != blocks) ++best;
      rules_[best].yields[run][communicator] = true;
    }
  }
}

void Splits::add_slices(const Runs& runs, const Grid& grid, bool is_named) {
  for (unsigned axis_mask = 1; axis_mask + 1 < 1U << static_cast<unsigned>(grid.axes()); ++axis_mask) {
    std::vector<int> axes;
    std::string color;
    for (int axis = 0; axis < grid.axes(); ++axis) {
      if ((axis_mask >> static_cast<unsigned>(axis) & 1U) == 0) continue;
      if (!color.empty())
        color = fmt::format("{} * {} + ", axes.size() > 1 ? fmt::format("({})", color) : color,
                            grid.extent(axis, is_named));
      color += grid.coordinate(axis, is_named);
      axes.push_back(axis);
    }
    std::map<int, Shape> shapes;
    for (const auto& run : runs) shapes[run.ranks()] = grid.at(run.ranks());
    add(runs, {{"color", color}}, [&](Rank rank, int ranks) {
      int color_number = 0;
      for (const int axis : axes)
        color_number = color_number * shapes[ranks].extents[axis] + shapes[ranks].coordinates_of(rank)[axis];
      return color_number;
    });
  }
}

void Splits::add_blocks(const Runs& runs, int size) {
  add(runs, {{"color", fmt::format("floor(rank / {})", size)}}, [=](Rank rank, int) { return rank / size; });
  const int parts = (runs.back().ranks() + size / 2) / size;
  if (parts < 2) return;
  add(runs, {{"color", fmt::format("rank % {}", parts)}}, [=](Rank rank, int) { return rank % parts; });
  add(runs, {{"color", fmt::format("floor(rank * {} / ranks)", parts)}},
      [=](Rank rank, int ranks) { return rank * parts / ranks; });
  add(runs, {{"color", fmt::format("rank % ceil(ranks / {})", size)}},
      [=](Rank rank, int ranks) { return rank % ((ranks + size - 1) / size); });
}

void Splits::add(const Runs& runs, KeyValues keys, const std::function<int(Rank, int)>& color_of) {
  Rule rule{std::move(keys)};
  for (const auto& run : runs) {
    auto& positions = rule.positions.emplace_back(run.ranks());
    std::map<int, int> sizes;
    for (Rank rank = 0; rank < run.ranks(); ++rank) {
      const int color = color_of(rank, run.ranks());
      positions[rank] = {color, color == none ? none : sizes[color]++};
    }
    for (auto& entry : positions) entry.size = entry.color == none ? 0 : sizes[entry.color];
    auto& yielded = rule.yields.emplace_back();

    for (const auto& members : run.communicators) {
      const CommunicatorPosition& first = positions[members.rank_at(0)];
      bool is_same = first.size == members.size();
      for (int i = 0; i < members.size() && is_same; ++i)
        is_same =
            positions[members.rank_at(i)].color == first.color && positions[members.rank_at(i)].member == i;
      if (is_same && (!yielded.empty() || run.communicators.size() == 1)) rule.support += members.size();
      yielded.push_back(is_same);
    }
  }
  rules_.push_back(std::move(rule));
}

}  // namespace forerun::scale
