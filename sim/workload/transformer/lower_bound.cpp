#include "workload/transformer/lower_bound.hpp"

#include <algorithm>

#include "workload/transformer/passes.hpp"

namespace forerun::workload::transformer {

StepBound::StepBound(const LayoutChoices::Hardware& hardware, const model::GpuSettings& settings)
    : hardware_(hardware),
      timer_(hardware.gpu.datasheet, hardware.gpu.costs, settings.load),
      software_(settings.software),
      link_(std::max(hardware.gpu.host_link.bandwidth,
                     hardware.gpu.peer_link.value_or(hardware.gpu.host_link).bandwidth)) {}

// A collective's data enters each GPU and each domain at least once.
Seconds StepBound::transfer(CollectiveKind kind, Group group, Bytes bytes, const Setup& setup) const {
  const double size = size_of(group, setup);
  const double in_domain =
      std::clamp(std::ceil(1.0 * hardware_.domain_ranks / stride_of(group, setup)), 1.0, size);
  const Seconds between_domains =
      bytes * (1 - in_domain / size) / hardware_.network / (kind == CollectiveKind::alltoall ? 1 : in_domain);
  return std::max(bytes * (1 - 1 / size) / link_, between_domains);
}

// Within a pass, only one side stream has work at a time.
StepBound::Times StepBound::time_of(const Block& block, const Setup& setup) {
  Times times;
  Seconds side_ends;
  for (const auto& [action, group, routing] : block) {
    if (const auto* kernel = std::get_if<op::Kernel>(&action)) {
      times.gpu += timer_.time_of(*kernel).total() * software_.slowdown(*kernel, timer_.datasheet());
      times.host += software_.kernel_launch;
    } else if (const auto* call = std::get_if<op::GpuCollective>(&action)) {
      (call->stream == compute_stream ? times.gpu : side_ends) =
          times.gpu + transfer(call->kind, group, call->bytes, setup);
      times.host += software_.nccl_launch;
    } else if (const auto* message = std::get_if<op::GpuMessage>(&action);
               message != nullptr && message->sends) {
      const bool leaves_domain = setup.tensor * setup.context > hardware_.domain_ranks;
      side_ends = times.gpu + message->bytes / (leaves_domain ? std::min(link_, hardware_.network) : link_);
      times.host += software_.nccl_launch;
    } else if (const auto* work = std::get_if<op::Compute>(&action)) {
      times.host += work->time;
    } else if (const auto* sync = std::get_if<op::GpuSync>(&action)) {
      if (sync->action == op::GpuSync::Action::follow && sync->stream == compute_stream)
        times.gpu = std::max(times.gpu, side_ends);
    }
  }
  return times;
}

Seconds StepBound::of(const Setup& setup) {
  Passes passes(setup);
  std::map<std::pair<Unit, int>, Times> known;
  const auto both_passes = [&](const Chunk& chunk, int sequences) {
    Times total;
    for (const auto& unit : chunk) {
      const auto [entry, is_new] = known.try_emplace({unit, sequences});
      if (is_new) {
        const auto forward = time_of(passes.of(unit, true, sequences), setup);
        const auto backward = time_of(passes.of(unit, false, sequences), setup);
        entry->second = {forward.gpu + backward.gpu, forward.host + backward.host};
      }
      total = {total.gpu + entry->second.gpu, total.host + entry->second.host};
    }
    return total;
  };
  const auto between_replicas = [&](const Parameters& parameters) {
    const double reductions = setup.zero >= 2 ? setup.micro_batches() : 1;
    const double gathers = setup.zero == 3 ? 2 * reductions : std::min(setup.zero, 1);
    const Bytes element = setup.gradient_element() * reductions + setup.weight_element() * gathers;
    return transfer(CollectiveKind::allgather, Group::data, element * parameters.dense, setup) +
           transfer(CollectiveKind::allgather, Group::expert_data, element * parameters.experts, setup);
  };

  const int whole = setup.micro_batches() - 1;
  Seconds bound;
  Seconds before;
  for (const auto& chunks : stages_of(setup)) {
    Times own;
    for (const auto& chunk : chunks) {
      const auto usual = both_passes(chunk, setup.sequences_in(0));
      const auto last = both_passes(chunk, setup.sequences_in(whole));
      own = {own.gpu + usual.gpu * whole + last.gpu, own.host + usual.host * whole + last.host};
    }
    const Seconds replicas = between_replicas(parameters_of(chunks, setup));
    bound = std::max(
        {bound, before + own.gpu, own.host, replicas + (setup.overlaps_data() ? Seconds() : own.gpu)});
    before += both_passes(chunks.front(), setup.sequences_in(whole)).gpu;
  }
  return bound + setup.framework.host_per_step;
}

}  // namespace forerun::workload::transformer
