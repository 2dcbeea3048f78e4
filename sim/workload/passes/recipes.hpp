// The commands and code that give real files the settings of a workload.
#pragma once

#include <string>
#include <vector>

#include "ops/program.hpp"

namespace forerun::workload {

// `name` is the path of a file, or a placeholder for it.
std::vector<Recipe> recipes_for(const FileSet& files, const std::string& name);

// With `keeps_filters`, the file already has the dataset's filter, perhaps among others that must stay.
std::vector<Recipe> recipes_for(const Dataset& dataset, const std::string& file, bool keeps_filters = false);

// Quotes a name for the shell, and replaces control characters, which could end a comment or a command.
std::string safely_quoted(std::string name);

// Quotes a path so that no tool takes it for an option.
std::string path_argument(const std::string& path);

}  // namespace forerun::workload
