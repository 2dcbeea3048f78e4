// The sizes of a record's calls. They follow the histogram, with the exact sizes of the most common calls,
// and add up to the record's bytes.
#pragma once

#include "traces/darshan/log.hpp"

namespace forerun::traces::darshan {

class CallSizes {
 public:
  CallSizes(const Counters& counters, Direction direction);

  // The fraction of the bytes that this fraction of the calls moves, with the smallest calls first.
  double share_of_bytes(double share_of_calls) const;

  // Leaves only the calls between two fractions of all calls.
  CallSizes part(double from, double to) const;

 private:
  struct Bin {
    double calls;
    double size;
    bool is_exact;
  };

  std::vector<Bin> bins_;
};

}  // namespace forerun::traces::darshan
