#include "ops/blocks.hpp"

#include <algorithm>
#include <cmath>

#include "core/arithmetic.hpp"
#include "ops/view.hpp"

namespace forerun::inline ops {
namespace {

std::int64_t bytes_of(const Blocks::Block& block) {
  auto bytes = block[1];
  for (std::size_t i = 2; i < block.size(); i += 2) bytes = Blocks::advanced(0, bytes, block[i]);
  return bytes;
}

// Drops the levels that repeat nothing, and joins the pieces that touch.
void simplify(Blocks::Block& block) {
  std::size_t size = 2;
  for (std::size_t i = 2; i < block.size(); i += 2) {
    if (size == 2 && block[i + 1] == block[1]) {
      block[1] *= block[i];
    } else if (block[i] > 1) {
      block[size++] = block[i];
      block[size++] = block[i + 1];
    }
  }
  block.resize(size);
}

}  // namespace

std::int64_t Blocks::advanced(std::int64_t from, std::int64_t count, std::int64_t step) {
  if (std::abs(static_cast<double>(from)) + std::abs(static_cast<double>(count) * static_cast<double>(step)) >
      1e18)
    throw TooLarge();
  return from + count * step;
}

void Blocks::add(Block block, std::int64_t shift) {
  const auto added = bytes_of(block);
  if (added <= 0) return;
  simplify(block);
  block[0] = advanced(block[0], 1, shift);
  const auto total = advanced(bytes(), 1, added);
  if (block.size() == 2 && !blocks_.empty() && blocks_.back().size() == 2 &&
      blocks_.back()[0] + blocks_.back()[1] == block[0]) {
    blocks_.back()[1] += added;
    bytes_before_.back() = total;
    return;
  }
  if (blocks_.size() == max_count) throw TooLarge();
  blocks_.push_back(std::move(block));
  bytes_before_.push_back(total);
}

void Blocks::add(const Blocks& other, std::int64_t shift, std::int64_t count, std::int64_t stride) {
  if (count <= 0 || other.blocks_.empty()) return;
  advanced(shift, count, stride);
  if (other.blocks_.size() == 1) {
    auto block = other.blocks_.front();
    block.insert(block.end(), {count, stride});
    return add(std::move(block), shift);
  }
  for (std::int64_t copy = 0; copy < count; ++copy) {
    for (const auto& block : other.blocks_) add(block, shift + copy * stride);
  }
}

void Blocks::add_part(const Blocks& other, std::int64_t shift, std::int64_t first, std::int64_t end) {
  const auto& before = other.bytes_before_;
  for (auto i = std::ranges::upper_bound(before, first) - before.begin() - 1;
       i < std::ssize(other.blocks_) && before[i] < end; ++i)
    add_part(other.blocks_[i], shift, std::max(first, before[i]) - before[i],
             std::min(end, before[i + 1]) - before[i]);
}

// The part consists of the end of one repetition of the outermost level, some whole repetitions, and the
// start of another.
void Blocks::add_part(const Block& block, std::int64_t shift, std::int64_t first, std::int64_t end) {
  if (first >= end) return;
  if (block.size() == 2) return add({block[0] + first, end - first}, shift);
  Block inner(block.begin(), block.end() - 2);
  const auto size = bytes_of(inner);
  const auto stride = block.back();
  const auto first_whole = divide_up(first, size);
  const auto end_whole = end / size;
  add_part(inner, advanced(shift, first / size, stride), first % size,
           std::min(end, first_whole * size) - first / size * size);
  if (end_whole < first_whole) return;
  Block whole = inner;
  whole.insert(whole.end(), {end_whole - first_whole, stride});
  add(std::move(whole), advanced(shift, first_whole, stride));
  add_part(inner, advanced(shift, end_whole, stride), 0, end % size);
}

std::int64_t Blocks::pieces() const {
  std::int64_t count = 0;
  for (const auto& block : blocks_) count += bytes_of(block) / block[1];
  return count;
}

std::vector<std::int64_t> Blocks::shape() const {
  if (blocks_.empty()) return {0, 0};
  std::vector<std::int64_t> numbers;
  for (const auto& block : blocks_) {
    if (std::ranges::min(block) < 0) return {};
    if (!numbers.empty()) numbers.push_back(View::separator);
    numbers.insert(numbers.end(), block.begin(), block.end());
  }
  return numbers;
}

}  // namespace forerun::inline ops
