#include "model/overrides.hpp"

#include "core/text.hpp"
#include "model/job_context.hpp"

namespace forerun::model {

bool RunFacts::communicates_by(std::string_view prefix) const {
  return spends_time_on(Category::communication) && job.has_run(prefix);
}

bool RunFacts::spans_nodes() const {
  return job.placement.nodes().size() > 1;
}

bool RunFacts::shares_nodes() const {
  return job.placement.ranks() > std::ssize(job.placement.nodes());
}

const NodeType& RunFacts::node() const {
  return job.first_node();
}

bool RunFacts::is_stated(std::string_view key) const {
  return job.machine.platform.document().tree.find(key) != nullptr;
}

std::string RunFacts::word_at(std::string_view key) const {
  const Node* value = job.machine.platform.document().tree.find(key);
  return value != nullptr ? lower_case(value->text) : "";
}

double RunFacts::number_at(std::string_view key) const {
  const auto& platform = job.machine.platform;
  const Node* value = (is_stated(key) ? platform.document().tree : platform.document().defaults).find(key);
  return value != nullptr ? Expression(*value, platform.top().scope())() : 0;
}

}  // namespace forerun::model
