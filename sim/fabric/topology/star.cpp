// One non-blocking switch, so flows share only the links of the adapters.
#include "fabric/topology/topology.hpp"

namespace forerun::inline fabric {
namespace {

const Schema star_schema{"star", "platform.network", "One non-blocking switch", {}};

class Star : public Topology {
 public:
  int cross(Port /*from*/, Port /*to*/, double /*share*/, Route& /*route*/) override { return 0; }
  std::optional<std::size_t> switch_of(Port /*port*/) const override { return 0; }
  bool has_one_switch_per_node() const override { return true; }
};

}  // namespace

const TopologyModel star_model{
    &star_schema,
    [](const TopologyPlan&) -> std::unique_ptr<Topology> { return std::make_unique<Star>(); },
    {Routing::adaptive, Routing::ecmp}};

}  // namespace forerun::inline fabric
