#include "ops/view.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

namespace forerun::inline ops {

View::View(std::span<const std::int64_t> shape) : bytes_before_{0} {
  for (const auto numbers : std::views::split(shape, separator)) {
    Strided block(numbers);
    if (block.bytes() == 0) continue;
    bytes_before_.push_back(bytes() + block.bytes());
    blocks_.push_back(std::move(block));
  }
  if (blocks_.empty()) blocks_.emplace_back(std::vector<std::int64_t>{shape.front(), 0});
}

bool View::is_valid(std::span<const std::int64_t> shape) {
  std::int64_t end = 0;
  for (const auto numbers : std::views::split(shape, separator)) {
    if (!Strided::is_valid(numbers) || numbers.front() < std::exchange(end, Strided(numbers).end()))
      return false;
  }
  return !shape.empty();
}

std::size_t View::block_of(std::int64_t byte) const {
  return std::ranges::upper_bound(bytes_before_, byte) - bytes_before_.begin() - 1;
}

std::int64_t View::bytes_below(std::int64_t place) const {
  const auto begun = std::ranges::lower_bound(blocks_, place, {}, &Strided::begin) - blocks_.begin();
  return begun == 0 ? 0 : bytes_before_[begun - 1] + blocks_[begun - 1].bytes_below(place);
}

std::int64_t View::place_of(std::int64_t byte) const {
  const auto block = block_of(byte);
  return blocks_[block].place_of(byte - bytes_before_[block]);
}

std::int64_t View::contiguous_from(std::int64_t byte) const {
  auto next = byte;
  while (next < bytes() && place_of(next) - place_of(byte) == next - byte) {
    const auto block = block_of(next);
    next += blocks_[block].piece() - (next - bytes_before_[block]) % blocks_[block].piece();
  }
  return next - byte;
}

}  // namespace forerun::inline ops
