// Cells of separated values.
#pragma once

#include <functional>
#include <iosfwd>
#include <string>
#include <vector>

#include "core/location.hpp"

namespace forerun::inline core {

struct CsvCell {
  std::string text;  // without quotes, or blanks around it
  Location where;
};

using CsvLine = std::vector<CsvCell>;

// Passes over lines in which every cell is empty. A quoted cell ends with its line.
void each_csv_line(const Source* source, char separator, const std::function<void(const CsvLine&)>& visit);

// For a text that is too long to keep in its source.
void each_csv_line(std::istream& lines, const Source* source, char separator,
                   const std::function<void(const CsvLine&)>& visit);

// A spreadsheet would run text that starts like a formula, unless an apostrophe leads it.
std::string csv_text(std::string text);

}  // namespace forerun::inline core
