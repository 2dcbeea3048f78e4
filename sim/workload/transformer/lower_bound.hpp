// A time that a step cannot beat, with which a search skips layouts without simulating them.
#pragma once

#include "model/gpu/gpu_settings.hpp"
#include "workload/transformer/block.hpp"

namespace forerun::workload::transformer {

// Each stage waits for the first micro-batch to reach it, runs all its passes, and then waits for the last
// micro-batch to return. Its passes take at least as long as their kernels and the calls that those wait for,
// as their host code, and as the communication between replicas. Calls get the full rate of their links.
class StepBound {
 public:
  StepBound(const LayoutChoices::Hardware& hardware, const model::GpuSettings& settings);

  Seconds of(const Setup& setup);

 private:
  struct Times {
    Seconds gpu;
    Seconds host;
  };

  Times time_of(const Block& block, const Setup& setup);
  Seconds transfer(CollectiveKind kind, Group group, Bytes bytes, const Setup& setup) const;

  LayoutChoices::Hardware hardware_;
  model::KernelTimer timer_;
  model::GpuSoftware software_;
  Bandwidth link_;
};

}  // namespace forerun::workload::transformer
