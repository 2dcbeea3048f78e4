#include "engine/simulate.hpp"

#include "engine/deadlock.hpp"
#include "engine/footprint.hpp"
#include "engine/summary.hpp"

namespace forerun {
namespace {

double mean_progress(const std::deque<Lane>& lanes) {
  constexpr std::size_t samples = 16;
  double sum = 0;
  for (std::size_t sample = 0; sample < samples; ++sample) {
    sum += lanes[sample * lanes.size() / samples].progress();
  }
  return sum / samples;
}

}  // namespace

Result simulate(const Scenario& scenario, const Listener& listener) {
  const Platform platform(scenario.platform, scenario.overrides);
  Machine machine(platform, scenario.exact ? Solver::exact : Solver::fast);
  Workload workload(scenario.workload, scenario.overrides, scenario.seed);
  Allocation allocation(machine, workload, scenario.seed);

  // These may explain a failure, so they cannot wait for the result.
  const auto early_warnings = input_warnings(workload, allocation);
  for (const auto& warning : early_warnings) listener.on_warning(warning);
  const auto footprint = require_fit(workload, allocation);

  std::deque<Lane> lanes;
  for (Rank rank = 0; rank < allocation.placement.ranks(); ++rank) {
    for (auto& stream : workload.program().open(rank)) {
      lanes.emplace_back(allocation, rank, std::move(stream));
    }
  }
  machine.fabric.run([&] { listener.on_progress(mean_progress(lanes), machine.fabric.now()); });
  require_no_deadlock(lanes, allocation);

  auto result = summarise(platform, workload, allocation, lanes);
  result.seed = scenario.seed;
  result.exact = scenario.exact;
  result.host_memory = footprint.host;
  result.gpu_memory = footprint.gpu;
  if (footprint.host > Bytes() && !machine.network->nodes()[allocation.placement.node_of(0)].memory) {
    result.notes.emplace_back("The platform has no memory size, so the footprint was not checked.");
  }
  for (auto late = early_warnings.size(); late < result.warnings.size(); ++late) {
    listener.on_warning(result.warnings[late]);
  }
  return result;
}

}  // namespace forerun
