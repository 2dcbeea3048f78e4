// What a child process does with one scenario of a study, and how its parent reads the answer.
#pragma once

#include <optional>
#include <string>

#include "core/process_pool.hpp"
#include "engine/simulate.hpp"
#include "study/spec/row.hpp"
#include "traces/recordings.hpp"

namespace forerun::study {

// Checks the scenario without running it. Throws InputError unless the fault is this one design's.
std::string check_trial(const Scenario& scenario, traces::Recordings& recordings);

// Why the scenario cannot run. If it can, the child's text is its fingerprint.
std::optional<Prediction> read_fault(const ChildResult& end, const ChildLimits& limits);

std::string run_trial(const Scenario& scenario, traces::Recordings& recordings,
                      const std::string& fingerprint);

// Throws InputError if the inputs no longer had that fingerprint.
Prediction read_run(const ChildResult& end, const ChildLimits& limits);

// Whether it would come out the same again. A crash may be the machine's fault, and a limit may be raised.
bool is_final(const ChildResult& end, const ChildLimits& limits);
bool still_holds(const Prediction& prediction, const ChildLimits& limits);

}  // namespace forerun::study
