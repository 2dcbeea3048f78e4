#include "model/gpu/gpu.hpp"

#include <fmt/core.h>

#include "core/error.hpp"
#include "core/text.hpp"
#include "result/remedy.hpp"

namespace forerun::model {
namespace {

template <class Figure>
Resource resource(const NodeType& type, std::string_view name, const std::string& subject, Figure figure,
                  double better) {
  const auto path = type.path_of(name);
  return {path, "the GPUs", subject + " " + to_string(figure), set_option(path, figure * better)};
}

}  // namespace

Gpus::Gpus(FlowEngine& engine, Network& network, const Placement& placement,
           const std::optional<GpuSpec>& recorded_on)
    : engine_(engine),
      nodes_(network.nodes()),
      placement_(placement),
      links_(engine.links(), network, placement),
      recorded_on_(recorded_on),
      given_time_({"workload.kernel", "the GPUs", "the busiest one runs kernels of a fixed duration"}),
      fixed_waits_(
          {"workload.trace", "recorded waits", "the busiest GPU waits for work outside the recording"}),
      scaled_time_({"platform.node.gpu", "the GPUs", "recorded kernels keep the busiest one at work"}) {
  for (const auto& type : nodes_.types()) {
    const auto& gpu = type.gpu;
    types_.push_back(
        {BusyTime(resource(type, "gpu.speed", "", gpu.speed, 2)),
         BusyTime(resource(type, "gpu.memory.bandwidth",
                           "kernels keep the busiest one's memory at its limit of", gpu.memory_bandwidth, 2)),
         BusyTime(resource(type, "gpu.launch_latency", "a rank launches kernels, each taking",
                           gpu.launch_latency, 0.5)),
         BusyTime(resource(type, "gpu.launch_overhead", "a rank puts work in its streams, each time taking",
                           gpu.launch_overhead, 0.5)),
         BusyTime(resource(type, "gpu.ramp", "kernels are so small that much of each is its ramp of",
                           gpu.ramp, 0.5)),
         &engine.links().add_family(
             "pageable copies",
             resource(type, "host_link.pageable", "copies of pageable memory move", gpu.pageable_rate, 2))});
  }
}

Gpus::Turn Gpus::run(Rank rank, const op::Kernel& kernel, Callback done) {
  const Seconds latency = spec_of(rank).launch_latency;
  tallies_of(rank).launches.add(rank, latency);
  return run_from(engine_.now() + latency, rank, kernel, done);
}

Gpus::Turn Gpus::run_from(Seconds start, Rank rank, const op::Kernel& kernel, Callback done) {
  const auto& gpu = spec_of(rank);
  const bool is_scaled = kernel.is_recorded && !kernel.is_fixed && recorded_on_;
  const auto time = is_scaled ? scaled_time_of(kernel, recorded_on_->rates(), gpu.rates(), memory_share_)
                              : time_of(kernel, gpu);
  const auto number = number_of(rank);
  auto& tallies = tallies_of(rank);
  tallies.arithmetic.add(number, time.arithmetic);
  tallies.by_precision.at(static_cast<std::size_t>(kernel.precision)) += time.arithmetic;
  tallies.memory.add(number, time.memory);
  tallies.ramps.add(rank, time.ramp);
  (kernel.is_fixed ? fixed_waits_ : given_time_).add(number, time.given);
  if (kernel.is_recorded) scaled_time_.add(number, time.ramp + time.busy - time.given);
  if (kernel.is_recorded) replayed_.all += kernel.time;
  if (kernel.is_recorded && has_known_work(kernel)) replayed_.of_known_work += kernel.time;
  const bool needs_rate = kernel.precision != Precision::unstated && (is_scaled || !kernel.is_recorded);
  if (needs_rate && gpu.rates().multiple(kernel.precision) == 0) unrated_.insert(kernel.precision);

  auto& device = use(number);
  const bool overlaps = std::exchange(device.user, rank) == rank && kernel.is_recorded;
  const Seconds begins = overlaps ? start : std::max(start, device.busy_until - time.ramp);
  const Seconds ends = begins + time.ramp + time.busy;
  device.busy_until = std::max(device.busy_until, ends);
  engine_.at(ends, done);
  return {begins, ends};
}

void Gpus::copy(Rank rank, const op::Copy& copy, const Location& where, Callback done) {
  using To = op::Copy::To;
  const auto own = links_.address_of(rank);
  const auto& type = nodes_[own.node];
  if (copy.peer >= type.gpus) {
    throw InputError(where, fmt::format("rank {} copies to GPU {}, and its node has {}", rank, copy.peer,
                                        counted(type.gpus, "GPU")));
  }
  count_use(rank);
  if (copy.to == To::peer && copy.peer == own.gpu) {
    run(rank, {.memory = copy.bytes * 2}, done);
    return;
  }
  if (copy.to == To::peer) {
    links_.find_peer_copy(own, {own.node, copy.peer}, route_);
  } else {
    links_.find_host_copy(own, copy.to == To::host, route_);
  }
  if (copy.recorded > Seconds()) {
    pace_as_recorded(copy, type.gpu);
  } else if (copy.is_pageable) {
    tallies_of(rank).pageable->cap(route_, type.gpu.pageable_rate, rank);
  }
  engine_.transfer(engine_.now(), route_, copy.bytes, done);
}

// It keeps its share of the link's rate. A pageable one goes at the host's pace, whatever the link.
void Gpus::pace_as_recorded(const op::Copy& copy, const GpuSpec& gpu) {
  const auto link_of = [&](const GpuSpec& one) {
    return (copy.to == op::Copy::To::peer ? one.peer_link.value_or(one.host_link) : one.host_link).bandwidth;
  };
  for (auto& hop : route_.hops) hop.share = 1;
  const bool scales = recorded_on_ && link_of(*recorded_on_) > Bandwidth() && !copy.is_pageable;
  route_.latency = copy.bytes > Bytes() ? std::min(route_.latency, copy.recorded / 2) : copy.recorded;
  route_.cap =
      copy.bytes / (copy.recorded - route_.latency) * (scales ? link_of(gpu) / link_of(*recorded_on_) : 1);
}

void Gpus::count_launch(Rank rank, Seconds time) {
  tallies_of(rank).queueing.add(rank, time);
}

bool Gpus::scales_kernels() const {
  return recorded_on_ && std::ranges::any_of(placement_.nodes(), [&](NodeIndex node) {
           const auto& gpu = nodes_[node].gpu;
           return gpu.speed != recorded_on_->speed || gpu.memory_bandwidth != recorded_on_->memory_bandwidth;
         });
}

Gpus::Device& Gpus::use(std::size_t number) {
  if (number >= devices_.size()) devices_.resize(number + 1);
  devices_[number].is_used = true;
  return devices_[number];
}

std::int64_t Gpus::used() const {
  return std::ranges::count(devices_, true, &Device::is_used);
}

// It names the rate of the precision that takes the most time.
Bottleneck Gpus::arithmetic_limit(std::size_t type) const {
  const auto& gpu = nodes_.types()[type].gpu;
  const auto& times = types_[type].by_precision;
  const auto longest = std::ranges::max_element(times) - times.begin();
  const auto precision = gpu.rates().rated(static_cast<Precision>(longest));
  auto limit = types_[type].arithmetic.bottleneck();
  if (replayed_.all > Seconds()) {
    limit.resource.subject = "the arithmetic of recorded kernels keeps the busiest one at work";
    return limit;
  }
  limit.resource.subject =
      fmt::format("the busiest one computes at its limit of {}{}",
                  to_string(gpu.rates().speed_at(precision) * gpu.arithmetic_efficiency.at(longest)),
                  precision == Precision::unstated ? "" : fmt::format(" in {}", name_of(precision)));
  return limit;
}

std::vector<Bottleneck> Gpus::bottlenecks() const {
  std::vector<Bottleneck> all{given_time_.bottleneck(), fixed_waits_.bottleneck(), scaled_time_.bottleneck()};
  for (const auto& type : types_) {
    all.insert(all.end(), {arithmetic_limit(&type - types_.data()), type.memory.bottleneck(),
                           type.launches.bottleneck(), type.queueing.bottleneck(), type.ramps.bottleneck()});
  }
  return all;
}

}  // namespace forerun::model
