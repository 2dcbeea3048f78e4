// Files that the build embeds, so that an HTML report is a single self-contained file.
#pragma once

#include <string_view>

namespace forerun::report::assets {

std::string_view chart_library();
std::string_view page_script();
std::string_view page_style();

}  // namespace forerun::report::assets
