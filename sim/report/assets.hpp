// Files that the build embeds, so that a page needs nothing beside it.
#pragma once

#include <string_view>

namespace forerun::report::assets {

std::string_view chart_library();
std::string_view page_script();
std::string_view page_style();

}  // namespace forerun::report::assets
