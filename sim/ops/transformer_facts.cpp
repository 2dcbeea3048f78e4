#include "ops/transformer_facts.hpp"

#include <fmt/core.h>

namespace forerun::inline ops {

std::string MemoryUse::by_kind() const {
  return fmt::format(
      "{} of weights, {} of gradients, {} of optimiser state, {} of activations and {} of buffers",
      to_string(weights), to_string(gradients), to_string(optimiser), to_string(activations),
      to_string(buffers));
}

}  // namespace forerun::inline ops
