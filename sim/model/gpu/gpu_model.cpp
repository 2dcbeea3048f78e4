#include "model/gpu/gpu_model.hpp"

#include <fmt/format.h>

#include "core/error.hpp"
#include "core/text.hpp"

namespace forerun::model {
namespace {

std::vector<OverrideRule> gpu_override_rules() {
  const auto lacks_gpus = [](const RunFacts& run) { return run.node().gpus == 0; };
  const auto replays_kernels = [](const RunFacts& run) {
    return run.job.get<GpuModel>().devices.replayed().all > Seconds();
  };
  const auto keeps_recorded_times = [=](const RunFacts& run) {
    return replays_kernels(run) && !run.job.get<GpuModel>().settings.recorded_on;
  };
  const auto keeps_stated_times = [=](const RunFacts& run) {
    return run.spends_time_on("workload.kernel") && !replays_kernels(run);
  };
  constexpr std::string_view unless_gpu_named = "unless workload.recorded_on.gpu is given";
  return {
      {"node.gpu.", "platform.node.gpus", "in a node without GPUs", lacks_gpus},
      {"node.gpu_link.", "platform.node.gpus", "in a node without GPUs", lacks_gpus},
      {"node.host_link.", "platform.node.gpus", "in a node without GPUs", lacks_gpus},
      {"node.gpu.efficiency.", "workload.trace",
       "for kernels that were recorded on the same part, which keep their own efficiency", replays_kernels},
      {"node.gpu.speed", "platform.node.gpu.precisions", "for the rates that it gives in FLOP/s",
       [](const RunFacts& run) { return !run.node().gpu.absolute_rates.empty(); }},
      {"node.gpu.", "the kernels' recorded duration", unless_gpu_named, keeps_recorded_times},
      {"node.gpu.part", "the kernels' stated duration", unless_gpu_named, keeps_stated_times},
      {"node.gpu.speed", "the kernels' stated duration", unless_gpu_named, keeps_stated_times}};
}

// Keeping the recorded times would give every GPU the same answer.
[[noreturn]] void refuse_unknown_gpu(const std::string& part, const Location& where) {
  throw InputError(
      where,
      fmt::format("these kernels were recorded on an unknown GPU, so they cannot be moved to the {}", part),
      fmt::format(
          "name the recorded GPU with --set workload.recorded_on.gpu.part=NAME, which keeps their times if "
          "it is {}, or give its speed, precisions and memory.bandwidth under workload.recorded_on.gpu",
          part));
}

}  // namespace

const ModelType GpuModel::type{
    .workload_schemas = {&gpu_settings_schema},
    .calibration = {{"gpu", "GPU work", Category::gpu, {"node.gpu.", "node.gpu_link.", "node.host_link."}}},
    .override_rules = gpu_override_rules,
    .add_free_parameters = add_gpu_parameters};

GpuModel::GpuModel(JobContext& job)
    : settings(read_gpu_settings(job.workload)),
      devices(job, settings),
      memory(job.engine, devices, job.placement, settings),
      streams(job.engine, std::bind_front(&GpuModel::execute, this)),
      job_(job) {}

bool GpuModel::run(Thread& thread, const op::Kernel& kernel) {
  if (kernel.is_recorded && !settings.recorded_on && !devices.spec_of(thread.rank()).part.empty())
    refuse_unknown_gpu(devices.spec_of(thread.rank()).part, thread.where());
  if (kernel.shape.is_attention() && !kernel.is_recorded) {
    has_attention_ = true;
  } else if (!kernel.is_recorded) {
    const auto precision = kernel.precision == Precision::unstated ? Precision::fp64 : kernel.precision;
    has_arithmetic_.at(static_cast<std::size_t>(precision)) |= kernel.flops > Flops();
    has_memory_traffic_ |= kernel.memory > Bytes();
  }
  if (kernel.stream != no_stream) return launch(thread, kernel, kernel.stream, kernel.is_recorded, false);
  // Work in a stream may become ready during the launch, and then runs first.
  if (streams.backlog() > 0) {
    devices.count_launch_latency(thread.rank());
    return launch(thread, kernel, no_stream, false, true);
  }
  show_kernel(thread.rank(), devices.run(thread.rank(), kernel, thread.wake(Category::gpu)), thread.where());
  return false;
}

// The rank itself stages pageable memory, so such a copy blocks it even in a stream.
bool GpuModel::run(Thread& thread, const op::Copy& copy) {
  const bool is_recorded = copy.recorded > Seconds();
  if (!is_recorded) (copy.to == op::Copy::To::peer ? peer_copies_ : host_copies_).add(copy.bytes);
  if (copy.stream != no_stream)
    return launch(thread, copy, copy.stream, is_recorded, copy.is_pageable && !is_recorded);
  devices.copy(thread.rank(), copy, thread.where(), thread.wake(Category::gpu));
  return false;
}

bool GpuModel::run(Thread& thread, const op::GpuSync& sync) {
  return streams.synchronise(thread.rank(), sync, wake_from_gpu(thread));
}

bool GpuModel::run(Thread& thread, const op::GpuMemory& call) {
  const Seconds in_driver = memory.serve(thread.rank(), call, thread.where(), thread.iteration());
  if (!memory.waits_for_device(call))
    return in_driver == Seconds() || thread.sleep_until(job_.engine.now() + in_driver, Category::gpu);
  const Callback done = latches_.after(2, wake_from_gpu(thread));
  job_.engine.at(thread.clock() + in_driver, done);
  if (streams.synchronise(thread.rank(), {}, done)) done();
  return false;
}

// Only kernels pay the launch latency. NCCL's latency includes its launch, and a copy has its link's latency.
bool GpuModel::launch(Thread& thread, const Operation::Action& action, StreamNumber stream,
                      bool has_no_launch_cost, bool waits) {
  const Rank rank = thread.rank();
  const auto& gpu = devices.spec_of(rank);
  const auto queue = stream == no_stream ? no_stream - thread.number() : stream;
  const bool has_latency = std::holds_alternative<op::Kernel>(action) && !has_no_launch_cost;
  streams.enqueue(rank, queue, {action, thread.where()},
                  thread.clock() + (has_latency ? gpu.launch_latency : Seconds()));
  if (waits) return run(thread, op::GpuSync{op::GpuSync::Action::for_stream, queue});
  if (!streams.wait_for_room(rank, queue, wake_from_gpu(thread))) return false;
  if (has_no_launch_cost) return true;
  const bool is_nccl =
      std::holds_alternative<op::GpuCollective>(action) || std::holds_alternative<op::GpuMessage>(action);
  const Seconds in_framework = is_nccl ? settings.software.nccl_launch : settings.software.kernel_launch;
  devices.count_launch(rank, gpu.launch_overhead, in_framework);
  const Seconds cost = gpu.launch_overhead + in_framework;
  return cost == Seconds() || thread.sleep_until(job_.engine.now() + cost, Category::gpu);
}

void GpuModel::execute(Rank rank, const Operation& operation, Callback done) {
  devices.count_use(rank);
  if (const auto* kernel = std::get_if<op::Kernel>(&operation.action))
    return show_kernel(rank, devices.run_from(job_.engine.now(), rank, *kernel, done), operation.where);
  if (const auto* copy = std::get_if<op::Copy>(&operation.action))
    return devices.copy(rank, *copy, operation.where, done);
  communicate(rank, operation, done);
}

void GpuModel::show_kernel(Rank rank, Interval time, const Location& where) const {
  if (Timeline* timeline = job_.engine.timeline())
    timeline->add_kernel(job_.placement.node_of(rank), job_.placement[rank].gpu,
                         timeline->shows(job_.ranks_before + rank), {time.low, time.high, "kernel", where});
}

void GpuModel::add_thread(Thread& /*thread*/) {
  nccl_before_wait_.emplace_back();
}

Callback GpuModel::wake_from_gpu(Thread& thread) {
  thread.charge_to(Category::gpu);
  nccl_before_wait_[thread.index()] = streams.nccl_only_time(thread.rank());
  return Callback::to<&GpuModel::resume_from_gpu>(this, thread);
}

// The time in which the GPU ran only NCCL counts as communication. A timeline shows the wait as one slice,
// so the thread wakes with the category of the larger part, and its account is then corrected by the smaller
// part.
void GpuModel::resume_from_gpu(Thread& thread) {
  if (thread.has_finished()) return;
  const Seconds waited = job_.engine.now() - thread.clock();
  const Seconds in_nccl =
      std::min(streams.nccl_only_time(thread.rank()) - nccl_before_wait_[thread.index()], waited);
  const bool is_mostly_nccl = in_nccl > waited / 2;
  const auto larger = is_mostly_nccl ? Category::communication : Category::gpu;
  const Seconds smaller_part = is_mostly_nccl ? waited - in_nccl : in_nccl;
  thread.account.in_nccl += in_nccl;
  thread.account.times[is_mostly_nccl ? Category::gpu : Category::communication] += smaller_part;
  thread.account.times[larger] -= smaller_part;
  thread.charge_to(larger);
  thread.resume();
}

double GpuModel::completed_share(const Thread& thread) const {
  GpuStreams::Queue total;
  for (const auto& [number, queue] : streams.queues(thread.rank()))
    total = {total.enqueued + queue.enqueued, total.done + queue.done};
  return static_cast<double>(total.done + 1) / static_cast<double>(total.enqueued + 1);
}

void GpuModel::add_backlogs(Backlogs& backlogs, Seconds /*since*/, const Statistics& /*so_far*/) const {
  backlogs[{"queued GPU work", 0}] = {static_cast<double>(streams.backlog())};
}

void GpuModel::add_thread_backlogs(Backlogs& backlogs, const Thread& thread) const {
  for (const auto& [number, queue] : streams.queues(thread.rank()))
    backlogs[{"GPU stream", number}] = {static_cast<double>(queue.enqueued - queue.done), queue.enqueued};
}

void GpuModel::add_bottlenecks(Bottlenecks& bottlenecks) const {
  devices.add_bottlenecks(bottlenecks);
  bottlenecks.push_back(memory.bottleneck());
}

void GpuModel::add_activity(Activity& activity) const {
  if (!host_copies_.is_empty()) activity["gpu.host_copies"] = host_copies_;
  if (!peer_copies_.is_empty()) activity["gpu.peer_copies"] = peer_copies_;
  if (has_attention_) activity["gpu.attention"];
  if (has_memory_traffic_) activity["gpu.memory"];
  for (std::size_t i = 0; i < has_arithmetic_.size(); ++i) {
    if (has_arithmetic_.at(i)) activity[fmt::format("gpu.{}", name_of(static_cast<Precision>(i)))];
  }
}

void GpuModel::add_kernel_notes(const Result& result, Findings& findings) const {
  const auto [recorded_time, with_known_work] = devices.replayed();
  const double share = std::max(result.share_of("workload.kernel"), result.share_of("platform.node.gpu"));
  if (recorded_time > Seconds() && !settings.recorded_on) {
    findings.notes.push_back(
        {"Recorded kernels keep their duration. To scale them, add --set workload.recorded_on.gpu.part=NAME.",
         share});
  } else if (recorded_time > Seconds() && devices.scales_kernels()) {
    findings.notes.push_back(
        {fmt::format("Recorded kernels are scaled from the {} to this GPU. For {:.0f}% of their time the "
                     "flops or bytes "
                     "are known; the rest is scaled between the compute-bound and the memory-bound case.",
                     settings.recorded_on->part.empty() ? "stated rates" : settings.recorded_on->part,
                     100 * (with_known_work / recorded_time)),
         share * error_of_scaled_work});
  }
  if (const auto& costs = job_.first_node().gpu.costs;
      devices.has_modelled_kernels() && !costs.is_measured && costs.error) {
    findings.notes.push_back(
        {fmt::format(
             "The GPU inherits the efficiencies and kernel costs that the platform does not give, mainly "
             "from the measured {}.",
             costs.nearest_measured),
         result.share_of(Category::gpu) * *costs.error});
  }
  for (const auto precision : devices.unrated()) {
    const auto substitute = devices.spec_of(0).datasheet.rated(precision);
    findings.notes.push_back(
        {fmt::format(
             "The GPU has no rate for {0}, so {0} kernels run at {1}; see platform.node.gpu.precisions.{0}.",
             name_of(precision),
             substitute == Precision::unstated ? "gpu.speed"
                                               : fmt::format("the rate of {}", name_of(substitute))),
         std::max(share, result.share_of(Category::gpu))});
  }
}

void GpuModel::explain(const Result& result, Findings& findings) const {
  add_kernel_notes(result, findings);
  if (const auto& gpu = job_.first_node().gpu.datasheet; !settings.recorded_on)
    findings.insensitive_times.push_back(
        {"their GPUs differ, and recorded or timed kernels keep their duration without "
         "workload.recorded_on.gpu",
         result.share_of("workload.kernel"),
         {gpu.speed.value(), gpu.speed_at(Precision::fp16).value(), gpu.memory_bandwidth.value()}});
  if (!memory.has_allocations()) return;
  const auto bytes = [&](const Statistic& statistic) {
    return to_string(Bytes(result.statistics[statistic]));
  };
  findings.summary_lines.push_back(
      {"Fits",
       fmt::format(
           "The fullest GPU has at most {} live and {} reserved; the {} allocator ends with {} in {}.",
           bytes(statistic::gpu_peak_live), bytes(statistic::gpu_peak_reserved), settings.allocator,
           bytes(statistic::gpu_reserved),
           format_count(std::llround(result.statistics[statistic::gpu_segments]), "segment"))});
}

}  // namespace forerun::model
