// The parts of the model that a pipeline stage holds, and the order in which it runs them.
#pragma once

#include "workload/transformer/setup.hpp"

namespace forerun::workload::transformer {

// The smallest part of the model that is sharded, gathered or recomputed on its own.
struct Unit {
  enum class Kind : std::uint8_t { embedding, layer, output };

  Kind kind = Kind::layer;
  LayerType layer;

  auto operator<=>(const Unit&) const = default;
};

using Chunk = std::vector<Unit>;

// Returns the chunks of each stage.
std::vector<std::vector<Chunk>> stages_of(const Setup& setup);

// The numbers of parameters that one rank computes with.
struct Parameters {
  double dense = 0;
  double experts = 0;
  double vocabulary = 0;  // the part of `dense` that is an embedding or an output layer

  Parameters& operator+=(const Parameters& more) {
    return *this = {dense + more.dense, experts + more.experts, vocabulary + more.vocabulary};
  }
  double total() const { return dense + experts; }
  // The rank's share, if the replicas divide the parameters.
  double shard(const Setup& setup) const {
    return dense / setup.dense_copies() + experts / setup.expert_copies();
  }
};

Parameters parameters_of(const Unit& unit, const Setup& setup);
Parameters parameters_of(const std::vector<Chunk>& stage, const Setup& setup);

// One chunk's forward or backward pass over one micro-batch.
struct Task {
  bool is_forward = true;
  int chunk = 0;  // within the stage
  int micro_batch = 0;
};

// The 1F1B schedule of Megatron-LM (Narayanan et al., 2021), which is interleaved if there are virtual
// stages.
std::vector<Task> schedule_of(const Setup& setup, int stage);

}  // namespace forerun::workload::transformer
