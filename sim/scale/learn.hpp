// Learns a synthetic workload from traces of one program at several sizes. docs/scaling.md has the method.
#pragma once

#include "scale/model.hpp"
#include "scale/run.hpp"

namespace forerun::scale {

constexpr std::size_t most_runs = 64;

Model learn(const Runs& runs, Vocabulary& vocabulary, bool is_anonymous);

// Throws if models use this name themselves, or if it is none.
void require_free_name(const std::string& name);

// Throws unless the runs seem to be of one program.
void require_one_program(const Runs& runs, Vocabulary& vocabulary);

}  // namespace forerun::scale
