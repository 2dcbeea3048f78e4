// A transformer that is small enough to work out by hand.
#pragma once

#include "support/gpus.hpp"

namespace forerun::test {

// A layer has 4 x 64 x 64 + 2 x 64 x 256 = 49,152 weights, and the embedding and the output layer have 16,384
// each. A step has 8 x 32 = 256 tokens. The framework overlaps nothing and costs nothing.
inline std::string tiny_transformer(int ranks, std::string_view keys = {}) {
  return fmt::format(R"(ranks: {}
transformer:
  model: {{ layers: 4, hidden: 64, ffn: 256, heads: 4, vocab: 256, tied: false }}
  framework: {{ name: plain }}
  sequence: 32
  batch: {{ global: 8 }}
  {}
)",
                     ranks, keys);
}

// The GPUs of gpus.hpp, with room for the 3 GB of the runtime.
inline std::string roomy_gpus(int nodes = 1) {
  auto platform = gpu_platform(nodes);
  return platform.replace(platform.find("1 GiB"), 1, "4");
}

inline std::string training_with(std::string_view assignments) {
  return with(assignments, "workload.transformer.");
}

}  // namespace forerun::test
