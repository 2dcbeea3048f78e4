#include "workload/synthetic/rank_constraints.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "config/expression.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "platform/placement.hpp"

namespace forerun::workload::synthetic {

void require_rank_constraints(const Node& needs, const Node* params, int ranks) {
  if (!needs.is_map())
    throw InputError(needs.place(), "needs must be a map from descriptions to conditions",
                     "as in { an even number of ranks: ranks % 2 == 0 }");
  double count = 0;
  Scope scope;
  scope.define("ranks", &count);
  scope.define_all(params);
  std::vector<std::pair<const Node*, Expression>> conditions;
  for (const auto& need : needs.children) {
    if (!need.is_null()) conditions.emplace_back(&need, Expression(need, scope));
  }
  const auto first_unmet_constraint = [&](int rank_count) -> const Node* {
    count = rank_count;
    const auto unmet =
        std::ranges::find_if(conditions, [](const auto& condition) { return condition.second() == 0; });
    return unmet == conditions.end() ? nullptr : unmet->first;
  };
  const Node* unmet = first_unmet_constraint(ranks);
  if (unmet == nullptr) return;

  std::vector<std::string> nearest;
  for (const int step : {-1, 1}) {
    int candidate = ranks + step;
    while (candidate >= 1 && candidate <= max_ranks && first_unmet_constraint(candidate) != nullptr)
      candidate += step;
    if (candidate >= 1 && candidate <= max_ranks) nearest.push_back(std::to_string(candidate));
  }
  throw Conflict(
      unmet->place(),
      fmt::format("the workload needs {}, and cannot run on {}", unmet->key, format_count(ranks, "rank")),
      nearest.empty() ? "no number of ranks meets all its needs"
                      : fmt::format("the nearest that {} {}", nearest.size() == 1 ? "works is" : "work are",
                                    join_words(nearest)));
}

}  // namespace forerun::workload::synthetic
