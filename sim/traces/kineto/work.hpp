// Turns a profile's activities into operations. A kernel gets its work where its operator shows it: matrix
// products and attention from their shapes, and element-wise kernels from the size of their inputs.
#pragma once

#include "traces/kineto/events.hpp"

namespace forerun::traces::kineto {

// Accepts any of PyTorch's names for a type. Returns 0 for a type that is not a tensor's.
Bytes size_of_type(const std::string& type);

struct Input {
  std::string type;
  std::vector<double> shape;
};

// Returns the work of the operator of that name.
Work estimate_work(const std::string& name, const std::vector<Input>& inputs, Flops reported_flops);

// Returns the activity as an operation, with `gap` added to its time.
Operation::Action to_action(const Activity& activity, Seconds gap);

}  // namespace forerun::traces::kineto
