#include "engine/simulate.hpp"

#include "engine/simulation.hpp"

namespace forerun {

Result simulate(const Scenario& scenario, const Listener& listener) {
  traces::Recordings recordings;
  return engine::Simulation(scenario, recordings, listener).run();
}

}  // namespace forerun
