// Learns a synthetic workload from traces of one program at several sizes. docs/scaling.md has the method.
#pragma once

#include "scale/model.hpp"

namespace forerun::scale {

constexpr std::size_t max_runs = 64;

// Finds exact rules for the peers and the order of all calls. Otherwise returns nothing, and sets `obstacle`
// to the call site that has no rule.
std::optional<Model> learn_rules(const Runs& runs, SymbolTable& symbols, bool is_anonymous,
                                 std::string& obstacle);

// Models each call site apart, and keeps its totals. This works for any program.
Model learn_sites(const Runs& runs, SymbolTable& symbols, bool is_anonymous);

// Throws InputError if the name is not a valid identifier, or is reserved in learned models.
void require_free_name(const std::string& name);

// Throws InputError unless the runs seem to come from the same program.
void require_one_program(const Runs& runs, SymbolTable& symbols);

}  // namespace forerun::scale
