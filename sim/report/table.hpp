// A table that can be shown in a terminal or in an HTML report.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/units.hpp"

namespace forerun::report {

struct Cell {
  std::string text;
  std::optional<double> value;  // the number that the cell is sorted by
  std::optional<double> heat;   // from 0 for the worst to 1 for the best
};

struct Table {
  struct Line {
    std::vector<Cell> cells;
    bool stands_out = false;
  };

  std::vector<std::string> head;
  std::vector<Line> lines;

  std::vector<bool> numeric_columns() const;
};

template <int Time, int Data, int Work, int Energy>
Cell cell_of(Quantity<Time, Data, Work, Energy> quantity) {
  return {to_string(quantity), quantity.value()};
}

// These functions format a factor, as in "2.31×", and a fraction, as in "4.2%".
Cell times(double factor);
Cell percent(double fraction);

// Lays the table out in columns, with numbers aligned to the right.
std::string to_text(const Table& table);

// Replaces control characters with spaces, so that a name cannot break a line or send commands to the
// terminal.
std::string printable(std::string text);

// Wraps `text` to the width of a terminal. The first line follows `label`, and the other lines are indented
// to match.
std::string wrapped(const std::string& label, const std::string& text);

}  // namespace forerun::report
