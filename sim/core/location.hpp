// Places in the user's input, for errors and for the report of a deadlock.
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

  // Sources last as long as the process, so that a location is cheap to copy and never dangles.
  static const Source* keep(Source source);
};

struct Location {
  const Source* source = nullptr;
  std::uint32_t line = 0;  // from 1; 0 stands for the whole source
  std::uint16_t column = 0;
  std::uint16_t length = 0;

  // A column or length too large to hold is left out.
  static Location at(const Source* source, std::size_t line, std::size_t column, std::size_t length = 0);
  static Location at_offset(const Source* source, std::size_t offset, std::size_t length = 0);
  static Location whole_file(std::string name);

  std::string_view line_text() const;
};

// "pod.yaml:17:22", or "traces.otf2, rank 3, event 41".
std::string to_string(const Location& location);

}  // namespace forerun::inline core
