// Where a platform's figures come from, so that an answer can say how far to trust them.
#pragma once

#include <string>
#include <vector>

#include "config/section.hpp"

namespace forerun::inline platform {

// Checks `sources`, a map from a path to "measured", "datasheet" or "estimate" and then a colon and the
// source.
void check_sources(const Document& platform);

// A sentence on some values that were not measured.
struct SourceRemark {
  std::string text;
  std::vector<std::string> paths;  // of those values
};

// Of the values under `parts`.
std::vector<SourceRemark> describe_sources(const Document& platform, const std::vector<std::string>& parts);

}  // namespace forerun::inline platform
