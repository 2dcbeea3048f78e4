// Applies one layer, which is an extending file or a list of overrides, to a platform. A change under `node`
// applies to every node type. A GPU part supplies its values, except those that the same layer states.
#pragma once

#include "config/document.hpp"

namespace forerun::inline platform {

// Prepares `inherited` for merging the keys of `layer` into it.
void prepare_for_layer(Node& inherited, const Node& layer);

// Returns the overrides under "platform." as one tree.
Node layer_of(const std::vector<Override>& overrides);

// Applies the overrides under "platform." as one layer.
void change_platform(Node& tree, const std::vector<Override>& overrides);

}  // namespace forerun::inline platform
