// Declares the functions that build the steps of a model from its columns.
#pragma once

#include "scale/description.hpp"
#include "scale/rules/amounts.hpp"

namespace forerun::scale {

// One column in one run, with the iterations of the loops around it.
struct StepInstance {
  Point point;
  const Column* column;

  const std::vector<EventRef>& event_refs() const { return column->event_refs[point.run]; }
  Point at(Rank rank) const { return {point.run, point.iteration, point.iterations, rank}; }
};

// All the data from which one step is built. The instances are sorted by run.
struct StepData {
  std::vector<StepInstance> instances;
  StepContext context;
  Evaluator& evaluator;

  const TraceSet& trace_set() const { return evaluator.trace_set(); }
  const Event& event(const StepInstance& instance, EventRef place) const {
    return trace_set().runs[instance.point.run].at(place);
  }

  // Returns one quantity of all the step's events.
  std::vector<Sample> samples(std::size_t quantity) const;
};

// Builds the steps for the compute before a column. `names_phase` is false for an anonymous model.
std::vector<Step> work_steps(const StepData& data, bool names_phase);

// Fits the keys of a compute step, or of a kernel, from samples of its time, flops and bytes.
KeyValues work_keys(const std::array<std::vector<Sample>, 3>& samples, const StepContext& context,
                    Evaluator& evaluator);

// Returns nothing if the peers, or the ranks that take part, follow no rule.
std::optional<Step> message_step(const StepData& data, bool skips_self);

// Builds the step for a collective, or for a call that involves no other rank. Sets `is_approximate` if the
// ranks that make the call follow no rule.
Step call_step(const StepData& data, bool& is_approximate);

// Returns nothing unless the leader answers its followers. `local_step` returns the step for an event type,
// without its quantities.
std::optional<Step> queue_step(const StepData& data, const std::function<Step(const EventType&)>& local_step);

}  // namespace forerun::scale
