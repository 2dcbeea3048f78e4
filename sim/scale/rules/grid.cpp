#include "scale/rules/grid.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "core/arithmetic.hpp"

namespace forerun::scale {
namespace {

constexpr std::string_view axis_names = "xyzw";

using Pairs = std::set<std::pair<Rank, Rank>>;

bool is_transposed(const Shape& shape, Rank from, Rank to) {
  const auto here = shape.coordinates_of(from);
  return shape.axes == 2 && shape.extents[0] == shape.extents[1] && shape.member_at({here[1], here[0]}) == to;
}

double distance_cost(const Shape& shape, Rank from, Rank to) {
  const auto here = shape.coordinates_of(from);
  const auto there = shape.coordinates_of(to);
  if (is_transposed(shape, from, to)) return 1;
  double cost = 0;
  for (int axis = 0; axis < shape.axes; ++axis) {
    const int separation = std::abs(here[axis] - there[axis]);
    const int shortest = std::min(separation, shape.extents[axis] - separation);
    cost += shortest == 0 ? 0 : shortest == 1 ? 1 : 2.5;
  }
  return cost;
}

bool lies_along_axes(const Shape& shape, const Communicator& members) {
  int spanned = 1;
  for (int axis = 0; axis < shape.axes; ++axis) {
    bool varies = false;
    for (int i = 1; i < members.size() && !varies; ++i)
      varies =
          shape.coordinates_of(members.rank_at(i))[axis] != shape.coordinates_of(members.rank_at(0))[axis];
    if (varies) spanned *= shape.extents[axis];
  }
  return spanned == members.size();
}

// Scores how badly a shape fits a run: long message distances and communicators across the axes cost more.
double layout_cost(const Shape& shape, const Run& run, const Pairs& pairs) {
  double cost = 0;
  for (const auto& [from, to] : pairs)
    cost += distance_cost(shape, from, to) / static_cast<double>(pairs.size());
  for (const auto& members : run.communicators)
    cost += lies_along_axes(shape, members) ? 0 : 1.0 / static_cast<double>(run.communicators.size());
  return cost;
}

// Returns the pairs of ranks that exchange messages often. Other pairs say little about the grid and may be
// many, as when all ranks report to one.
Pairs busy_pairs(const Run& run, const SymbolTable& symbols) {
  Pairs pairs;
  for (Rank rank = 0; rank < run.ranks(); ++rank) {
    std::map<Rank, int> counts;
    int maximum = 0;
    for (const auto& event : run.rank_traces[rank].events) {
      if (symbols.event_types[event.type].role == EventType::Role::send && event.partner.rank != rank)
        maximum = std::max(maximum, ++counts[event.partner.rank]);
    }
    for (const auto& [to, count] : counts) {
      if (20 * count > maximum) pairs.emplace(rank, to);
    }
  }
  return pairs;
}

// Returns whether the grid explains the messages. A grid with many axes of two ranks does not count, because
// any pattern has short distances on such a grid.
bool explains_messages(const Grid& grid, const Run& run, const SymbolTable& symbols) {
  const Shape shape = grid.at(run.ranks());
  const auto pairs = busy_pairs(run, symbols);
  if (2 * std::ranges::count_if(
              pairs, [&](const auto& pair) { return is_transposed(shape, pair.first, pair.second); }) >
      run.ranks())
    return true;
  const auto is_short = [&](const auto& pair) {
    for (int axis = 0; axis < shape.axes; ++axis) {
      const int separation =
          std::abs(shape.coordinates_of(pair.first)[axis] - shape.coordinates_of(pair.second)[axis]);
      if (std::min(separation, shape.extents[axis] - separation) > 1) return false;
    }
    return true;
  };
  return 2 * std::ranges::count(shape.extents, 2) <= shape.axes &&
         10 * std::ranges::count_if(pairs, is_short) >= 9 * std::ssize(pairs);
}

}  // namespace

Coordinates Shape::coordinates_of(int member) const {
  Coordinates place{};
  for (int axis = axes - 1; axis >= 0; member /= extents[axis--]) place[axis] = member % extents[axis];
  return place;
}

int Shape::member_at(const Coordinates& place) const {
  int member = 0;
  for (int axis = 0; axis < axes; ++axis) {
    if (place[axis] < 0 || place[axis] >= extents[axis]) return none;
    member = member * extents[axis] + place[axis];
  }
  return member;
}

Shape Grid::at(int ranks) const {
  const auto sorted = width > 0 ? std::vector{width, ranks / width} : balanced_grid(ranks, axes());
  Shape shape{axes()};
  for (int axis = 0; axis < axes(); ++axis) shape.extents[axis] = sorted[order[axis]];
  return shape;
}

std::string Grid::extent(int axis, bool is_named) const {
  if (axes() == 1) return "ranks";
  if (is_named) return fmt::format("n{}", axis_names[axis]);
  if (width == 0) return fmt::format("dims(ranks, {}, {})", axes(), order[axis]);
  return order[axis] == 0 ? std::to_string(width) : fmt::format("ceil(ranks / {})", width);
}

std::string Grid::stride(int axis, bool is_named) const {
  std::string product;
  for (int later = axis + 1; later < axes(); ++later)
    product += (product.empty() ? "" : " * ") + extent(later, is_named);
  return product;
}

std::string Grid::coordinate(int axis, bool is_named) const {
  if (axes() == 1) return "rank";
  if (is_named) return std::string(axis_names.substr(axis, 1));
  const auto below = stride(axis, false);
  const auto row = below.empty() ? "rank" : fmt::format("floor(rank / ({}))", below);
  return axis == 0 ? row : fmt::format("{} % {}", row, extent(axis, false));
}

KeyValues Grid::definitions() const {
  KeyValues keys;
  for (int axis = 0; axis < axes() && axes() > 1; ++axis)
    keys.emplace_back(extent(axis), extent(axis, false));
  for (int axis = 0; axis < axes() && axes() > 1; ++axis) {
    const auto row =
        stride(axis).empty()
            ? "rank"
            : fmt::format(fmt::runtime(axis + 2 == axes() ? "floor(rank / {})" : "floor(rank / ({}))"),
                          stride(axis));
    keys.emplace_back(coordinate(axis), axis == 0 ? row : fmt::format("{} % {}", row, extent(axis)));
  }
  return keys;
}

std::string Grid::description() const {
  if (axes() == 1) return "a line";
  if (width > 0) return fmt::format("a 2-D grid with {} {}", width, order[0] == 0 ? "rows" : "ranks per row");
  return fmt::format("a balanced {}-D grid", axes());
}

std::vector<Grid> possible_grids(const Runs& runs) {
  std::vector<Grid> grids{{{0}},       {{0, 1}},    {{1, 0}},    {{0, 1, 2}},    {{2, 1, 0}},   {{1, 2, 0}},
                          {{0, 2, 1}}, {{1, 0, 2}}, {{2, 0, 1}}, {{0, 1, 2, 3}}, {{3, 2, 1, 0}}};
  int common = 0;
  for (const auto& run : runs) common = std::gcd(common, run.ranks());
  for (int width = 2; width <= common; ++width) {
    if (common % width == 0) grids.insert(grids.end(), {{{1, 0}, width}, {{0, 1}, width}});
  }
  return grids;
}

std::vector<Grid> likely_grids(const Runs& runs, const SymbolTable& symbols) {
  const auto grids = possible_grids(runs);
  std::vector<double> costs(grids.size());
  for (const auto& run : runs) {
    const auto pairs = busy_pairs(run, symbols);
    for (std::size_t i = 0; i < grids.size(); ++i) {
      constexpr double cost_per_axis = 0.004;
      const double simplicity_key = cost_per_axis * (grids[i].axes() + (grids[i].width > 0 ? 0.5 : 0));
      costs[i] += run.ranks() * (layout_cost(grids[i].at(run.ranks()), run, pairs) + simplicity_key);
    }
  }
  const double minimum = std::ranges::min(costs);
  const Grid& best =
      grids[std::ranges::find_if(costs, [&](double cost) { return cost < minimum + 1e-9; }) - costs.begin()];
  if (best.axes() == 1) return {best};
  return explains_messages(best, runs.back(), symbols) ? std::vector{best, Grid()}
                                                       : std::vector{Grid(), best};
}

}  // namespace forerun::scale
