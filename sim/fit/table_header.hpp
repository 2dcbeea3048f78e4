// Finds the columns of a measurement table, and their units, in its header.
#pragma once

#include <map>

#include "core/io/csv.hpp"

namespace forerun::fit {

struct Column {
  std::size_t index = 0;
  double factor = 1;  // converts the header's unit to the base unit
};

// The keys are the plain names of the known columns, such as "time_s".
using Columns = std::map<std::string, Column>;

// Returns whether the line names at least two of the known columns.
bool is_header(const CsvLine& line);

// Rejects a header that lacks a required column. Headings that seem misspelt are added to `warnings`.
Columns columns_of(const CsvLine& header, std::vector<std::string>& warnings);

}  // namespace forerun::fit
