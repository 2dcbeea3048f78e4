// An example of a new operation: a rank compresses a buffer on its node's accelerator.
#pragma once

#include "core/units.hpp"
#include "ops/field.hpp"

namespace forerun::inline ops::op {

struct Compress {
  Bytes bytes;

  static constexpr OperationType type{
      .record = 200, .record_name = "compress", .step_help = "Compress a buffer on the node's accelerator"};
  static void fields(auto& self, auto& visit) {
    visit({.name = "bytes", .help = "Size of the buffer before compression"}, self.bytes);
  }
};

}  // namespace forerun::inline ops::op
