// Tracks the sources of a platform's values, so that a result can say how far to trust them.
#pragma once

#include <string>
#include <vector>

#include "config/section.hpp"

namespace forerun::inline platform {

// Checks `sources`, a map from a path to "measured", "datasheet" or "estimate" and then a colon and the
// source.
void check_sources(const Document& platform);

// A note on some values that were not measured.
struct SourceNote {
  std::string text;
  std::vector<std::string> paths;  // the paths of those values
};

// Returns notes on the values under the paths in `parts`.
std::vector<SourceNote> describe_sources(const Document& platform, const std::vector<std::string>& parts);

}  // namespace forerun::inline platform
