#include "engine/job_copy.hpp"

#include "core/error.hpp"
#include "model/deadlock.hpp"

namespace forerun::engine {

std::vector<const model::Model*> JobCopy::all_models() const {
  std::vector<const model::Model*> combined;
  combined.reserve(machine.models.size() + models.size());
  for (const auto& model : machine.models) combined.push_back(model.get());
  for (const auto& model : models) combined.push_back(model.get());
  return combined;
}

void JobCopy::require_no_deadlock() const {
  std::vector<const model::Thread*> unfinished;
  for (const auto& thread : threads) {
    if (!thread.has_finished()) unfinished.push_back(&thread);
  }
  model::Deadlock deadlock(placement.ranks(), std::move(unfinished));
  for (const auto& model : models) model->describe_deadlock(deadlock);
  if (!deadlock.has_occurred()) return;
  const auto headline =
      deadlock.unfinished().empty()
          ? "deadlock, hidden here only by buffering: a collective lacks some of its members"
          : "deadlock after " + to_string(engine.elapsed());
  throw ProgramFailure(headline + (machine.jobs > 1 ? ", in the job " + name : "") + deadlock.details());
}

Statistics statistics_of(const std::vector<const model::Model*>& models) {
  Statistics combined;
  for (const auto* model : models) model->add_statistics(combined);
  return combined;
}

Bottlenecks bottlenecks_of(const Links& links, const std::vector<const model::Model*>& models) {
  auto combined = links.bottlenecks();
  for (const auto* model : models) model->add_bottlenecks(combined);
  return combined;
}

}  // namespace forerun::engine
