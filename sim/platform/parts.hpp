// The shipped GPUs. Naming one stands for writing its figures at that place: they replace those of the files
// that are extended, and give way to those beside the name or in any override.
#pragma once

#include <optional>

#include "config/node.hpp"

namespace forerun::inline platform {

// The figures, laid out as a node is, and their `sources`. Throws InputError for an unknown name.
Node load_part(const Node& name);

// The figures and sources of the parts that one file or override of a platform names.
Node figures_of_parts(const Node& layer);

// The part that a driver's name for a device, such as "NVIDIA A100-SXM4-40GB", stands for.
std::optional<std::string> part_of_device(std::string_view device);

}  // namespace forerun::inline platform
