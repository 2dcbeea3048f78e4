// Describes the models and checks an input file, without running a simulation.
#pragma once

#include <string>
#include <vector>

#include "config/document.hpp"
#include "config/parameter.hpp"

namespace forerun::analysis {

struct Inspection {
  std::string summary;  // such as "platform gpu-cluster: 64 nodes, ..."
  Node resolved;        // after `extends` and overrides, with the defaults that were used
  std::vector<std::string> warnings;
};

// Reads `name`, which is a platform or a workload, and runs every check that does not need the other of the
// two.
Inspection inspect(const std::string& name, const std::vector<Override>& overrides);

// Returns the schemas of all models, with those of platforms first.
std::vector<const Schema*> all_schemas();

// Returns the name of each collective, with the names of its algorithms.
std::vector<std::pair<std::string, std::vector<std::string>>> all_algorithms();

}  // namespace forerun::analysis
