#include "model/job_context.hpp"

#include "core/error.hpp"
#include "core/text.hpp"
#include "model/table.hpp"

namespace forerun::model {

JobContext::JobContext(Machine& host, std::string job_name, const Section& keys, const ProgramFacts& program,
                       Placement placed)
    : machine(host),
      engine(host.engine),
      network(*host.network),
      name(std::move(job_name)),
      workload(keys),
      facts(program),
      placement(std::move(placed)),
      number(host.jobs++),
      ranks_before(std::exchange(host.ranks, host.ranks + placement.ranks())) {
  if (host.ranks > max_ranks)
    throw InputError(workload.node().where,
                     "the jobs together exceed the limit of " + format_count(max_ranks, "rank"));
  for (const NodeIndex node : placement.nodes()) network.occupy(node);
  add_job_models(*this);
}

Activity JobContext::activity() const {
  Activity combined;
  for (const auto& model : models) model->add_activity(combined);
  return combined;
}

bool JobContext::has_run(std::string_view prefix) const {
  return std::ranges::any_of(activity(), [&](const auto& entry) { return entry.first.starts_with(prefix); });
}

}  // namespace forerun::model
