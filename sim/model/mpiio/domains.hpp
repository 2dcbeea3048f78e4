// The file domains of two-phase I/O: the part of a file that each aggregator moves in each round.
#pragma once

#include <algorithm>
#include <cstdint>

#include "core/arithmetic.hpp"

namespace forerun::model {

struct Window {
  std::int64_t begin = 0;
  std::int64_t end = 0;
};

struct Domains {
  Window whole;
  int aggregators;
  std::int64_t buffer;
  bool is_by_stripe;  // If true, stripes are assigned round-robin. Otherwise each aggregator has one range.

  std::int64_t rounds() const {
    if (!is_by_stripe) return divide_up(range(), buffer);
    return (whole.end - 1) / buffer / aggregators - whole.begin / buffer / aggregators + 1;
  }

  // The window may be empty.
  Window window(int aggregator, std::int64_t round) const {
    const auto start = whole.begin + aggregator * range();
    const auto begin =
        is_by_stripe ? ((whole.begin / buffer / aggregators + round) * aggregators + aggregator) * buffer
                     : start + round * buffer;
    const auto end = is_by_stripe ? begin + buffer : std::min(begin + buffer, start + range());
    return {std::clamp(begin, whole.begin, whole.end), std::clamp(end, whole.begin, whole.end)};
  }

 private:
  std::int64_t range() const { return divide_up<std::int64_t>(whole.end - whole.begin, aggregators); }
};

}  // namespace forerun::model
