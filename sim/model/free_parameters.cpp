#include "model/free_parameters.hpp"

#include <fmt/format.h>

#include "core/text.hpp"

namespace forerun::model {

std::string FreeParameter::text(bool is_rounded) const {
  if (is_flag) return value > 0 ? "true" : "false";
  if (!is_rounded || dimension == Dimension::none)
    return std::string(trimmed(fmt::format("{:.{}g} {}", value, is_rounded ? 4 : 17, base_unit(dimension))));
  if (dimension == Dimension::data) return fmt::format("{:.0f} B", value);
  if (dimension == Dimension::frequency) return to_string(Frequency(std::stod(fmt::format("{:.3g}", value))));
  if (dimension != Dimension::time && dimension != Dimension::bandwidth) return text(false);
  return dimension == Dimension::time ? to_string(Seconds(value)) : to_string(Bandwidth(value));
}

}  // namespace forerun::model
