// Decides whether the window of a training run can stand for its whole epochs, and widens it if not.
#pragma once

#include "engine/job.hpp"

namespace forerun::engine {

// Before the run. Other jobs, and a file system whose speed depends on the place in a file, make steps differ
// in ways that a window would not see. Then every step is simulated.
void drop_unsound_windows(const Machine& machine, std::deque<Job>& jobs);

// After the run. Empty if the job's window held, or if it has none. Throws Conflict if the window of a trace
// failed, since that cannot be widened.
std::optional<EpochWindow> wider_window(const Machine& machine, const Job& job);

void add_window_note(Result& result, const Job& job);

}  // namespace forerun::engine
