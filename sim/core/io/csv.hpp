// Reads and writes CSV, with any separator.
#pragma once

#include <functional>
#include <iosfwd>
#include <string>
#include <vector>

#include "core/location.hpp"

namespace forerun::inline core {

struct CsvCell {
  std::string text;  // without quotes or surrounding whitespace
  Location where;
};

using CsvLine = std::vector<CsvCell>;

// Skips lines in which every cell is empty. A quoted cell cannot span lines.
void each_csv_line(const Source* source, char separator, const std::function<void(const CsvLine&)>& visit);

// This overload reads from a stream, for a text that is too long to keep in its Source.
void each_csv_line(std::istream& lines, const Source* source, char separator,
                   const std::function<void(const CsvLine&)>& visit);

// Quotes a text as one CSV cell. Text that starts like a formula gets a leading apostrophe, so that a
// spreadsheet does not evaluate it.
std::string csv_text(std::string text);

}  // namespace forerun::inline core
