// The bytes of a file that one MPI-IO call selects: strided blocks, one after another.
#pragma once

#include "ops/strided.hpp"

namespace forerun::inline ops {

class View {
 public:
  static constexpr std::int64_t separator = -1;

  // `shape` has the argument of `Strided` for each block, with a `separator` between two blocks. No block
  // begins before the end of the previous one.
  explicit View(std::span<const std::int64_t> shape);
  static bool is_valid(std::span<const std::int64_t> shape);

  std::int64_t begin() const { return blocks_.front().begin(); }
  std::int64_t end() const { return blocks_.back().end(); }
  std::int64_t bytes() const { return bytes_before_.back(); }
  bool is_contiguous() const { return bytes() == end() - begin(); }

  // These mean the same as in `Strided`.
  std::int64_t bytes_below(std::int64_t place) const;
  std::int64_t place_of(std::int64_t byte) const;

  // The number of selected bytes that follow each other in the file, from the selected byte with this number.
  std::int64_t contiguous_from(std::int64_t byte) const;

 private:
  std::size_t block_of(std::int64_t byte) const;

  std::vector<Strided> blocks_;             // A view without bytes has one empty block, and others have none.
  std::vector<std::int64_t> bytes_before_;  // for each block, and then for the end
};

}  // namespace forerun::inline ops
