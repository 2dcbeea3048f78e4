// Routers on a grid that wraps around. Static routing goes one dimension at a time, the shorter way round.
// Spread routing splits a flow over the rotations of that order, and over both ways where they are equally
// long. Storage servers are attached to evenly spaced routers.
#include <fmt/core.h>

#include <cmath>
#include <numeric>

#include "core/arithmetic.hpp"
#include "fabric/topology/topology.hpp"
#include "result/remedy.hpp"

namespace forerun::inline fabric {
namespace {

constexpr Parameter<int> dimensions{
    "dimensions", no_default,
    "List of the number of routers along each dimension; by default the smallest near-cube that fits",
    Range{1, Nodes::max_size}};
constexpr Parameter<int> torus_nodes_per_router{"nodes_per_router", "1",
                                                "Number of nodes attached to one router", Range{1, 1024}};
constexpr Parameter<int> parallel_links{
    "parallel_links", no_default,
    "Number of links between two neighbouring routers; by default as many as a node has adapters",
    Range{1, 64}};

const Schema torus_schema{"torus",
                          "platform.network",
                          "A torus: a grid of routers that wraps around",
                          {dimensions, torus_nodes_per_router, parallel_links}};

std::vector<int> read_extents(const Section& network, int routers) {
  if (!network.has(dimensions)) {
    std::vector<int> extents(3, 1);
    for (std::size_t axis = 0; extents[0] * extents[1] * extents[2] < routers; ++axis) ++extents[axis % 3];
    return extents;
  }
  auto extents = network.get_list(dimensions);
  const double product = std::accumulate(extents.begin(), extents.end(), 1.0, std::multiplies());
  if (extents.empty() || product < routers || product > 2.0 * Nodes::max_size) {
    network.fail(dimensions, fmt::format("has {} routers, and the nodes need {}",
                                         extents.empty() ? 0 : product, routers));
  }
  return extents;
}

class Torus : public Topology {
 public:
  explicit Torus(const TopologyPlan& plan)
      : nodes_(plan.nodes.size()),
        servers_(plan.servers),
        per_router_(plan.network.get(torus_nodes_per_router)),
        extents_(read_extents(plan.network, divide_up(nodes_, per_router_))),
        width_(plan.network.get_if_given(parallel_links).value_or(plan.nodes.max_nics())),
        bandwidth_(plan.link.bandwidth * width_),
        spreads_(plan.spreads),
        links_(plan.links.add_family("links between routers",
                                     {"platform.network.parallel_links", subsystem::network,
                                      "the busiest link between routers moves " + to_string(bandwidth_),
                                      set_option("platform.network.parallel_links", 2 * width_)})),
        strides_(extents_.size()) {
    std::exclusive_scan(extents_.rbegin(), extents_.rend(), strides_.rbegin(), 1, std::multiplies());
  }

  int cross(Port from, Port to, double share, Route& route) override {
    const int source = router_of(from);
    const int target = router_of(to);
    axes_.clear();
    for (std::size_t axis = 0; axis < extents_.size(); ++axis) {
      if (coordinate(source, axis) != coordinate(target, axis)) axes_.push_back(axis);
    }
    const auto orders = spreads_ ? axes_.size() : 1;
    int crossed = 0;
    for (std::size_t first = 0; first < orders; ++first) {
      crossed = 0;
      int pos = source;
      for (std::size_t turn = 0; turn < axes_.size(); ++turn) {
        const auto axis = axes_[(first + turn) % axes_.size()];
        crossed += add_leg(pos, axis, coordinate(target, axis), share / static_cast<double>(orders), route);
        pos += (coordinate(target, axis) - coordinate(pos, axis)) * strides_[axis];
      }
    }
    return crossed;
  }

 private:
  int router_of(Port port) const {
    const auto node = port.host < nodes_ ? port.host : std::int64_t{port.host - nodes_} * nodes_ / servers_;
    return static_cast<int>(node / per_router_);
  }

  int coordinate(int router, std::size_t axis) const { return router / strides_[axis] % extents_[axis]; }

  int add_leg(int from, std::size_t axis, int goal, double share, Route& route) {
    const int start = coordinate(from, axis);
    const int forward = wrap(goal - start, extents_[axis]);
    const int backward = extents_[axis] - forward;
    const bool splits = spreads_ && forward == backward;
    const auto walk = [&](int step, int count) {
      for (int moved = 0; moved < count; ++moved) {
        const std::size_t router =
            from + (wrap(start + step * moved, extents_[axis]) - start) * strides_[axis];
        route.add(links_.at(2 * (router * extents_.size() + axis) + (step > 0 ? 0 : 1), bandwidth_),
                  splits ? share / 2 : share);
      }
    };
    if (forward <= backward) walk(1, forward);
    if (backward < forward || splits) walk(-1, backward);
    return std::min(forward, backward);
  }

  int nodes_;
  int servers_;
  int per_router_;
  std::vector<int> extents_;
  int width_;
  Bandwidth bandwidth_;
  bool spreads_;
  Links::Family& links_;
  std::vector<int> strides_;
  std::vector<std::size_t> axes_;  // the axes along which the two ends differ
};

}  // namespace

const TopologyModel torus_model{&torus_schema, [](const TopologyPlan& plan) -> std::unique_ptr<Topology> {
                                  return std::make_unique<Torus>(plan);
                                }};

}  // namespace forerun::inline fabric
