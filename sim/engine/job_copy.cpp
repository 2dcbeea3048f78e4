#include "engine/job_copy.hpp"

#include "core/error.hpp"
#include "model/deadlock.hpp"

namespace forerun::engine {

std::vector<const model::Model*> JobCopy::all_models() const {
  std::vector<const model::Model*> all;
  for (const auto& model : machine.models) all.push_back(model.get());
  for (const auto& model : models) all.push_back(model.get());
  return all;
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
  Statistics all;
  for (const auto* model : models) model->add_statistics(all);
  return all;
}

Bottlenecks bottlenecks_of(const Links& links, const std::vector<const model::Model*>& models) {
  auto all = links.bottlenecks();
  for (const auto* model : models) model->add_bottlenecks(all);
  return all;
}

}  // namespace forerun::engine
