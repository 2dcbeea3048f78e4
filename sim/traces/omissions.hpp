// Counts what a reader could not take from a trace as it stood, so that nothing is lost in silence.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/location.hpp"

namespace forerun::traces {

class Omissions {
 public:
  // `what` is a name such as "MPI_Put". `handling` says what is wrong and what was done, and must be a
  // literal.
  void add(std::string_view what, std::string_view handling, const Location& where);
  void forget(std::string_view what, std::string_view handling);

  // One sentence for each name, with its count and its first place.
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
