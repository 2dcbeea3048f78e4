#include "workload/transformer/block.hpp"

namespace forerun::workload::transformer {
namespace {

constexpr StreamNumber stream_of(Side side) {
  return static_cast<StreamNumber>(side);
}

Parallelism purpose_of(Side side) {
  if (side == Side::tensor) return Parallelism::tensor;
  if (side == Side::context) return Parallelism::context;
  return side == Side::data ? Parallelism::data : Parallelism::pipeline;
}

}  // namespace

void BlockWriter::kernel(const KernelShape& shape, Precision precision, Routing routing) {
  op::Kernel work{.stream = compute_stream, .precision = precision};
  work.set_shape(shape);
  block_.push_back({.action = work, .routing = routing});
}

void BlockWriter::elementwise(Bytes traffic, Routing routing) {
  if (traffic > Bytes())
    block_.push_back({.action = op::Kernel{.memory = traffic, .stream = compute_stream}, .routing = routing});
}

void BlockWriter::host(Seconds time) {
  if (time > Seconds()) add(op::Compute{time});
}

void BlockWriter::synchronise() {
  add(op::GpuSync{op::GpuSync::Action::for_stream, compute_stream});
}

void BlockWriter::collective(CollectiveKind kind, Group group, Bytes bytes, Routing routing) {
  if (size_of(group, setup_) > 1 && bytes > Bytes())
    block_.push_back(
        {op::GpuCollective{.bytes = bytes, .stream = compute_stream, .kind = kind}, group, routing});
}

void BlockWriter::start_collective(Side side, CollectiveKind kind, Group group, Bytes bytes) {
  if (size_of(group, setup_) == 1 || bytes == Bytes()) return;
  fork(side);
  block_.push_back({op::GpuCollective{.bytes = bytes, .stream = stream_of(side), .kind = kind}, group});
}

void BlockWriter::start_message(Side side, Group group, Bytes bytes, int distance, bool sends) {
  fork(side);
  block_.push_back(
      {op::GpuMessage{.bytes = bytes, .peer = distance, .stream = stream_of(side), .sends = sends}, group});
}

void BlockWriter::start_ring_shift(Side side, Group group, Bytes bytes) {
  fork(side);
  block_.push_back(
      {op::GpuMessage{.bytes = bytes, .peer = 1, .stream = stream_of(side), .joins_next = true}, group});
  block_.push_back(
      {op::GpuMessage{.bytes = bytes, .peer = -1, .stream = stream_of(side), .sends = false}, group});
}

// A wait takes the event as it was last recorded, so one label serves for all waits of a parallelism.
void BlockWriter::fork(Side side) {
  const Label event = event_of(purpose_of(side), 0);
  add(op::GpuSync{op::GpuSync::Action::record, compute_stream, event});
  add(op::GpuSync{op::GpuSync::Action::follow, stream_of(side), event});
}

void BlockWriter::join(Side side) {
  const Label event = event_of(purpose_of(side), 0);
  add(op::GpuSync{op::GpuSync::Action::record, stream_of(side), event});
  add(op::GpuSync{op::GpuSync::Action::follow, compute_stream, event});
}

}  // namespace forerun::workload::transformer
