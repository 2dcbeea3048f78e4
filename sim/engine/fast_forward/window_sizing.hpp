// Decides whether the window of a training run can represent its whole epochs, and widens the window if not.
#pragma once

#include <deque>

#include "engine/job.hpp"

namespace forerun::engine {

// Called before the run. Other jobs, and some states of a model, make steps differ in ways that a window
// would not see. In those cases every step is simulated.
void drop_unsafe_windows(const model::Machine& machine, std::deque<Job>& jobs);

// Called after the run. Returns nothing if the job's window passed its checks, or if the job has no window.
// Throws Conflict if the window of a trace failed, because that window cannot be widened.
std::optional<EpochWindow> wider_window(const model::Machine& machine, const Job& job);

// Returns a note for each kind of fast-forwarding that the job used.
std::vector<Note> fast_forward_notes(const model::Machine& machine, const Job& job);

}  // namespace forerun::engine
