// The metrics by which two workloads are compared, and their differences.
#pragma once

#include "analysis/operation_counts.hpp"

namespace forerun::analysis {

struct Metric {
  enum class Kind : std::uint8_t { count, bytes, seconds, flops, distance };

  std::string name;
  std::string title;
  Kind kind;
  double a = 0;
  double b = 0;
  double difference = 0;  // (b - a) / a, or a distance from 0 to 1
};

class Profile {
 public:
  explicit Profile(const OperationCounts& counts);

  // The packed text carries a profile from a child process to its parent.
  explicit Profile(const std::string& packed);
  std::string packed() const;

  // Returns only the metrics that are not 0 in both profiles.
  std::vector<Metric> differences_to(const Profile& other) const;

 private:
  using Weights = std::vector<std::pair<double, double>>;  // in ascending order of key

  Weights totals_;
  Weights sizes_;
  Weights pairs_;
  Weights collectives_;
};

Metric metric_of(std::string name, std::string title, Metric::Kind kind, double a, double b);

}  // namespace forerun::analysis
