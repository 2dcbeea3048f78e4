// The commands and code that make a real program use MPI-IO as a workload does.
#pragma once

#include "ops/program.hpp"

namespace forerun::workload {

using HintList = std::vector<std::pair<std::string, std::string>>;

// Returns the keys and values of the hints that are given and that the library obeys.
HintList hints_obeyed_by(const IoHints& hints, IoHints::Library library, bool is_cray = false);

// Returns the lines that give the hints of these files to a library. Cray MPICH's ROMIO has a variable of its
// own.
std::vector<std::string> hint_recipes(const FileSet& files, IoHints::Library library, bool is_cray);

// Returns the changes to the program's code for `collective`, `shared` and `alignment`.
std::vector<Recipe> access_recipes(const AccessChanges& changes);

}  // namespace forerun::workload
