// What a platform says of its calibration: how far it errs, and what was measured.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string>

#include "config/section.hpp"

namespace forerun::inline platform {

// The least and the greatest of some values.
template <class T>
struct Span {
  T low{std::numeric_limits<double>::infinity()};
  T high{-1};

  bool is_empty() const { return high < low; }
  void add(T value) {
    low = std::min(low, value);
    high = std::max(high, value);
  }
};

// The runs in which one kind of operation was measured. An empty span sets no bound.
struct MeasuredRange {
  Span<Bytes> bytes;
  Span<double> nodes;
  Span<double> ranks_per_node;
};

struct Calibrated {
  // By the name of a part of the time. Nine times in ten, the truth is within a factor of 1 + error of it.
  std::map<std::string, double, std::less<>> errors;
  double drift = 0;  // adds to that of communication, in quadrature, with each doubling of `nodes`
  std::optional<int> nodes;

  // By a model and a kind of operation, as in "nccl.allreduce". The kind "all" stands for any of its model.
  std::map<std::string, MeasuredRange> measured;
  std::optional<Bandwidth> link_bandwidth;
  std::string borrowed_from;

  // Null if that kind was not measured.
  const MeasuredRange* range_of(const std::string& operation) const;
  bool has_measured(const std::string& model) const;
};

// Empty if the platform has no such section.
std::optional<Calibrated> read_calibrated(const Section& platform);

// As the value of `calibration.measured`.
Node to_node(const std::map<std::string, MeasuredRange>& measured);

extern const Schema calibration_schema;

}  // namespace forerun::inline platform
