// What can be said of the models and of an input without running anything.
#pragma once

#include <string>
#include <vector>

#include "config/document.hpp"
#include "config/parameter.hpp"

namespace forerun::analysis {

struct Inspection {
  std::string summary;  // "platform gpu-cluster: 64 nodes, ..."
  Node resolved;        // after `extends` and overrides, with the defaults that were used
  std::vector<std::string> warnings;
};

// Reads a platform or a workload, whichever `name` is, with every check that needs no partner.
Inspection inspect(const std::string& name, const std::vector<Override>& overrides);

// Every model, those of platforms first.
std::vector<const Schema*> all_schemas();

// For each collective, its name and then its algorithms.
std::vector<std::pair<std::string, std::vector<std::string>>> all_algorithms();

}  // namespace forerun::analysis
