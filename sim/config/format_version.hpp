// The version of the text formats that forerun reads back, which a file may state.
#pragma once

#include "config/parameter.hpp"

namespace forerun::inline config {

constexpr Parameter<int> format_key{"format", no_default, "The version of the file's format; 1 by default",
                                    Range{1, 1}};

// Refuses a version that this forerun does not know. `written` is the number as the file has it.
void require_known_format(std::string_view written, const Location& where);

}  // namespace forerun::inline config
