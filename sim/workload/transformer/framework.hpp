// What a training framework overlaps and fuses, and what its host code costs.
#pragma once

#include "config/section.hpp"

namespace forerun::workload::transformer {

struct Framework {
  enum class TensorOverlap : std::uint8_t { none, backward, all };
  enum class DataOverlap : std::uint8_t { none, unsharded, all };
  enum class Stages : std::uint8_t { by_layers, by_cost };

  std::string name;
  TensorOverlap tensor_overlap{};
  DataOverlap data_overlap{};
  bool always_allreduces = false;
  double bucket = 0;  // in parameters
  double bucket_per_replica = 0;

  bool fuses_elementwise = false;
  bool fuses_accumulation = false;
  bool usual_dropout = false;
  Bytes logit_traffic;
  Bytes logit_memory;
  bool has_fp32_gradients = false;
  bool keeps_bf16_weights = false;

  bool sends_once_per_node = false;

  Stages stages{};
  bool scatters_activations = false;
  bool allows_short_micro_batch = false;

  Seconds host_per_micro_batch;
  Seconds host_per_expert_layer;
  Seconds host_per_step;
  bool is_fitted = false;
};

constexpr std::string_view shipped_frameworks = "workloads/frameworks";

// `name` is a path or a shipped name.
Node load_framework(std::string_view name, const Location& named_at = {});
Framework read_framework(const Section& framework);

extern const Schema framework_schema;

}  // namespace forerun::workload::transformer
