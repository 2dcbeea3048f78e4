// The uneven routing of tokens to experts.
#pragma once

#include <span>

#include "workload/transformer/setup.hpp"

namespace forerun::workload::transformer {

// Each expert's load is log-normal, and differs between layers and micro-batches.
class ExpertLoads {
 public:
  ExpertLoads(const Setup& setup, std::uint64_t seed);

  bool is_even() const { return patterns_.empty(); }
  // The tokens that each rank of an expert-parallel group gets, relative to their mean.
  std::span<const double> of(std::uint64_t key) const;

 private:
  std::vector<std::vector<double>> patterns_;
};

}  // namespace forerun::workload::transformer
