// Models DLIO's checkpoints: how much each rank saves, and when.
#pragma once

#include "traces/dlio/settings.hpp"

namespace forerun::traces::dlio {

// Returns the smallest number of ranks that holds the whole model, in all the copies that the file asks for.
double default_ranks(const Settings& settings);

// Defines the parameter `checkpoint_bytes`, which the steps below write and read.
void define_checkpoint_size(const Settings& settings, WorkloadYaml& yaml);

// Returns the steps of a run that does not train, as items of a YAML list.
std::string checkpoint_only_steps(const Settings& settings, WorkloadYaml& yaml);

// Returns the step that follows each epoch of training. It uses the parameter `epoch_steps`.
std::string checkpoints_after_epoch(const Settings& settings, WorkloadYaml& yaml);

}  // namespace forerun::traces::dlio
