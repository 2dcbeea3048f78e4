// Text, one line at a time.
#pragma once

#include <istream>
#include <string>

#include "core/location.hpp"

namespace forerun::inline core {

std::string_view without_bom(std::string_view text);

// Refuses a text whose lines end in CR alone: it would read as one long line, or one comment.
void require_line_feeds(std::string_view text, const Location& where);

// As std::getline, but without a BOM, and it refuses a line over 64 MiB, so that a file without line ends
// cannot fill the memory. `number` counts the lines of `source`, from 1.
bool read_line(std::istream& stream, std::string& line, const Source* source, std::size_t number);

// Takes out what copying brings in: a terminal's colour codes, and a web page's no-break spaces.
void make_plain(std::string& line);

}  // namespace forerun::inline core
