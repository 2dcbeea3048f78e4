// Counts the parts of a trace that could not be converted exactly, so that each gets a warning.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/location.hpp"

namespace forerun::traces {

class TraceWarnings {
 public:
  // `what` is a name such as "MPI_Put". `handling` says what is wrong and what was done, and must be a
  // literal.
  void add(std::string_view what, std::string_view handling, const Location& where);
  void forget(std::string_view what, std::string_view handling);

  // Returns one sentence for each name, with its count and its first location.
  std::vector<std::string> warnings() const;

 private:
  struct Entry {
    std::string what;
    std::string_view handling;
    Location first;
    std::int64_t count = 0;
  };

  std::vector<Entry> entries_;
};

}  // namespace forerun::traces
