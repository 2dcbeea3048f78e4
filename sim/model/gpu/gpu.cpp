#include "model/gpu/gpu.hpp"

#include <fmt/core.h>

#include "core/error.hpp"
#include "core/text.hpp"
#include "result/remedy.hpp"

namespace forerun::model {
namespace {

// Describes a GPU parameter as a possible bottleneck. The remedy multiplies it by `improvement_factor`.
template <class Value>
Resource resource(const NodeType& type, std::string_view name, const std::string& subject, Value value,
                  double improvement_factor) {
  const auto path = type.path_of(name);
  return {path, subsystem::gpus, subject + " " + to_string(value),
          set_option(path, value * improvement_factor)};
}

}  // namespace

Gpus::Gpus(JobContext& job, const GpuSettings& settings)
    : job_(job),
      engine_(job.engine),
      nodes_(job.network.nodes()),
      placement_(job.placement),
      links_(job.engine.links(), job.network, job.placement),
      recorded_on_(settings.recorded_on),
      software_(settings.software),
      given_time_(
          {"workload.kernel", subsystem::gpus, "the busiest GPU runs kernels for a stated or recorded time"}),
      fixed_waits_(
          {"workload.trace", "recorded waits", "the busiest GPU waits for work outside the recording"}),
      scaled_time_({"platform.node.gpu", subsystem::gpus,
                    "the busiest GPU runs recorded kernels that were scaled to it"}),
      lost_time_({"platform.nccl.channels", "NCCL", "the busiest GPU's kernels lose SMs to NCCL"}),
      framework_time_(
          {"workload.gpu_software.launch", "host", "the framework launches the GPU work of rank {}"}) {
  for (const auto& type : nodes_.types()) {
    const auto& gpu = type.gpu;
    types_.push_back(
        {BusyTime(resource(type, "gpu.speed", "", gpu.datasheet.speed, 2)),
         BusyTime(resource(type, "gpu.memory.bandwidth", "the busiest GPU's memory runs at its limit of",
                           gpu.datasheet.memory_bandwidth, 2)),
         BusyTime(resource(type, "gpu.launch_latency", "rank {} launches kernels, each with a latency of",
                           gpu.launch_latency, 0.5)),
         BusyTime(resource(type, "gpu.launch_overhead",
                           "rank {} enqueues work in its streams, each time with an overhead of",
                           gpu.launch_overhead, 0.5)),
         BusyTime(resource(type, "gpu.ramp",
                           "kernels are so small that much of their time is the start-up ramp of",
                           gpu.costs.ramp, 0.5)),
         BusyTime(resource(type, "gpu.attention.ramp",
                           "attention is so small that much of its time is the fixed cost of",
                           gpu.costs.attention_ramp, 0.5)),
         &engine_.links().add_family(
             "pageable copies",
             resource(type, "host_link.pageable", "copies of pageable memory move", gpu.pageable_rate, 2)),
         KernelTimer(gpu.datasheet, gpu.costs, settings.load)});
    if (recorded_on_) types_.back().scaler.emplace(*recorded_on_, gpu, settings.load);
  }
}

Interval Gpus::run(Rank rank, const op::Kernel& kernel, Callback done) {
  count_launch_latency(rank);
  return run_from(engine_.now() + spec_of(rank).launch_latency, rank, kernel, done);
}

void Gpus::account(Rank rank, const op::Kernel& kernel, const KernelTime& time) {
  const auto number = number_of(rank);
  auto& state = state_of(rank);
  state.arithmetic.add(number, time.arithmetic);
  state.by_precision.at(static_cast<std::size_t>(kernel.arithmetic_precision())) += time.arithmetic;
  state.memory.add(number, time.memory);
  const bool has_own_ramp = kernel.shape.is_attention() && !spec_of(rank).costs.is_ideal;
  (has_own_ramp ? state.attention_ramps : state.ramps).add(rank, time.ramp);
  (kernel.is_fixed ? fixed_waits_ : given_time_).add(number, time.stated);
  if (kernel.is_recorded) scaled_time_.add(number, time.total() - time.stated);
  if (kernel.is_recorded) {
    const Seconds in_class = kernel.time * job_.fold.multiplicity(rank);
    replayed_.all += in_class;
    if (has_known_work(kernel)) replayed_.with_known_work += in_class;
  }
  const auto& datasheet = spec_of(rank).datasheet;
  const bool scales_by_base_speed =
      kernel.is_recorded && datasheet.rated(kernel.precision) == Precision::unstated;
  if (kernel.precision != Precision::unstated && time.arithmetic > Seconds() && !scales_by_base_speed &&
      datasheet.multiple(kernel.precision) == 0)
    unrated_.insert(kernel.precision);
}

Interval Gpus::run_from(Seconds start, Rank rank, const op::Kernel& kernel, Callback done) {
  auto& state = state_of(rank);
  const bool is_scaled = state.scaler && kernel.time > Seconds() && !kernel.is_fixed;
  const auto time =
      state.timer.add_work(kernel, is_scaled ? state.scaler->scale(kernel, job_.machine.assumed_memory_bound)
                                             : KernelTime{.stated = kernel.time, .busy = kernel.time}) *
      software_.slowdown(kernel, state.timer.datasheet());
  account(rank, kernel, time);

  const auto number = number_of(rank);
  auto& device = mark_used(number);
  const bool overlaps = std::exchange(device.last_rank, rank) == rank && kernel.is_recorded;
  const Seconds begins = overlaps ? start : std::max(start, device.busy_until - time.ramp);
  const Seconds ends = begins + time.total();
  device.busy_until = std::max(device.busy_until, ends);
  if (!kernel.is_recorded && has_known_work(kernel)) {
    has_modelled_kernels_ = true;
    count_lost_time(device);
    device.modelled_until = ends;
    done = Callback::to<&Gpus::finish>(this, running_.make() = {number, done});
  }
  engine_.at(ends, done);
  return {begins, ends};
}

void Gpus::count_lost_time(Device& device) const {
  const Seconds busy = std::min(engine_.now(), device.modelled_until) - device.counted_until;
  if (busy > Seconds()) device.lost += busy * device.lent_share;
  device.counted_until = std::max(device.counted_until, engine_.now());
}

// The kernel makes up for the time that it has lost, on the SMs that it has now.
void Gpus::finish(RunningKernel& kernel) {
  auto& device = devices_[kernel.device];
  count_lost_time(device);
  const Callback done = kernel.done;
  const Seconds delay = std::exchange(device.lost, {}) / (1 - device.lent_share);
  if (delay > Seconds()) {
    lost_time_.add(kernel.device, delay);
    device.busy_until += delay;
    device.modelled_until += delay;
    device.counted_until += delay;
  }
  running_.drop(kernel);
  delay > Seconds() ? engine_.at(engine_.now() + delay, done) : done();
}

void Gpus::lend_sms(Rank rank, int change) {
  constexpr double max_share = 0.5;
  auto& device = mark_used(number_of(rank));
  count_lost_time(device);
  device.lent_sms += change;
  device.lent_share = std::min(max_share, 1.0 * device.lent_sms / spec_of(rank).datasheet.sms);
}

void Gpus::copy(Rank rank, const op::Copy& copy, const Location& where, Callback done) {
  using To = op::Copy::To;
  const auto address = links_.address_of(rank);
  const auto& type = nodes_[address.node];
  if (copy.peer >= type.gpus) {
    throw InputError(where, fmt::format("rank {} copies to GPU {}, and its node has {}", rank, copy.peer,
                                        format_count(type.gpus, "GPU")));
  }
  count_use(rank);
  // With unified memory, the host's buffer is in the GPU's own memory.
  if (copy.to == To::peer ? copy.peer == address.gpu : type.gpu.host_memory == GpuSpec::HostMemory::unified) {
    run(rank, {.memory = copy.bytes * 2}, done);
    return;
  }
  if (copy.to == To::peer) {
    links_.find_peer_copy(address, {address.node, copy.peer}, route_);
  } else {
    links_.find_host_copy(address, copy.to == To::host, route_);
  }
  if (copy.recorded > Seconds()) {
    pace_as_recorded(copy, type.gpu);
  } else if (copy.is_pageable) {
    state_of(rank).pageable->cap(route_, type.gpu.pageable_rate, rank);
  }
  job_.transfer(engine_.now(), route_, copy.bytes, done);
}

// A recorded copy keeps its fraction of the link's bandwidth. A pageable copy keeps its rate, because the
// host limits it.
void Gpus::pace_as_recorded(const op::Copy& copy, const GpuSpec& gpu) {
  const auto link_of = [&](const GpuSpec& spec) {
    return (copy.to == op::Copy::To::peer ? spec.peer_link.value_or(spec.host_link) : spec.host_link)
        .bandwidth;
  };
  for (auto& hop : route_.hops) hop.share = 1;
  const bool scales = recorded_on_ && link_of(*recorded_on_) > Bandwidth() && !copy.is_pageable;
  route_.latency = copy.bytes > Bytes() ? std::min(route_.latency, copy.recorded / 2) : copy.recorded;
  route_.cap =
      copy.bytes / (copy.recorded - route_.latency) * (scales ? link_of(gpu) / link_of(*recorded_on_) : 1);
}

void Gpus::count_launch(Rank rank, Seconds in_runtime, Seconds in_framework) {
  state_of(rank).queueing.add(rank, in_runtime);
  framework_time_.add(rank, in_framework);
}

bool Gpus::scales_kernels() const {
  return recorded_on_ && std::ranges::any_of(placement_.nodes(), [&](NodeIndex node) {
           return nodes_[node].gpu.datasheet != recorded_on_->datasheet;
         });
}

Gpus::Device& Gpus::mark_used(std::size_t number) {
  if (number >= devices_.size()) devices_.resize(number + 1);
  devices_[number].is_used = true;
  return devices_[number];
}

std::int64_t Gpus::used() const {
  std::int64_t count = 0;
  for (std::size_t number = 0; number < devices_.size(); ++number) {
    if (devices_[number].is_used) count += job_.fold.multiplicity_of_node(links_.node_of(number));
  }
  return count;
}

// The cause names the rate of the precision that takes the most time.
Bottleneck Gpus::arithmetic_bottleneck(std::size_t type) const {
  const auto& gpu = nodes_.types()[type].gpu;
  const auto& times = types_[type].by_precision;
  const auto longest = std::ranges::max_element(times) - times.begin();
  const auto precision = gpu.datasheet.rated(static_cast<Precision>(longest));
  auto bottleneck = types_[type].arithmetic.bottleneck();
  if (gpu.absolute_rates.contains(precision))
    bottleneck.resource = resource(nodes_.types()[type], fmt::format("gpu.precisions.{}", name_of(precision)),
                                   "", gpu.datasheet.speed_at(precision), 2);
  if (replayed_.all > Seconds()) {
    bottleneck.resource.cause = "the busiest GPU runs the arithmetic of recorded kernels";
    return bottleneck;
  }
  bottleneck.resource.cause =
      fmt::format("the busiest GPU computes at its limit of {}{}",
                  to_string(gpu.datasheet.speed_at(precision) * gpu.costs.arithmetic_efficiency.at(longest)),
                  precision == Precision::unstated ? "" : fmt::format(" in {}", name_of(precision)));
  return bottleneck;
}

void Gpus::add_bottlenecks(Bottlenecks& bottlenecks) const {
  bottlenecks.insert(bottlenecks.end(),
                     {given_time_.bottleneck(), fixed_waits_.bottleneck(), scaled_time_.bottleneck(),
                      lost_time_.bottleneck(), framework_time_.bottleneck()});
  for (const auto& type : types_) {
    bottlenecks.insert(
        bottlenecks.end(),
        {arithmetic_bottleneck(&type - types_.data()), type.memory.bottleneck(), type.launches.bottleneck(),
         type.queueing.bottleneck(), type.ramps.bottleneck(), type.attention_ramps.bottleneck()});
  }
}

}  // namespace forerun::model
