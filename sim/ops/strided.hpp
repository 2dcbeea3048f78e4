// The bytes of a file that a view selects: a piece, repeated at strides within strides.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace forerun::inline ops {

class Strided {
 public:
  // The offset and the length of the first piece, and then a count and a stride for each level, the innermost
  // first. No stride is shorter than what it repeats.
  explicit Strided(std::span<const std::int64_t> shape);

  static bool is_valid(std::span<const std::int64_t> shape);

  std::int64_t begin() const { return begin_; }
  std::int64_t end() const { return bytes_ == 0 ? begin_ : place_of(bytes_ - 1) + 1; }
  std::int64_t bytes() const { return bytes_; }
  std::int64_t piece() const { return piece_; }

  // How many of its bytes lie before a place in the file, and where the one with that number lies.
  std::int64_t bytes_below(std::int64_t place) const;
  std::int64_t place_of(std::int64_t byte) const;

 private:
  struct Level {
    std::int64_t count;
    std::int64_t stride;
    std::int64_t bytes;  // in one repeat
  };

  std::int64_t begin_;
  std::int64_t piece_;
  std::int64_t bytes_;
  std::vector<Level> levels_;  // the outermost first
};

}  // namespace forerun::inline ops
