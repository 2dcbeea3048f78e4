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
     [](const OperationCounts& all) { return number(all.messages.count); }},
    {"bytes_sent", "Bytes sent", Kind::bytes,
     [](const OperationCounts& all) { return all.messages.bytes.value(); }},
    {"collectives", "Collective calls", Kind::count,
     [](const OperationCounts& all) { return number(sum_of(all.collectives).count); }},
    {"collective_bytes", "Bytes in collectives", Kind::bytes,
     [](const OperationCounts& all) { return sum_of(all.collectives).bytes.value(); }},
    {"compute_s", "Compute time", Kind::seconds,
     [](const OperationCounts& all) { return all.compute_time.value(); }},
    {"busiest_compute_s", "Compute time, busiest rank", Kind::seconds,
     [](const OperationCounts& all) { return all.busiest_time.value(); }},
    {"flops", "Arithmetic", Kind::flops, [](const OperationCounts& all) { return all.flops.value(); }},
    {"busiest_flops", "Arithmetic, busiest rank", Kind::flops,
     [](const OperationCounts& all) { return all.busiest_flops.value(); }},
    {"kernels", "Kernels", Kind::count, [](const OperationCounts& all) { return number(all.kernels); }},
    {"kernel_s", "Kernel time", Kind::seconds,
     [](const OperationCounts& all) { return all.kernel_time.value(); }},
    {"kernel_flops", "Kernel arithmetic", Kind::flops,
     [](const OperationCounts& all) { return all.kernel_flops.value(); }},
    {"gpu_copies", "GPU copies", Kind::count,
     [](const OperationCounts& all) { return number(all.gpu_copies.count); }},
    {"gpu_copy_bytes", "Bytes in GPU copies", Kind::bytes,
     [](const OperationCounts& all) { return all.gpu_copies.bytes.value(); }},
    {"gpu_allocated_bytes", "GPU memory allocated", Kind::bytes,
     [](const OperationCounts& all) { return all.gpu_allocations.bytes.value(); }},
    {"nccl_calls", "NCCL calls", Kind::count,
     [](const OperationCounts& all) { return number(sum_of(all.nccl).count); }},
    {"nccl_bytes", "Bytes in NCCL calls", Kind::bytes,
     [](const OperationCounts& all) { return nccl_bytes(all).value(); }},
    {"data_reads", "File reads", Kind::count,
     [](const OperationCounts& all) { return number(all.io.reads.count); }},
    {"data_bytes_read", "Bytes read", Kind::bytes,
     [](const OperationCounts& all) { return all.io.reads.bytes.value(); }},
    {"data_writes", "File writes", Kind::count,
     [](const OperationCounts& all) { return number(all.io.writes.count); }},
    {"data_bytes_written", "Bytes written", Kind::bytes,
     [](const OperationCounts& all) { return all.io.writes.bytes.value(); }},
    {"metadata_calls", "Metadata calls", Kind::count,
     [](const OperationCounts& all) { return number(all.io.metadata_calls); }},
};

double total_of(const Weights& weights) {
  return std::accumulate(weights.begin(), weights.end(), 0.0,
                         [](double sum, const auto& one) { return sum + one.second; });
}

// The total variation distance: the fraction of the weight that would have to move from one key to another.
double misplaced_part(const Weights& some, const Weights& others) {
  const double here = total_of(some);
  const double there = total_of(others);
  if (here == 0 || there == 0) return here == there ? 0 : 1;
  double common = 0;
  for (const auto& [key, weight] : some) {
    const auto other = std::ranges::lower_bound(others, key, {}, &Weights::value_type::first);
    if (other != others.end() && other->first == key)
      common += std::min(weight / here, other->second / there);
  }
  return common > 1 - 1e-9 ? 0 : 1 - common;
}

// The mean relative difference between sizes at the same quantile. Unlike a histogram, it does not depend on
// the edges of bins.
double quantile_gap(const Weights& some, const Weights& others) {
  if (some.empty() || others.empty()) return 1;
  const double here = total_of(some);
  const double there = total_of(others);
  double gap = 0;
  double done = 0;
  double passed_here = 0;
  double passed_there = 0;
  for (auto one = some.begin(), other = others.begin(); one != some.end() && other != others.end();) {
    const double end_here = (passed_here + one->second) / here;
    const double end_there = (passed_there + other->second) / there;
    const double end = std::min(end_here, end_there);
    gap += (end - done) * std::abs(one->first - other->first) / std::max({one->first, other->first, 1.0});
    done = end;
    if (end_here == end) passed_here += one++->second;
    if (end_there == end) passed_there += other++->second;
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
  add_distance("matrix", "Communication matrix", &Profile::pairs_, misplaced_part);
  add_distance("collective_kinds", "Kinds of collectives", &Profile::collectives_, misplaced_part);
  return metrics;
}

}  // namespace forerun::analysis
