// Reads the workload `transformer`: the training of a language model, as kernels, streams and NCCL calls.
#pragma once

#include <memory>

#include "config/section.hpp"
#include "ops/program.hpp"

namespace forerun::workload {

constexpr Parameter<Node> transformer_key{"transformer", no_default,
                                          "Training of a transformer, which takes the place of steps"};

// Replaces the names of the model and of the framework with their keys, and fills in the framework's
// defaults. A workload without a transformer is returned as it is.
Node with_model_and_framework(Node workload);

// The section must hold a tree from `with_model_and_framework`.
std::unique_ptr<Program> read_transformer(const Section& workload, int ranks, std::uint64_t seed,
                                          const Nodes* nodes);

extern const Schema transformer_key_schema;
std::vector<const Schema*> transformer_schemas();

}  // namespace forerun::workload
