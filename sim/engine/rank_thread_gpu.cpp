// A thread's operations on its GPU.
#include "engine/rank_thread.hpp"

namespace forerun::engine {

bool RankThread::run(const op::Kernel& kernel) {
  if (kernel.stream != no_stream) return launch(kernel, kernel.stream, kernel.is_recorded, false);
  allocation_.show_kernel(rank_, allocation_.gpus.run(rank_, kernel, wake(Category::gpu)), where_);
  return false;
}

// The rank itself stages pageable memory, so it cannot go on.
bool RankThread::run(const op::Copy& copy) {
  const bool is_recorded = copy.recorded > Seconds();
  if (copy.stream != no_stream)
    return launch(copy, copy.stream, is_recorded, copy.is_pageable && !is_recorded);
  allocation_.gpus.copy(rank_, copy, where_, wake(Category::gpu));
  return false;
}

bool RankThread::run(const op::GpuCollective& call) {
  return launch(call, call.stream, call.is_recorded, call.stream == no_stream);
}

bool RankThread::run(const op::GpuMessage& call) {
  return launch(call, call.stream, call.is_recorded || call.joins_next,
                call.stream == no_stream && !call.joins_next);
}

// NCCL's latency includes that of its launch, and a copy's is its link's.
bool RankThread::launch(const Operation::Action& action, StreamNumber stream, bool is_paid_for, bool waits) {
  auto& streams = allocation_.gpu_streams;
  const auto& gpu = allocation_.gpus.spec_of(rank_);
  const auto queue = stream == no_stream ? no_stream - number_ : stream;
  const bool has_latency = std::holds_alternative<op::Kernel>(action) && !is_paid_for;
  streams.enqueue(rank_, queue, {action, where_}, since_ + (has_latency ? gpu.launch_latency : Seconds()));
  if (waits) return run(op::GpuSync{op::GpuSync::Action::for_stream, queue});
  if (!streams.wait_for_room(rank_, queue, wake_from_gpu())) return false;
  if (is_paid_for) return true;
  allocation_.gpus.count_launch(rank_, gpu.launch_overhead);
  return spend_on_gpu(gpu.launch_overhead);
}

bool RankThread::spend_on_gpu(Seconds time) {
  if (time == Seconds()) return true;
  engine().at(engine().now() + time, wake(Category::gpu));
  return false;
}

bool RankThread::run(const op::GpuSync& sync) {
  return allocation_.gpu_streams.synchronise(rank_, sync, wake_from_gpu());
}

Callback RankThread::wake_from_gpu() {
  category_ = Category::gpu;
  noted_ = allocation_.gpu_streams.only_communicating(rank_);
  return Callback::to<&RankThread::resume_from_gpu>(this);
}

void RankThread::resume_from_gpu() {
  const Seconds waited = engine().now() - since_;
  const Seconds in_nccl = std::min(allocation_.gpu_streams.only_communicating(rank_) - noted_, waited);
  account_.in_nccl += in_nccl;
  // The timeline takes the wait as one, so it goes by the larger part.
  const bool is_mostly_nccl = in_nccl > waited / 2;
  const Seconds rest = is_mostly_nccl ? waited - in_nccl : in_nccl;
  category_ = is_mostly_nccl ? Category::communication : Category::gpu;
  account_.times[is_mostly_nccl ? Category::gpu : Category::communication] += rest;
  account_.times[category_] -= rest;
  resume();
}

bool RankThread::run(const op::GpuMemory& call) {
  auto& memory = allocation_.gpu_memory;
  const Seconds in_driver = memory.serve(rank_, call, where_, iteration());
  if (!memory.waits_for_device(call)) return spend_on_gpu(in_driver);
  const Callback done = allocation_.joins.after(2, wake_from_gpu());
  engine().at(since_ + in_driver, done);
  if (allocation_.gpu_streams.synchronise(rank_, {}, done)) done();
  return false;
}

}  // namespace forerun::engine
