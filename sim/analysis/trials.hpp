// Simulates changes before they are advised: the remedy for the bottleneck, and the models' other settings.
#pragma once

#include "engine/simulate.hpp"
#include "traces/recordings.hpp"

namespace forerun::analysis {

// Whether runs that take long to simulate are also repeated.
enum class Trials : std::uint8_t { if_quick, always, never };

// Replaces the result's advice with the change that was best in a trial, or with none if no change helped. A
// setting that costs nothing is preferred to other hardware. If the trials cannot run, the advice stays
// untried.
void try_advice(const Scenario& scenario, traces::Recordings& recordings, Trials trials, Result& result);

}  // namespace forerun::analysis
