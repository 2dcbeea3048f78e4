// Reads text one line at a time.
#pragma once

#include <istream>
#include <string>

#include "core/location.hpp"

namespace forerun::inline core {

inline std::string_view without_bom(std::string_view text) {
  constexpr std::string_view bom = "\xEF\xBB\xBF";
  return text.substr(text.starts_with(bom) ? bom.size() : 0);
}

// Refuses a line over 64 MiB, so that a file without line ends cannot exhaust the memory. `number` is the
// line's number in `source`, from 1.
void require_line_length(std::size_t length, const Source* source, std::size_t number);

// Throws InputError if a line of `text` ends in CR alone, because the next line would be read as a part of
// that line. `text` starts on the first line of `source`.
void require_line_feeds(std::string_view text, const Source* source);

// Checks only the first line, because later lines of a log may use CR to redraw a progress bar.
void require_first_line_feed(std::string_view text, const Source* source);

// Works like std::getline, but removes a BOM and checks the line's length.
bool read_line(std::istream& stream, std::string& line, const Source* source, std::size_t number);

// Removes terminal colour codes and replaces no-break spaces, which both come with copied text.
void strip_formatting(std::string& line);

}  // namespace forerun::inline core
