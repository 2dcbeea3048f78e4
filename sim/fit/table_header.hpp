// Finds the columns of a measurement table, and their units, in its header.
#pragma once

#include <map>

#include "core/io/csv.hpp"

namespace forerun::fit {

struct Column {
  std::size_t index = 0;
  double factor = 1;  // from the header's unit to the base unit
};

// By the plain name of each known column, such as "time_s".
using Columns = std::map<std::string, Column>;

// Whether the line names at least two of the known columns.
bool is_header(const CsvLine& line);

// Refuses a header that lacks a required column. Headings that seem misspelt are added to `warnings`.
Columns columns_of(const CsvLine& header, std::vector<std::string>& warnings);

}  // namespace forerun::fit
