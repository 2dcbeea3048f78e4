// The file domains of two-phase I/O: the part of a file that each aggregator moves in each round.
#pragma once

#include <cstdint>
#include <vector>

namespace forerun::model {

struct Window {
  std::int64_t begin = 0;
  std::int64_t end = 0;

  std::int64_t size() const { return end - begin; }
};

class Domains {
 public:
  // ROMIO's Lustre driver assigns the stripes to the aggregators round-robin.
  static Domains by_stripe(Window whole, int aggregators, std::int64_t stripe);
  // Its other drivers give each aggregator one range, which it moves a buffer at a time.
  static Domains by_range(std::vector<Window> ranges, std::int64_t buffer);

  int aggregators() const { return static_cast<int>(ranges_.size()); }
  std::int64_t rounds() const { return rounds_; }
  std::int64_t buffer() const { return buffer_; }
  // The distance between an aggregator's windows.
  std::int64_t step() const { return step_; }
  bool is_by_stripe() const { return is_by_stripe_; }

  // The window may be empty.
  Window window(int aggregator, std::int64_t round) const;

 private:
  std::vector<Window> ranges_;
  std::vector<std::int64_t> starts_;  // of the first windows, before they are cut to the ranges
  std::int64_t buffer_ = 0;
  std::int64_t step_ = 0;
  std::int64_t rounds_ = 0;
  bool is_by_stripe_ = false;
};

// Divides a window evenly. If `unit` is not 0, each boundary moves to the nearest multiple of it.
std::vector<Window> divide_evenly(Window whole, int parts, std::int64_t unit);

}  // namespace forerun::model
