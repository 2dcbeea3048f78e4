// Locations in the user's input, for error messages and deadlock reports.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace forerun::inline core {

struct Source {
  enum class Kind : std::uint8_t { file, events, option };

  std::string name;
  std::string text;  // empty when the input is too large to keep
  Kind kind = Kind::file;

  // A Source lives as long as the process, so that a Location is cheap to copy and never dangles.
  static const Source* keep(Source source);
};

struct Location {
  const Source* source = nullptr;
  std::uint32_t line = 0;  // counted from 1; 0 means the whole source
  std::uint16_t column = 0;
  std::uint16_t length = 0;

  // A column or length that does not fit in 16 bits is stored as 0.
  static Location at(const Source* source, std::size_t line, std::size_t column, std::size_t length = 0) {
    const auto narrow = [](std::size_t value) {
      return static_cast<std::uint16_t>(value <= UINT16_MAX ? value : 0);
    };
    return {source, static_cast<std::uint32_t>(line), narrow(column), narrow(length)};
  }
  static Location at_offset(const Source* source, std::size_t offset, std::size_t length = 0);
  static Location whole_file(std::string name);

  std::string_view line_text() const;
};

// Formats a location, as in "pod.yaml:17:22" or "traces.otf2, rank 3, event 41".
std::string to_string(const Location& location);

}  // namespace forerun::inline core
