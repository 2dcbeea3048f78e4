// Messages between ranks that are drawn at random, for a program whose pattern is irregular.
#pragma once

#include "workload/synthetic/step.hpp"

namespace forerun::workload::synthetic {

StepKind exchange_step();

}  // namespace forerun::workload::synthetic
