#include "traces/darshan/sizes.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace forerun::traces::darshan {
namespace {

struct HistogramBin {
  std::string_view name;
  double typical;
  double largest;
};

constexpr std::array<HistogramBin, 10> histogram{{{"0_100", 50, 100},
                                                  {"100_1K", 512, 0x1p10},
                                                  {"1K_10K", 4096, 10 * 0x1p10},
                                                  {"10K_100K", 32768, 100 * 0x1p10},
                                                  {"100K_1M", 0x1p19, 0x1p20},
                                                  {"1M_4M", 0x1p21, 0x1p22},
                                                  {"4M_10M", 0x1p23, 10 * 0x1p20},
                                                  {"10M_100M", 0x1p25, 100 * 0x1p20},
                                                  {"100M_1G", 0x1p29, 0x1p30},
                                                  {"1G_PLUS", 0x1p31, 1e18}}};

}  // namespace

// Darshan counts the common sizes of reads and writes together, so each bin takes the mean of those in its
// range.
CallSizes::CallSizes(const Counters& counters, Direction direction) {
  double smallest = 0;
  for (const auto& [name, typical, largest] : histogram) {
    double common_calls = 0;
    double common_bytes = 0;
    for (int place = 1; place <= 4; ++place) {
      const double size = counters[fmt::format("ACCESS{}_ACCESS", place)];
      const double count =
          size > smallest && size <= largest ? counters[fmt::format("ACCESS{}_COUNT", place)] : 0;
      common_calls += count;
      common_bytes += count * size;
    }
    if (const double calls = counters[fmt::format("SIZE_{}_{}", direction.verb(), name)]; calls > 0)
      bins_.push_back(
          {calls, common_calls > 0 ? common_bytes / common_calls : typical, common_calls >= calls});
    smallest = largest;
  }
  if (bins_.empty()) bins_.push_back({1, 1, false});

  double left = counters[direction.bytes()];
  double guessed = 0;
  for (const auto& [calls, size, is_exact] : bins_)
    (is_exact ? left : guessed) += calls * (is_exact ? -size : size);
  for (auto& bin : bins_) {
    if (!bin.is_exact && left > 0) bin.size *= left / guessed;
  }
}

double CallSizes::share_of_bytes(double share_of_calls) const {
  double left = 0;
  double all_bytes = 0;
  for (const auto& bin : bins_) {
    left += bin.calls * share_of_calls;
    all_bytes += bin.calls * bin.size;
  }
  double bytes = 0;
  for (const auto& bin : bins_)
    bytes += std::clamp(std::exchange(left, left - bin.calls), 0.0, bin.calls) * bin.size;
  return all_bytes > 0 ? bytes / all_bytes : share_of_calls;
}

CallSizes CallSizes::part(double from, double to) const {
  double all_calls = 0;
  for (const auto& bin : bins_) all_calls += bin.calls;
  CallSizes kept = *this;
  double before = 0;
  for (auto& bin : kept.bins_) {
    const double begin = std::exchange(before, before + bin.calls);
    bin.calls = std::max(0.0, std::min(before, to * all_calls) - std::max(begin, from * all_calls));
  }
  return kept;
}

}  // namespace forerun::traces::darshan
