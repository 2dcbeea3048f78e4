// The commands and code that give real files the settings of a workload.
#pragma once

#include <string>
#include <vector>

#include "ops/program.hpp"

namespace forerun::workload {

// `name` is the path of a file, or a placeholder for it.
std::vector<Recipe> recipes_for(const FileSet& files, const std::string& name);
std::vector<Recipe> recipes_for(const Dataset& dataset, const std::string& file);

}  // namespace forerun::workload
