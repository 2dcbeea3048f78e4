#include "workload/transformer/lower_bound.hpp"

#include "workload/transformer/passes.hpp"

namespace forerun::workload::transformer {

StepBound::StepBound(const GpuSpec& gpu, const model::GpuSoftware& software, model::GpuLoad load)
    : timer_(gpu.datasheet, gpu.costs, load),
      software_(software),
      link_(std::max(gpu.host_link.bandwidth, gpu.peer_link.value_or(gpu.host_link).bandwidth)) {}

Seconds StepBound::of(const Setup& setup) {
  const auto time_of_call = [&](const Call& call) {
    if (const auto* kernel = std::get_if<op::Kernel>(&call.action))
      return timer_.time_of(*kernel).total() * software_.slowdown(*kernel, timer_.datasheet());
    const auto* collective = std::get_if<op::GpuCollective>(&call.action);
    if (collective == nullptr || collective->stream != compute_stream) return Seconds();
    return collective->bytes * (1 - 1.0 / size_of(call.group, setup)) / link_;
  };
  Passes passes(setup);
  std::map<std::pair<Unit, int>, Seconds> known;
  const auto both_passes = [&](const Chunk& chunk, int sequences) {
    Seconds total;
    for (const auto& unit : chunk) {
      const auto [entry, is_new] = known.try_emplace({unit, sequences});
      for (const bool is_forward : {true, false}) {
        if (!is_new) break;
        for (const auto& call : passes.of(unit, is_forward, sequences)) entry->second += time_of_call(call);
      }
      total += entry->second;
    }
    return total;
  };

  const int shortest = setup.sequences_in(setup.micro_batches() - 1);
  Seconds bound;
  Seconds before;
  for (const auto& chunks : stages_of(setup)) {
    Seconds own;
    for (const auto& chunk : chunks)
      own += both_passes(chunk, setup.sequences_in(0)) * (setup.micro_batches() - 1) +
             both_passes(chunk, shortest);
    bound = std::max(bound, before + own);
    before += both_passes(chunks.front(), shortest);
  }
  return bound;
}

}  // namespace forerun::workload::transformer
