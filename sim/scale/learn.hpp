// Learns a synthetic workload from traces of one program at several sizes. docs/scaling.md has the method.
#pragma once

#include "scale/model.hpp"
#include "scale/run.hpp"

namespace forerun::scale {

constexpr std::size_t max_runs = 64;

Model learn(const Runs& runs, SymbolTable& symbols, bool is_anonymous);

// Throws InputError if the name is not a valid identifier, or is reserved in learned models.
void require_free_name(const std::string& name);

// Throws InputError unless the runs seem to come from the same program.
void require_one_program(const Runs& runs, SymbolTable& symbols);

}  // namespace forerun::scale
