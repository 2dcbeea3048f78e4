// Defines the step that exchanges messages between random ranks, for programs with an irregular pattern.
#pragma once

#include "workload/synthetic/step.hpp"

namespace forerun::workload::synthetic {

StepKind exchange_step();

}  // namespace forerun::workload::synthetic
