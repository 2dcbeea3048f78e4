// The version of this build.
#pragma once

#include <string_view>

namespace forerun::inline core {

// Returns the release with a digest of the simulator's sources, as in "0.1.0+3fa9c01b77de". Stored results
// are valid only for the build version that wrote them.
std::string_view build_version();

}  // namespace forerun::inline core
