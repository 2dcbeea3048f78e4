// What compute and kernels have in common.
#pragma once

#include "workload/synthetic/step.hpp"

namespace forerun::workload::synthetic {

constexpr Parameter<std::string> work_name{"name", no_default, "For the reader; of compute, its phase"};
constexpr Parameter<Seconds> duration{"time", "0", "A duration that no machine changes, but see recorded_on"};
constexpr Parameter<Flops> flops{"flops", "0", "Arithmetic"};
constexpr Parameter<Bytes> traffic{"bytes", "0", "Traffic to memory"};
constexpr Parameter<double> jitter{"jitter", "0", "Relative standard deviation of a log-normal factor",
                                   Range{0, 10}};

class Work {
 public:
  explicit Work(const Section& step);

  // Into an op::Compute or an op::Kernel.
  template <class Action>
  Action draw(Action work, RankState& state) const {
    const double factor = state.random.factor(deviation_());
    work.time = time_() * factor;
    work.flops = arithmetic_() * factor;
    work.memory = memory_() * factor;
    return work;
  }

 private:
  Formula<Seconds> time_;
  Formula<Flops> arithmetic_;
  Formula<Bytes> memory_;
  Formula<double> deviation_;
};

}  // namespace forerun::workload::synthetic
