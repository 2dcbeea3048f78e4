#include "config/format_version.hpp"

#include <fmt/core.h>

#include "core/error.hpp"
#include "core/text.hpp"

namespace forerun::inline config {

void require_known_format(std::string_view written, const Location& where) {
  if (parse_number(written) == 1) return;
  throw InputError(where, fmt::format("the file is of format {}, and this forerun reads format 1", written),
                   parse_number(written) > 1 ? "it needs a newer forerun" : "");
}

}  // namespace forerun::inline config
