// The model, the batch and the layout of a training run, and the sizes that follow from them.
#pragma once

#include "core/arithmetic.hpp"
#include "core/precision.hpp"
#include "ops/transformer_facts.hpp"
#include "workload/transformer/architecture.hpp"
#include "workload/transformer/framework.hpp"

namespace forerun::workload::transformer {

enum class Recompute : std::uint8_t { none, selective, full };

// What a search may vary.
struct Layout : LayoutSizes {
  Recompute recompute = Recompute::none;
};

struct Setup : Layout {
  Architecture model;
  Framework framework;
  int gpus = 1;
  int domain_gpus = 8;  // that NVLink joins
  int sequence = 1;
  int global_batch = 1;
  Precision precision = Precision::fp16;  // of the products in the layers
  bool scales_loss = false;               // The 16-bit format is fp16, and not bf16.
  bool has_flash_attention = true;
  double routing_imbalance = 0;

  bool wants_sequence_parallel = false;
  std::vector<int> stage_layers;  // as the user gave them, or empty

  Layout& layout() { return *this; }
  const Layout& layout() const { return *this; }

  int stage_gpus() const { return gpus / pipeline; }
  int replicas() const { return stage_gpus() / tensor / context; }
  int replica_batch() const { return global_batch / replicas(); }
  int micro_batches() const { return divide_up(replica_batch(), micro_batch); }
  // Only the last micro-batch may be short.
  int sequences_in(int number) const { return std::min(micro_batch, replica_batch() - number * micro_batch); }
  int chunks() const { return pipeline * virtual_stages; }
  bool overlaps_data() const {
    return zero == 0 ? framework.data_overlap != Framework::DataOverlap::none
                     : framework.data_overlap == Framework::DataOverlap::all;
  }
  // Expert parallelism needs each token on one rank.
  bool is_sequence_parallel() const { return tensor > 1 && (wants_sequence_parallel || expert > 1); }
  // Experts are divided by tensor parallelism only if they are not spread over ranks.
  int expert_tensor() const { return expert > 1 ? 1 : tensor; }
  // The numbers of ranks that hold the same dense weights, and the same experts.
  int dense_copies() const { return stage_gpus() / tensor; }
  int expert_copies() const { return stage_gpus() / expert / expert_tensor(); }

  // One rank's tokens of a micro-batch, inside and outside the tensor-parallel regions.
  int tokens(int sequences) const { return sequences * (sequence / context); }
  int own_tokens(int sequences) const { return tokens(sequences) / (is_sequence_parallel() ? tensor : 1); }
  // The tokens that all experts of a rank get together, if routing is even.
  double routed_tokens(int sequences) const {
    return 1.0 * (expert > 1 ? own_tokens(sequences) : tokens(sequences)) * model.experts.active;
  }
  // Frameworks pad the vocabulary, so that each rank has a multiple of 128 rows.
  int padded_vocab() const { return divide_up(model.vocab, 128 * tensor) * 128 * tensor; }

  Bytes narrow_element() const { return Bytes(bytes_per_element(precision)); }
  Bytes gradient_element() const { return Bytes(framework.has_fp32_gradients && !scales_loss ? 4 : 2); }
  // The size of an element of the weights that a rank gathers.
  Bytes weight_element() const { return framework.keeps_bf16_weights ? Bytes(2) : narrow_element(); }
};

}  // namespace forerun::workload::transformer
