// The bytes of a file that an MPI-IO view selects: one piece, repeated at nested strides.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace forerun::inline ops {

class Strided {
 public:
  // `shape` has the offset and the length of the first piece, and then a count and a stride for each level,
  // with the innermost level first. A stride is never shorter than what it repeats.
  explicit Strided(std::span<const std::int64_t> shape);

  static bool is_valid(std::span<const std::int64_t> shape);

  std::int64_t begin() const { return begin_; }
  std::int64_t end() const { return bytes_ == 0 ? begin_ : place_of(bytes_ - 1) + 1; }
  std::int64_t bytes() const { return bytes_; }
  std::int64_t piece() const { return piece_; }

  // `bytes_below` returns how many selected bytes lie before an offset in the file. `place_of` returns the
  // file offset of the selected byte with that number.
  std::int64_t bytes_below(std::int64_t place) const;
  std::int64_t place_of(std::int64_t byte) const;

 private:
  struct Level {
    std::int64_t count;
    std::int64_t stride;
    std::int64_t bytes;  // in one repetition
  };

  std::int64_t begin_;
  std::int64_t piece_;
  std::int64_t bytes_;
  std::vector<Level> levels_;  // with the outermost level first
};

}  // namespace forerun::inline ops
