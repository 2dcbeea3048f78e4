// Decides whether the time of a loop's file calls depends on their offsets. A loop that advances through a
// striped file later reaches other targets, which may be slower or busier than those in the sample.
#pragma once

#include "model/model.hpp"
#include "model/storage/server/layouts.hpp"

namespace forerun::model {

// Whether the sample has used the targets in the same way as the rest of the loop will.
bool has_representative_targets(const LoopSample& sample, const StorageSettings& settings,
                                const Layouts& layouts);

// The time that these calls would take if the slowest target served them alone.
Seconds time_on_slowest_target(double calls, Bytes bytes, const TargetSettings& targets);

}  // namespace forerun::model
