// The shape of a decoder-only transformer.
#pragma once

#include <compare>

#include "config/section.hpp"

namespace forerun::workload::transformer {

// Layers of one type have the same operations.
struct LayerType {
  bool has_experts = false;
  bool has_window = false;

  auto operator<=>(const LayerType&) const = default;
};

// A weight matrix, and how tensor parallelism divides it.
struct Matrix {
  enum class Split : std::uint8_t { none, columns, rows };

  int inputs = 0;
  int outputs = 0;
  Split split = Split::none;

  double size() const { return 1.0 * inputs * outputs; }
};

struct Architecture {
  struct Experts {
    int count = 0;
    int active = 0;
    int ffn = 0;
    int shared_ffn = 0;
    int dense_layers = 0;
  };

  // Multi-head latent attention, as in DeepSeek-V2.
  struct Latent {
    int query_rank = 0;
    int kv_rank = 0;
    int rotary_dim = 0;
    int value_dim = 0;
  };

  int layers = 0;
  int hidden = 0;
  int ffn = 0;
  int heads = 0;
  int kv_heads = 0;
  int head_dim = 0;  // of the queries and keys
  int vocab = 0;
  bool is_gated = false;
  bool is_tied = false;
  bool has_rotary = false;
  bool has_dropout = false;
  int window = 0;
  int full_attention_every = 0;
  Experts experts;
  Latent latent;

  LayerType type_of(int layer) const;
  int value_dim() const { return latent.kv_rank > 0 ? latent.value_dim : head_dim; }

  // The matrices that yield the queries, keys and values. Each of `tensor` ranks holds a whole key head.
  std::vector<Matrix> attention_inputs(int tensor = 1) const;
  Matrix attention_output() const { return {heads * value_dim(), hidden, Matrix::Split::rows}; }
  Matrix mlp_input(int width) const { return {hidden, is_gated ? 2 * width : width, Matrix::Split::columns}; }
  Matrix mlp_output(int width) const { return {width, hidden, Matrix::Split::rows}; }
  double mlp_size(int width) const { return mlp_input(width).size() + mlp_output(width).size(); }
  // The width of the MLP that every token of the layer passes, or 0.
  int dense_ffn(LayerType type) const { return type.has_experts ? experts.shared_ffn : ffn; }
  // The matrices of a layer, apart from its routed experts.
  std::vector<Matrix> dense_matrices(LayerType type, int tensor = 1) const;

  // The mean number of keys that a query sees.
  double keys_seen(LayerType type, int sequence) const;

  // Both leave out biases and the weights of norms.
  double parameters() const;
  // The forward and backward passes, without masked scores and without recomputation.
  Flops flops_per_token(int sequence) const;
};

// For example, "8.03 billion parameters in 32 layers, with gated MLPs".
std::string describe(const Architecture& model);

constexpr std::string_view shipped_models = "workloads/models";

// `usual_dropout` says whether the framework trains a model without a gated MLP with dropout.
Architecture read_architecture(const Section& model, bool usual_dropout);

extern const Schema architecture_schema;

}  // namespace forerun::workload::transformer
