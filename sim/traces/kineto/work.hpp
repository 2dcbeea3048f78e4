// What a profile's activities are as operations, with the work of kernels where their operators show it:
// matrix products and attention by their shapes, and element-wise kernels by the size of their inputs.
#pragma once

#include "traces/kineto/events.hpp"

namespace forerun::traces::kineto {

// By any of PyTorch's names for it; 0 for what is no tensor.
Bytes size_of_type(const std::string& type);

struct Input {
  std::string type;
  std::vector<double> shape;
};

// Of the operator of that name.
Work work_of(const std::string& name, const std::vector<Input>& inputs, Flops stated);

// With `gap` added to its time.
Operation::Action action_of(const Activity& activity, Seconds gap);

}  // namespace forerun::traces::kineto
