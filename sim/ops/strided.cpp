#include "ops/strided.hpp"

#include <algorithm>

namespace forerun::inline ops {

Strided::Strided(std::span<const std::int64_t> shape) : begin_(shape[0]), piece_(shape[1]), bytes_(piece_) {
  for (std::size_t i = 2; i < shape.size(); i += 2) {
    const auto count = shape[i];
    const auto stride = shape[i + 1];
    if (levels_.empty() && stride == piece_) {
      piece_ *= count;
    } else if (count > 1 && bytes_ > 0) {
      levels_.insert(levels_.begin(), {count, stride, bytes_});
    }
    bytes_ *= count;
  }
}

bool Strided::is_valid(std::span<const std::int64_t> shape) {
  if (shape.size() < 2 || shape.size() % 2 != 0 || std::ranges::min(shape) < 0) return false;
  auto reach = static_cast<double>(shape[1]);
  for (std::size_t i = 2; i < shape.size(); i += 2) {
    if (shape[i] < 2) continue;
    if (static_cast<double>(shape[i + 1]) < reach) return false;
    reach += static_cast<double>(shape[i] - 1) * static_cast<double>(shape[i + 1]);
  }
  return static_cast<double>(shape[0]) + reach <= 1e18;
}

std::int64_t Strided::bytes_below(std::int64_t place) const {
  auto rest = place - begin_;
  if (rest <= 0 || bytes_ == 0) return 0;
  std::int64_t below = 0;
  for (const auto& [count, stride, bytes] : levels_) {
    const auto repeats = std::min(rest / stride, count - 1);
    below += repeats * bytes;
    rest -= repeats * stride;
  }
  return below + std::min(rest, piece_);
}

std::int64_t Strided::place_of(std::int64_t byte) const {
  auto place = begin_;
  for (const auto& level : levels_) {
    place += byte / level.bytes * level.stride;
    byte %= level.bytes;
  }
  return place + byte;
}

}  // namespace forerun::inline ops
