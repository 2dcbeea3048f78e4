// How a file that extends a platform, or a list of overrides, changes it. A change under `node` reaches every
// node type, and a GPU part brings its values, which give way to those that the same layer states.
#pragma once

#include "config/document.hpp"

namespace forerun::inline platform {

// Readies `inherited` for the keys of `layer` to be merged into it.
void prepare_for_layer(Node& inherited, const Node& layer);

// The overrides under "platform." as one tree.
Node layer_of(const std::vector<Override>& overrides);

// Applies the overrides under "platform." as one layer.
void change_platform(Node& tree, const std::vector<Override>& overrides);

}  // namespace forerun::inline platform
