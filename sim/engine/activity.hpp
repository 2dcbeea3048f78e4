// The kinds of operation that a job ran, with the range of their sizes. A calibration is held against them.
#pragma once

#include <array>
#include <string>

#include "ops/operation.hpp"
#include "platform/calibrated.hpp"

namespace forerun::engine {

class Activity {
 public:
  void note(const op::Compute& work) { computes_ |= work.flops > Flops() || work.memory > Bytes(); }
  void note(const op::Send& send) {
    if (send.to != no_peer) messages_.add(send.bytes);
  }
  void note(const op::Collective& call) { collectives_[static_cast<std::size_t>(call.kind)].add(call.bytes); }
  void note(const op::GpuMessage& call) { nccl_messages_.add(call.bytes); }
  void note(const op::GpuCollective& call) {
    nccl_collectives_[static_cast<std::size_t>(call.kind)].add(call.bytes);
  }
  void note(const op::FileAccess& access) {
    if (!access.is_metadata) (access.writes ? writes_ : reads_).add(access.bytes);
  }
  void note(const op::ViewAccess& access) { (access.writes ? writes_views_ : reads_views_) = true; }
  void note(const op::Copy& copy);
  void note(const op::Kernel& kernel);
  void note(const auto& /*other*/) {}

  // By the names that Calibrated uses, such as "nccl.allreduce". The range is empty where sizes do not
  // matter.
  std::map<std::string, Span<Bytes>> by_name() const;

  // Whether some name starts with `prefix`.
  bool has(std::string_view prefix) const;

 private:
  Span<Bytes> messages_;
  std::array<Span<Bytes>, collective_kinds> collectives_;
  Span<Bytes> nccl_messages_;
  std::array<Span<Bytes>, collective_kinds> nccl_collectives_;
  Span<Bytes> reads_;
  Span<Bytes> writes_;
  Span<Bytes> host_copies_;
  Span<Bytes> peer_copies_;
  std::array<bool, precisions> has_arithmetic_{};
  bool has_gpu_traffic_ = false;
  bool reads_views_ = false;
  bool writes_views_ = false;
  bool computes_ = false;
};

}  // namespace forerun::engine
