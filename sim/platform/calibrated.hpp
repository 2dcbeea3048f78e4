// A platform's `calibration` section: the errors of its predictions, and the ranges that were measured.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string>

#include "config/section.hpp"

namespace forerun::inline platform {

// The minimum and the maximum of some values.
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

// The range of the runs in which one kind of operation was measured. An empty span sets no bound.
struct MeasuredRange {
  Span<Bytes> bytes;
  Span<double> nodes;
  Span<double> ranks_per_node;
};

struct CalibrationInfo {
  // The relative error of each category of time, such as "communication". With 90% probability, the true time
  // is within a factor of 1 + error of the prediction.
  std::map<std::string, double, std::less<>> errors;
  double drift = 0;  // Each doubling of `nodes` adds this to the communication error, in quadrature.
  std::optional<int> nodes;

  // The keys name a model and a kind of operation, as in "nccl.allreduce". The kind "all" covers every
  // operation of its model.
  std::map<std::string, MeasuredRange> measured;
  std::optional<Bandwidth> link_bandwidth;
  std::string borrowed_from;

  // Returns null if that kind of operation was not measured.
  const MeasuredRange* range_of(const std::string& operation) const;
  bool has_measured(const std::string& model) const;
};

// Returns nothing if the platform has no `calibration` section.
std::optional<CalibrationInfo> read_calibrated(const Section& platform);

// Returns the value for the key `calibration.measured`.
Node to_node(const std::map<std::string, MeasuredRange>& measured);

extern const Schema calibration_schema;

}  // namespace forerun::inline platform
