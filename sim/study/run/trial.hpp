// Checks or runs one scenario of a study in a child process, and reads the child's answer in the parent.
#pragma once

#include <optional>
#include <string>

#include "core/process_pool.hpp"
#include "engine/simulate.hpp"
#include "study/spec/row.hpp"
#include "traces/recordings.hpp"

namespace forerun::study {

// Checks the scenario without running it. Throws InputError for an error that is not specific to this design.
std::string check_trial(const Scenario& scenario, traces::Recordings& recordings);

// Returns the reason why the scenario cannot run. If it can run, the child's text is its fingerprint.
std::optional<Prediction> read_fault(const ChildResult& end, const ChildLimits& limits);

std::string run_trial(const Scenario& scenario, traces::Recordings& recordings,
                      const std::string& fingerprint);

// Throws InputError if the inputs have changed since their fingerprint was taken.
Prediction read_run(const ChildResult& end, const ChildLimits& limits);

// Whether another attempt would give the same result. A crash may be caused by the computer, and a limit may
// be raised.
bool is_final(const ChildResult& end, const ChildLimits& limits);
bool still_holds(const Prediction& prediction, const ChildLimits& limits);

}  // namespace forerun::study
