#include "model/mpiio/domains.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"

namespace forerun::model {

Domains Domains::by_stripe(Window whole, int aggregators, std::int64_t stripe) {
  Domains domains;
  const auto first = whole.begin / stripe;
  domains.ranges_.assign(aggregators, whole);
  for (std::int64_t aggregator = 0; aggregator < aggregators; ++aggregator)
    domains.starts_.push_back((first + wrap<std::int64_t>(aggregator - first, aggregators)) * stripe);
  domains.buffer_ = stripe;
  domains.step_ = stripe * aggregators;
  domains.rounds_ = divide_up(whole.end - first * stripe, domains.step_);
  domains.is_by_stripe_ = true;
  return domains;
}

Domains Domains::by_range(std::vector<Window> ranges, std::int64_t buffer) {
  Domains domains;
  for (const auto& range : ranges) {
    domains.starts_.push_back(range.begin);
    domains.rounds_ = std::max(domains.rounds_, divide_up(range.size(), buffer));
  }
  domains.ranges_ = std::move(ranges);
  domains.buffer_ = domains.step_ = buffer;
  return domains;
}

Window Domains::window(int aggregator, std::int64_t round) const {
  const auto [low, high] = ranges_[aggregator];
  const auto begin = starts_[aggregator] + round * step_;
  return {std::clamp(begin, low, high), std::clamp(begin + buffer_, low, high)};
}

std::vector<Window> divide_evenly(Window whole, int parts, std::int64_t unit) {
  std::vector<Window> ranges;
  const auto size = divide_up<std::int64_t>(whole.size(), parts);
  for (int part = 1; part <= parts; ++part) {
    const auto begin = ranges.empty() ? whole.begin : ranges.back().end;
    auto end = whole.begin + part * size;
    if (unit > 0) end = (end + unit / 2) / unit * unit;
    ranges.push_back({begin, part == parts ? whole.end : std::clamp(end, begin, whole.end)});
  }
  return ranges;
}

}  // namespace forerun::model
