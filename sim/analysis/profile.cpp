#include "analysis/profile.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <sstream>

namespace forerun::analysis {
namespace {

using Kind = Metric::Kind;
using Weights = std::vector<std::pair<double, double>>;

template <class Key>
Traffic sum_of(const std::map<Key, Traffic>& parts) {
  Traffic sum;
  for (const auto& [key, part] : parts) sum = {sum.count + part.count, sum.bytes + part.bytes};
  return sum;
}

struct Total {
  const char* name;
  const char* title;
  Kind kind;
  double (*of)(const OperationCounts&);
};

double number(std::int64_t count) {
  return static_cast<double>(count);
}

// NCCL receives are left out, because a receive does not have to state its size.
Bytes nccl_bytes(const OperationCounts& counts) {
  const auto received = counts.nccl.find("receive");
  return sum_of(counts.nccl).bytes - (received == counts.nccl.end() ? Bytes() : received->second.bytes);
}

const std::vector<Total> totals{
    {"messages", "Messages", Kind::count,
     [](const OperationCounts& counts) { return number(counts.messages.count); }},
    {"bytes_sent", "Bytes sent", Kind::bytes,
     [](const OperationCounts& counts) { return counts.messages.bytes.value(); }},
    {"collectives", "Collective calls", Kind::count,
     [](const OperationCounts& counts) { return number(sum_of(counts.collectives).count); }},
    {"collective_bytes", "Bytes in collectives", Kind::bytes,
     [](const OperationCounts& counts) { return sum_of(counts.collectives).bytes.value(); }},
    {"compute_s", "Compute time", Kind::seconds,
     [](const OperationCounts& counts) { return counts.compute_time.value(); }},
    {"busiest_compute_s", "Compute time, busiest rank", Kind::seconds,
     [](const OperationCounts& counts) { return counts.busiest_time.value(); }},
    {"flops", "Arithmetic", Kind::flops, [](const OperationCounts& counts) { return counts.flops.value(); }},
    {"busiest_flops", "Arithmetic, busiest rank", Kind::flops,
     [](const OperationCounts& counts) { return counts.busiest_flops.value(); }},
    {"kernels", "Kernels", Kind::count, [](const OperationCounts& counts) { return number(counts.kernels); }},
    {"kernel_s", "Kernel time", Kind::seconds,
     [](const OperationCounts& counts) { return counts.kernel_time.value(); }},
    {"kernel_flops", "Kernel arithmetic", Kind::flops,
     [](const OperationCounts& counts) { return counts.kernel_flops.value(); }},
    {"gpu_copies", "GPU copies", Kind::count,
     [](const OperationCounts& counts) { return number(counts.gpu_copies.count); }},
    {"gpu_copy_bytes", "Bytes in GPU copies", Kind::bytes,
     [](const OperationCounts& counts) { return counts.gpu_copies.bytes.value(); }},
    {"gpu_allocated_bytes", "GPU memory allocated", Kind::bytes,
     [](const OperationCounts& counts) { return counts.gpu_allocations.bytes.value(); }},
    {"nccl_calls", "NCCL calls", Kind::count,
     [](const OperationCounts& counts) { return number(sum_of(counts.nccl).count); }},
    {"nccl_bytes", "Bytes in NCCL calls", Kind::bytes,
     [](const OperationCounts& counts) { return nccl_bytes(counts).value(); }},
    {"data_reads", "File reads", Kind::count,
     [](const OperationCounts& counts) { return number(counts.io.reads.count); }},
    {"data_bytes_read", "Bytes read", Kind::bytes,
     [](const OperationCounts& counts) { return counts.io.reads.bytes.value(); }},
    {"data_writes", "File writes", Kind::count,
     [](const OperationCounts& counts) { return number(counts.io.writes.count); }},
    {"data_bytes_written", "Bytes written", Kind::bytes,
     [](const OperationCounts& counts) { return counts.io.writes.bytes.value(); }},
    {"metadata_calls", "Metadata calls", Kind::count,
     [](const OperationCounts& counts) { return number(counts.io.metadata_calls); }},
};

double total_of(const Weights& weights) {
  return std::accumulate(weights.begin(), weights.end(), 0.0,
                         [](double sum, const auto& one) { return sum + one.second; });
}

// The total variation distance: the fraction of the weight that would have to move from one key to another.
double total_variation_distance(const Weights& first_weights, const Weights& second_weights) {
  const double first_total = total_of(first_weights);
  const double second_total = total_of(second_weights);
  if (first_total == 0 || second_total == 0) return first_total == second_total ? 0 : 1;
  double common = 0;
  for (const auto& [key, weight] : first_weights) {
    const auto other = std::ranges::lower_bound(second_weights, key, {}, &Weights::value_type::first);
    if (other != second_weights.end() && other->first == key)
      common += std::min(weight / first_total, other->second / second_total);
  }
  return common > 1 - 1e-9 ? 0 : 1 - common;
}

// The mean relative difference between sizes at the same quantile. Unlike a histogram, it does not depend on
// the edges of bins.
double quantile_gap(const Weights& first_weights, const Weights& second_weights) {
  if (first_weights.empty() || second_weights.empty()) return 1;
  const double first_total = total_of(first_weights);
  const double second_total = total_of(second_weights);
  double gap = 0;
  double done = 0;
  double first_passed = 0;
  double second_passed = 0;
  for (auto one = first_weights.begin(), other = second_weights.begin();
       one != first_weights.end() && other != second_weights.end();) {
    const double first_end = (first_passed + one->second) / first_total;
    const double second_end = (second_passed + other->second) / second_total;
    const double end = std::min(first_end, second_end);
    gap += (end - done) * std::abs(one->first - other->first) / std::max({one->first, other->first, 1.0});
    done = end;
    if (first_end == end) first_passed += one++->second;
    if (second_end == end) second_passed += other++->second;
  }
  return gap;
}

}  // namespace

Metric metric_of(std::string name, std::string title, Kind kind, double a, double b) {
  const double difference = a == b ? 0 : a == 0 ? 1 : (b - a) / a;
  return {std::move(name), std::move(title), kind, a, b, std::abs(difference) < 1e-9 ? 0 : difference};
}

Profile::Profile(const OperationCounts& counts) : sizes_(counts.sizes.begin(), counts.sizes.end()) {
  for (const auto& total : totals) totals_.emplace_back(totals_.size(), total.of(counts));
  const bool has_bytes = counts.messages.bytes > Bytes();
  for (const auto& [pair, traffic] : counts.by_pair)
    pairs_.emplace_back(number(pair.first) * max_ranks + pair.second,
                        has_bytes ? traffic.bytes.value() : number(traffic.count));
  for (const auto& [kind, traffic] : counts.collectives)
    collectives_.emplace_back(static_cast<int>(kind), traffic.count);
}

Profile::Profile(const std::string& packed) {
  std::istringstream in(packed);
  for (Weights* weights : {&totals_, &sizes_, &pairs_, &collectives_}) {
    std::size_t count = 0;
    in >> count;
    weights->resize(count);
    for (auto& [key, weight] : *weights) in >> key >> weight;
  }
}

std::string Profile::packed() const {
  std::string text;
  for (const Weights* weights : {&totals_, &sizes_, &pairs_, &collectives_}) {
    text += fmt::format("{} ", weights->size());
    for (const auto& [key, weight] : *weights) text += fmt::format("{} {} ", key, weight);
  }
  return text;
}

std::vector<Metric> Profile::differences_to(const Profile& other) const {
  std::vector<Metric> metrics;
  for (std::size_t i = 0; i < totals.size(); ++i) {
    const auto [a, b] = std::pair(totals_[i].second, other.totals_[i].second);
    if (a != 0 || b != 0) metrics.push_back(metric_of(totals[i].name, totals[i].title, totals[i].kind, a, b));
  }
  const auto add_distance = [&](const char* name, const char* title, Weights Profile::*weights,
                                auto distance) {
    if (!(this->*weights).empty() || !(other.*weights).empty())
      metrics.push_back({.name = name,
                         .title = title,
                         .kind = Kind::distance,
                         .difference = distance(this->*weights, other.*weights)});
  };
  add_distance("message_sizes", "Distribution of message sizes", &Profile::sizes_, quantile_gap);
  add_distance("matrix", "Communication matrix", &Profile::pairs_, total_variation_distance);
  add_distance("collective_kinds", "Kinds of collectives", &Profile::collectives_, total_variation_distance);
  return metrics;
}

}  // namespace forerun::analysis
