// Finds the fastest layout of a transformer on the nodes that its job has.
#pragma once

#include "engine/simulation.hpp"

namespace forerun::analysis {

// Gives each job that asks for a search its fastest layout. The jobs must not have started.
void choose_layouts(engine::Simulation& simulation);

}  // namespace forerun::analysis
