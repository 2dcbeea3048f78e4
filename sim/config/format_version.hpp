// The key `format`, with which a text file may state the version of its format.
#pragma once

#include "config/parameter.hpp"

namespace forerun::inline config {

constexpr Parameter<int> format_key{"format", no_default, "Version of the file format; 1 by default",
                                    Range{1, 1}};

// Rejects a version that this forerun cannot read. `written` is the number as it appears in the file.
void require_known_format(std::string_view written, const Location& where);

}  // namespace forerun::inline config
