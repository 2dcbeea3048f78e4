#include "traces/native/recorded_gpu.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"
#include "platform/parts.hpp"
#include "traces/native/fields.hpp"
#include "traces/native/operations.hpp"

namespace forerun::traces::native {
namespace {

using Action = op::GpuSync::Action;
static_assert(static_cast<int>(Action::for_device) == static_cast<int>(Sync::for_device));

// Work that starts this soon after it became ready was delayed only by its dispatch.
constexpr Seconds max_dispatch{30e-6};
// A launch that takes longer than this while its stream is busy was waiting for the stream.
constexpr Seconds max_launch{100e-6};
// CUDA returns from a copy of pageable memory to the GPU at once, up to this size.
constexpr Bytes max_buffered{64 << 10};

// CUPTI's cost is a share of a quick call, and a fixed time for each further kernel of a graph. These were
// measured on four hosts with an H100, with launches, copies, events and graphs of 1 to 100 kernels.
constexpr double tracing_share = 0.4;
constexpr Seconds max_quick_call{10e-6};
constexpr Seconds tracing_a_graph_node{1.5e-6};

constexpr std::string_view keeps_duration =
    "belongs to no call on a known communicator, so it keeps its recorded duration on any network";

bool blocks_host(const GpuActivity& activity, Launch call) {
  if (activity.what != Work::to_gpu && activity.what != Work::to_host) return false;
  return activity.is_pageable ? activity.what == Work::to_host || activity.bytes > max_buffered
                              : call == Launch::blocking_copy;
}

}  // namespace

bool is_gpu_call(const Record& record) {
  return std::ranges::count(std::array{Kind::gpu_launch, Kind::gpu_sync, Kind::gpu_memory, Kind::nccl_group,
                                       Kind::nccl_call},
                            record.kind) > 0;
}

void GpuUse::describe(ProgramFacts& facts, RecordingSummary& totals) const {
  facts.job.uses_gpus = is_used;
  if (max_devices > 1)
    facts.warnings.push_back(
        fmt::format("a process uses {} GPUs; all their work replays on one GPU", max_devices));
  if (unlaunched_kernels > 0)
    facts.warnings.push_back(fmt::format(
        "the trace lacks the launch of {}, as when MPI launches its own kernels; that work is left out",
        format_count(unlaunched_kernels, "kernel")));
  if (dropped_records > 0)
    facts.warnings.push_back(
        fmt::format("CUPTI dropped {:.0f} of its records of GPU work; that work is left out, so the "
                    "prediction is too short",
                    dropped_records));
  if (names.empty()) return;
  const auto& gpu_names = totals.facts["gpu"] = join_words({names.begin(), names.end()});
  if (const auto part = names.size() == 1 ? part_of_device(gpu_names) : std::nullopt) {
    facts.settings["recorded_on.gpu.part"] = *part;
  } else {
    facts.notes.push_back(
        fmt::format("The trace was recorded on {}, which is not one of the shipped parts.", gpu_names));
  }
}

RecordedGpu::Replay RecordedGpu::read(const Record& record, const std::optional<Operation::Action>& action,
                                      Field recorded_thread, Ticks end, const Location* where) {
  if (!is_gpu_call(record)) return {};
  recorded_thread_ = recorded_thread;
  end_ = to_seconds(end);
  now_ = to_seconds(end - record.timing.value().call);
  where_ = where;
  call_cost_ = max_quick_call * tracing_share;
  graph_cost_ = {};
  if (record.kind == Kind::gpu_launch) launch(record.fields);
  if (record.kind == Kind::gpu_sync) synchronise(std::get<op::GpuSync>(action.value()));
  if (record.kind == Kind::gpu_memory) add_memory_call(std::get<op::GpuMemory>(action.value()));
  if (record.kind == Kind::nccl_call) requests_[recorded_thread].emplace_back(record.fields);
  if (record.kind == Kind::nccl_group) {
    replay_.actions.emplace_back(op::Delay{groups_.creation_time(record.fields[0]), Category::communication});
    now_ = end_;
  }
  work_until(end_);
  replay_.follows.erase(none);
  use_.is_used |= where != nullptr;
  return std::exchange(replay_, {});
}

void RecordedGpu::finish() {
  use_.unlaunched_kernels += activities_.kernels_left();
  for (const auto& [name, value] : process_.facts) {
    if (name.starts_with("gpu_records_dropped")) use_.dropped_records += parse_number(value).value_or(0);
  }
  use_.max_devices = std::max(use_.max_devices, activities_.devices.size());
  for (const Field device : activities_.devices) {
    if (const auto name = process_.facts.find(fmt::format("gpu{}", device)); name != process_.facts.end())
      use_.names.insert(name->second);
  }
}

RecordedGpu::Stream& RecordedGpu::stream_of(Field id) {
  const auto [entry, is_new] = streams_.try_emplace(id);
  auto& stream = entry->second;
  if (is_new) {
    stream.number = use_.streams[rank_]++;
    stream.is_behind_default = activities_.blocking_streams.contains(id);
  }
  replay_.follows.insert(stream.recorded_thread);
  return stream;
}

// The default stream and the blocking streams each wait for the work that is queued in the other.
RecordedGpu::Stream& RecordedGpu::use_stream(Field id) {
  auto& stream = stream_of(id);
  if (activities_.default_streams.contains(id)) {
    for (const Field other : std::exchange(ahead_of_default_, {})) follow(stream, stream_of(other));
    for (auto& [other, item] : streams_)
      item.is_behind_default = activities_.blocking_streams.contains(other);
  } else if (activities_.blocking_streams.contains(id)) {
    ahead_of_default_.insert(id);
    if (std::exchange(stream.is_behind_default, false)) {
      for (const Field other : activities_.default_streams) follow(stream, stream_of(other));
    }
  }
  stream.recorded_thread = recorded_thread_;
  return stream;
}

RecordedGpu::Marker& RecordedGpu::marker_of(std::map<Field, Marker>& markers, Field handle) {
  auto& marker = markers[handle];
  if (marker.label == 0) marker.label = ++use_.labels;
  replay_.follows.insert(marker.recorded_thread);
  return marker;
}

// Makes one stream wait for another, through an event of the current thread whose handle no program can have.
void RecordedGpu::follow(Stream& stream, const Stream& other) {
  const Label event = marker_of(events_, ~recorded_thread_).label;
  replay_.actions.emplace_back(op::GpuSync{Action::record, other.number, event});
  replay_.actions.emplace_back(op::GpuSync{Action::follow, stream.number, event});
  stream.done = std::max(stream.done, other.done);
}

void RecordedGpu::launch(Fields fields) {
  const auto what = checked_enum(fields[0], Launch::host_call);
  const auto launched = activities_.take(fields.subspan(2));
  if (!launched.empty()) graph_cost_ = tracing_a_graph_node * static_cast<double>(launched.size() - 1);
  if (what == Launch::nccl) return launch_nccl(launched);
  if (what == Launch::kernel || !launched.empty()) lacks_activity_ = launched.empty();
  if (what == Launch::kernel && launched.empty())
    warn("a launch",
         "has no record of what the GPU did, as happens for a host function or a killed process, and is left "
         "out");
  // A graph's work runs in the driver's internal streams, and replays in the stream that the graph was
  // launched into.
  const auto stream_id_of = [&](const GpuActivity& item) {
    return fields[1] != none ? fields[1] : item.stream;
  };
  for (const auto& activity : launched) enqueue(activity, stream_id_of(activity));
  if (launched.empty() && what == Launch::blocking_copy) now_ = end_;
  if (launched.empty() || !blocks_host(launched.back(), what)) return;
  auto& stream = stream_of(stream_id_of(launched.back()));
  replay_.actions.emplace_back(op::GpuSync{Action::for_stream, stream.number});
  wait_until(stream);
}

void RecordedGpu::enqueue(const GpuActivity& activity, Field stream_id) {
  if (activity.what == Work::nccl_kernel) warn("an NCCL kernel", keeps_duration);
  auto& stream = use_stream(stream_id);
  skip_wait_for_full_stream(stream);
  work_until(activity.start);
  // Work that overlaps the preceding work counts from the end of the preceding work.
  const Seconds ready = stream.done < Seconds::infinite() ? std::max(stream.done, now_) : activity.start;
  const Seconds from = activity.start - ready < max_dispatch ? ready : activity.start;
  replay_.actions.push_back(activity.action(stream.number, std::max(activity.end - from, Seconds())));
  stream.done = std::max(activity.end, ready);
}

// Removes the time that a launch waited for a full stream, because the GPU model simulates that wait itself.
void RecordedGpu::skip_wait_for_full_stream(const Stream& stream) {
  if (end_ - now_ <= max_launch || stream.done <= now_) return;
  if (stream.done <= end_) replay_.actions.emplace_back(op::GpuSync{Action::for_stream, stream.number});
  now_ = std::min(stream.done, end_);
}

void RecordedGpu::launch_nccl(const std::vector<GpuActivity>& kernels) {
  auto calls = std::exchange(requests_[recorded_thread_], {});
  const auto unknown =
      std::erase_if(calls, [&](const NcclRequest& call) { return !groups_.has_communicator(call, rank_); });
  if (calls.empty()) {
    for (const auto& kernel : kernels) enqueue(kernel, kernel.stream);
    return;
  }
  if (unknown > 0)
    warn("an NCCL call",
         "is on an unknown communicator but was launched together with known ones, and is left out");
  // The messages of a stream run concurrently, after its collectives.
  std::ranges::stable_sort(calls, {}, [](const NcclRequest& call) {
    return call.is_message() ? std::pair(1, call.stream) : std::pair(0, Field());
  });
  for (const auto& call : calls) skip_wait_for_full_stream(use_stream(call.stream));
  if (!kernels.empty()) work_until(kernels.front().start);
  const std::size_t first = replay_.actions.size();
  for (const auto& call : calls) {
    auto& stream = stream_of(call.stream);
    stream.done =
        kernels.empty() ? Seconds::infinite() : std::ranges::max(kernels, {}, &GpuActivity::end).end;
    const auto action = groups_.take(call, rank_, stream.number);
    if (!action) continue;
    auto* before =
        replay_.actions.size() > first ? std::get_if<op::GpuMessage>(&replay_.actions.back()) : nullptr;
    if (before != nullptr) before->joins_next = before->stream == stream.number;
    replay_.actions.push_back(*action);
  }
}

void RecordedGpu::synchronise(op::GpuSync sync) {
  const bool has_stream = sync.action != Action::for_event && sync.action != Action::for_device;
  const bool has_event = sync.action != Action::for_stream && sync.action != Action::for_device;
  const bool adds_no_dependency =
      sync.action == Action::for_stream && !activities_.default_streams.contains(sync.stream);
  Stream* const stream = adds_no_dependency ? &stream_of(sync.stream)
                         : has_stream       ? &use_stream(sync.stream)
                                            : nullptr;
  Marker* const event = has_event ? &marker_of(events_, sync.event) : nullptr;
  replay_.actions.emplace_back(
      op::GpuSync{sync.action, stream != nullptr ? stream->number : 0, event != nullptr ? event->label : 0});
  switch (sync.action) {
    case Action::record: static_cast<Backlog&>(*event) = {stream->done, recorded_thread_}; break;
    case Action::follow: stream->done = std::max(stream->done, event->done); break;
    case Action::for_event: wait_until(*event); break;
    case Action::for_stream: wait_until(*stream); break;
    case Action::for_device:
      for (auto& [id, item] : streams_) wait_until(stream_of(id));
  }
}

void RecordedGpu::add_memory_call(op::GpuMemory call) {
  auto& block = marker_of(blocks_, call.block);
  call.block = block.label;
  block.recorded_thread = recorded_thread_;
  replay_.actions.emplace_back(call);
}

void RecordedGpu::work_until(Seconds time) {
  time = std::min(time, end_);
  if (time <= now_) return;
  Seconds work = time - std::exchange(now_, time);
  const auto take_out = [&](Seconds& cost, double max_share) {
    const Seconds taken = std::min(cost, work * max_share);
    cost -= taken;
    work -= taken;
  };
  take_out(graph_cost_, 1);
  take_out(call_cost_, tracing_share);
  if (work > Seconds()) replay_.actions.emplace_back(op::Compute{.time = work});
}

void RecordedGpu::wait_until(Backlog& backlog) {
  backlog.done = std::min(backlog.done, end_);
  now_ = lacks_activity_ ? end_ : std::max(now_, backlog.done);
}

void RecordedGpu::warn(std::string_view what, std::string_view handling) {
  if (where_ != nullptr) trace_warnings_.add(what, handling, *where_);
}

}  // namespace forerun::traces::native
