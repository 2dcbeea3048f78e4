// Defines the steps on the rank's own cores: compute and sleep.
#include "workload/synthetic/compute_steps.hpp"

namespace forerun::workload::synthetic {
namespace {

constexpr Parameter<Seconds> pause{"time", required, "Duration of the sleep"};

const Schema compute_schema{
    "compute", "step", "Compute on the rank's cores", {work_name, duration, flops, traffic, jitter}};
const Schema sleep_schema{"sleep", "step", "Stay idle for a fixed time", {pause}};

CompiledStep compile_compute(const Section& step, Context& context) {
  context.has_timed_compute |= step.has(duration);
  const int phase =
      step.has(work_name) && step.has(duration) ? context.phases.number_of(step.get(work_name)) : 0;
  return single(
      [work = Work(step), phase](RankState& state) { return work.draw(op::Compute{.phase = phase}, state); });
}

CompiledStep compile_sleep(const Section& step, Context& /*context*/) {
  return single([time = step.formula(pause)](RankState&) { return op::Delay{time()}; });
}

}  // namespace

Work::Work(const Section& step)
    : time_(step.formula(duration)),
      arithmetic_(step.formula(flops)),
      memory_(step.formula(traffic)),
      deviation_(step.formula(jitter)) {
  if (!step.has(duration) && !step.has(flops) && !step.has(traffic))
    step.fail(duration, "is missing", "give time, flops or bytes");
}

std::vector<StepKind> compute_steps() {
  return {{"compute", &compute_schema, compile_compute}, {"sleep", &sleep_schema, compile_sleep}};
}

}  // namespace forerun::workload::synthetic
