// The kernels and the calls of the forward and the backward pass through one unit of the model.
#pragma once

#include <map>

#include "workload/transformer/block.hpp"
#include "workload/transformer/pipeline.hpp"

namespace forerun::workload::transformer {

class Passes {
 public:
  explicit Passes(const Setup& setup) : setup_(setup) {}

  // The block lives as long as this object. A backward pass includes what it computes again.
  const Block& of(const Unit& unit, bool is_forward, int sequences);

 private:
  const Setup& setup_;
  std::map<std::tuple<Unit, bool, int>, Block> blocks_;
};

}  // namespace forerun::workload::transformer
