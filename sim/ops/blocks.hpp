// Builds the shape of a `View` from parts, in the way that MPI builds datatypes.
#pragma once

#include <cstdint>
#include <exception>
#include <vector>

namespace forerun::inline ops {

class Blocks {
 public:
  using Block = std::vector<std::int64_t>;  // the argument of `Strided`

  // Every function throws this if there would be more than `max_count` blocks, or a number beyond 10^18.
  struct TooLarge : std::exception {};
  static constexpr std::size_t max_count = 1 << 20;

  // Returns `from + count * step`.
  static std::int64_t advanced(std::int64_t from, std::int64_t count, std::int64_t step);

  // A contiguous block that continues a contiguous block is joined to it.
  void add(Block block, std::int64_t shift = 0);

  // Adds `count` copies of the other blocks, `stride` apart, with the first copy moved by `shift`.
  void add(const Blocks& other, std::int64_t shift, std::int64_t count = 1, std::int64_t stride = 0);

  // Adds the other blocks' selected bytes with the numbers from `first` up to `end`.
  void add_part(const Blocks& other, std::int64_t shift, std::int64_t first, std::int64_t end);

  std::int64_t bytes() const { return bytes_before_.back(); }
  std::int64_t pieces() const;

  // The result is a valid shape only if the blocks were added in the order of their offsets.
  std::vector<std::int64_t> shape() const;

 private:
  void add_part(const Block& block, std::int64_t shift, std::int64_t first, std::int64_t end);

  std::vector<Block> blocks_;
  std::vector<std::int64_t> bytes_before_{0};  // for each block, and then for the end
};

}  // namespace forerun::inline ops
