// Defines the steps on the rank's own cores: compute and sleep.
#include "workload/synthetic/compute_steps.hpp"

namespace forerun::workload::synthetic {
namespace {

constexpr Parameter<Seconds> pause{"time", required, "Duration of the sleep"};

constexpr Parameter<Seconds> measured{"measured", no_default,
                                      "Duration on the processor in recorded_on; flops and bytes are then "
                                      "counter readings that say what bound it"};
constexpr Parameter<double> serial{
    "serial", "0", "Share of the measured duration in which only one thread worked", Range{0, 1}};
constexpr Parameter<double> max_threads{
    "max_threads", no_default,
    "Number of threads beyond which the threaded part of the measured duration gets no shorter",
    Range{1, 1e9}};
constexpr Parameter<Bytes> working_set{
    "working_set", "0",
    "Size of the rank's data that the step passes over, which the cache may hold; 0 for far more than that"};

const Schema compute_schema{
    "compute",
    "step",
    "Compute on the rank's cores",
    {work_name, duration, measured, serial, max_threads, flops, traffic, working_set, jitter}};
const Schema sleep_schema{"sleep", "step", "Stay idle for a fixed time", {pause}};

CompiledStep compile_compute(const Section& step, Context& context) {
  const bool is_measured = step.has(measured);
  if (is_measured && step.has(duration)) step.refuse(measured, "cannot be combined with time");
  for (const auto& key : {serial, max_threads}) {
    if (!is_measured && step.has(key)) step.refuse(key, "needs a measured duration");
  }
  const bool is_timed = is_measured || step.has(duration);
  context.has_timed_compute |= is_timed;
  context.has_uncounted_compute |= is_timed && !(is_measured && (step.has(flops) || step.has(traffic)));
  const int phase = step.has(work_name) && is_timed ? context.phases.number_of(step.get(work_name)) : 0;
  return single([work = Work(step, is_measured ? measured : duration), phase, is_measured,
                 serial_share = step.formula(serial), threads = step.get_if_given(max_threads),
                 data = step.formula(working_set)](RankState& state) {
    auto compute =
        work.draw(op::Compute{.phase = phase, .is_measured = is_measured, .working_set = data()}, state);
    if (is_measured) compute.parallel = compute.time * (1 - serial_share());
    if (threads) compute.critical_path = compute.parallel / *threads;
    return compute;
  });
}

CompiledStep compile_sleep(const Section& step, Context& /*context*/) {
  return single([time = step.formula(pause)](RankState&) { return op::Delay{time()}; });
}

}  // namespace

Work::Work(const Section& step, const Parameter<Seconds>& time)
    : time_(step.formula(time)),
      arithmetic_(step.formula(flops)),
      memory_(step.formula(traffic)),
      deviation_(step.formula(jitter)) {
  if (!step.has(time) && !step.has(flops) && !step.has(traffic))
    step.fail(duration, "is missing", "give time, flops or bytes");
}

std::vector<StepKind> compute_steps() {
  return {{"compute", &compute_schema, compile_compute}, {"sleep", &sleep_schema, compile_sleep}};
}

}  // namespace forerun::workload::synthetic
