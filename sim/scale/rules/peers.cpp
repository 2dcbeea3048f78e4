#include "scale/rules/peers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/arithmetic.hpp"

namespace forerun::scale {
namespace {

using Rule = Peer::Rule;

constexpr int max_tree_degree = 4;

int square_side(int size) {
  const auto side = static_cast<int>(std::lround(std::sqrt(size)));
  return side * side == size ? side : none;
}

int apply_offset(const Peer& peer, const Shape& shape, int member) {
  auto place = shape.coordinates_of(member);
  for (int axis = 0; axis < shape.axes; ++axis) {
    const int by = peer.by[axis];
    if (peer.rule == Rule::wrap && std::abs(by) >= std::max(2, shape.extents[axis])) return none;
    place[axis] = peer.rule == Rule::flip ? place[axis] ^ by : place[axis] + by;
    if (peer.rule == Rule::wrap) place[axis] = wrap(place[axis], shape.extents[axis]);
  }
  return shape.member_at(place);
}

void add_offset_rules(const Shape& shape, bool is_on_line, int member, int peer, std::vector<Peer>& rules) {
  const auto here = shape.coordinates_of(member);
  const auto there = shape.coordinates_of(peer);
  Peer shift{Rule::shift, is_on_line};
  Peer flip{Rule::flip, is_on_line};
  for (int axis = 0; axis < shape.axes; ++axis) {
    shift.by[axis] = there[axis] - here[axis];
    flip.by[axis] = there[axis] ^ here[axis];
  }
  std::vector<Peer> wraps{{Rule::wrap, is_on_line, shift.by}};
  for (int axis = 0; axis < shape.axes; ++axis) {  // both directions around the axis
    for (std::size_t i = 0, count = wraps.size(); i < count && shift.by[axis] != 0; ++i) {
      wraps.push_back(wraps[i]);
      wraps.back().by[axis] -= shift.by[axis] > 0 ? shape.extents[axis] : -shape.extents[axis];
    }
  }
  rules.insert(rules.end(), {shift, flip});
  rules.insert(rules.end(), wraps.begin(), wraps.end());
}

std::string distance_text(int start, Progression progression, const std::string& iteration) {
  if (progression == Progression::constant) return std::to_string(start);
  if (progression == Progression::counting)
    return start == 0 ? iteration : fmt::format("({} + {})", iteration, start);
  return start == 1 ? "2^" + iteration : fmt::format("({} * 2^{})", start, iteration);
}

}  // namespace

int Peer::of(const PeerQuery& peer_query) const {
  const auto [member, size, grid] = peer_query;
  const auto within = [limit = size](int peer) { return peer >= 0 && peer < limit ? peer : none; };
  switch (rule) {
    case Rule::fixed: return within(by[0]);
    case Rule::last: return size - 1;
    case Rule::opposite: return size % 2 == 0 ? (member + size / 2) % size : none;
    case Rule::mirror: return size - 1 - member;
    case Rule::transpose:
      return square_side(size) == none
                 ? none
                 : member % square_side(size) * square_side(size) + member / square_side(size);
    case Rule::parent: return member > 0 ? (member - 1) / by[0] : none;
    case Rule::child: return within(by[0] * member + by[1]);
    case Rule::anyone: return none;
    default:
      return is_on_line        ? apply_offset(*this, Shape::line(size), member)
             : grid != nullptr ? apply_offset(*this, *grid, member)
                               : none;
  }
}

std::optional<Peer> Peer::after(Progression progression, int iterations) const {
  if (progression == Progression::constant) return *this;
  if (rule > Rule::fixed || (progression == Progression::doubling && std::abs(iterations) > 20))
    return std::nullopt;
  Peer later = *this;
  for (int& distance : later.by) {
    if (distance == 0 && (!is_on_line || &distance != later.by.data())) continue;
    const int sign = distance < 0 ? -1 : 1;
    const double exact = progression == Progression::doubling ? std::ldexp(sign * distance, iterations)
                                                              : sign * distance + iterations;
    if (exact < 0 || exact > 1e9 || exact != std::floor(exact)) return std::nullopt;
    distance = sign * static_cast<int>(exact);
  }
  return iterations != 0 && later == *this ? std::nullopt : std::optional(later);
}

int Peer::axis() const {
  if (is_on_line || std::ranges::count(by, 0) != max_axes - 1) return none;
  return static_cast<int>(std::ranges::find_if(by, [](int distance) { return distance != 0; }) - by.begin());
}

PeerText Peer::text(const Grid& grid, bool is_in_group, bool skips_self, Progression progression,
                    const std::string& iteration) const {
  const std::string own_rank = is_in_group ? group_rank : "rank";
  const std::string size = is_in_group ? group_size : "ranks";
  const auto peer_text = [&](const std::string& peer, std::vector<std::string> conditions = {}) {
    if (skips_self) conditions.push_back(fmt::format("{} != {}", own_rank, peer));
    return PeerText{peer, conditions};
  };
  switch (rule) {
    case Rule::fixed: {
      const auto peer = distance_text(by[0], progression, iteration);
      return peer == "0" ? peer_text(peer) : peer_text(peer, {fmt::format("{} < {}", peer, size)});
    }
    case Rule::last: return peer_text(size + " - 1");
    case Rule::opposite: return {fmt::format("({0} + {1} / 2) % {1}", own_rank, size), {size + " % 2 == 0"}};
    case Rule::mirror: return peer_text(fmt::format("{} - 1 - {}", size, own_rank));
    case Rule::transpose:
      return peer_text(fmt::format("{0} % sqrt({1}) * sqrt({1}) + floor({0} / sqrt({1}))", own_rank, size));
    case Rule::parent: return {fmt::format("floor(({} - 1) / {})", own_rank, by[0]), {own_rank + " > 0"}};
    case Rule::child: {
      const auto peer = fmt::format("{} * {} + {}", by[0], own_rank, by[1]);
      return {peer, {fmt::format("{} < {}", peer, size)}};
    }
    case Rule::anyone: return {"any"};
    default: break;
  }
  PeerText result{own_rank};
  std::string not_self_condition;
  for (int axis = 0; axis < (is_on_line ? 1 : grid.axes()); ++axis) {
    if (by[axis] == 0 && (!is_on_line || progression == Progression::constant)) continue;
    const auto here = is_on_line ? own_rank : grid.coordinate(axis);
    const auto extent = is_on_line ? size : grid.extent(axis);
    const auto stride = is_on_line || grid.stride(axis).empty() ? "" : " * " + grid.stride(axis);
    const auto distance = distance_text(std::abs(by[axis]), progression, iteration);
    const char sign = by[axis] < 0 ? '-' : '+';
    if (rule == Rule::shift) {
      result.peer += fmt::format(" {} {}", sign,
                                 distance == "1" && !stride.empty() ? stride.substr(3) : distance + stride);
      result.conditions.push_back(by[axis] < 0 ? fmt::format("{} >= {}", here, distance)
                                               : fmt::format("{} + {} < {}", here, distance, extent));
      continue;
    }
    const auto there = rule == Rule::flip ? fmt::format("xor({}, {})", here, distance)
                                          : fmt::format("({} {} {}) % {}", here, sign, distance, extent);
    result.peer = is_on_line ? there : fmt::format("{} + ({} - {}){}", result.peer, there, here, stride);
    if (rule == Rule::flip) result.conditions.push_back(fmt::format("{} < {}", there, extent));
    if (rule == Rule::wrap)
      not_self_condition +=
          fmt::format("{}{} > {}", not_self_condition.empty() ? "" : " or ", extent, distance);
  }
  if (skips_self && !not_self_condition.empty())
    result.conditions.push_back(not_self_condition.find(" or ") == std::string::npos
                                    ? not_self_condition
                                    : "(" + not_self_condition + ")");
  return result;
}

std::vector<Peer> rules_for(const PeerQuery& peer_query, int peer) {
  std::vector<Peer> rules{{Rule::fixed, true, {peer}}};
  if (peer_query.grid != nullptr && peer_query.grid->axes > 1)
    add_offset_rules(*peer_query.grid, false, peer_query.member, peer, rules);
  add_offset_rules(Shape::line(peer_query.size), true, peer_query.member, peer, rules);
  const auto add_if_right = [&](const Peer& candidate) {
    if (candidate.gives(peer_query, peer)) rules.push_back(candidate);
  };
  for (const Rule rule : {Rule::last, Rule::opposite, Rule::mirror, Rule::transpose}) add_if_right({rule});
  for (int width = 2; width <= max_tree_degree; ++width) {
    add_if_right({Rule::parent, true, {width}});
    if (const int child = peer - width * peer_query.member; child >= 1 && child <= width)
      rules.push_back({Rule::child, true, {width, child}});
  }
  return rules;
}

}  // namespace forerun::scale
