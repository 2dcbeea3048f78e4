// A table for people, which a terminal and a page both show.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/units.hpp"

namespace forerun::report {

struct Cell {
  std::string text;
  std::optional<double> value;  // a number, which it sorts by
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

// "2.31×", "4.2%"
Cell times(double factor);
Cell percent(double fraction);

// In columns, with numbers to the right.
std::string to_text(const Table& table);

// With blanks for control characters, so that a name cannot break a line or command the terminal.
std::string printable(std::string text);

// In lines that fit a terminal, the first after `label` and the others below its start.
std::string wrapped(const std::string& label, const std::string& text);

}  // namespace forerun::report
