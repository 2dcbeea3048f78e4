// Reads and writes measurement tables as CSV.
#pragma once

#include "result/measurement.hpp"

namespace forerun::fit {

constexpr double largest_size_in_table = 1e18;  // in bytes

Measurements read_table(const Source* source, std::vector<std::string>& warnings);

// Writes the columns that every table has, and each other column for which some row has a value.
std::string to_csv(const Measurements& rows);

}  // namespace forerun::fit
