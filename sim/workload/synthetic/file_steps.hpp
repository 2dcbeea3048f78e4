// The layouts that a workload gives its files.
#pragma once

#include "workload/synthetic/step.hpp"

namespace forerun::synthetic {

// Applies the workload's `files` to those that its steps have named.
void read_file_layouts(const Section& files, Context& context);

extern const Schema file_layout_schema;

}  // namespace forerun::synthetic
