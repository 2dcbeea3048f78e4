#include "fit/solve/objective.hpp"

#include <fmt/core.h>

#include <cmath>

#include "core/error.hpp"

namespace forerun::fit {

double tolerance_of(const Measurement& row) {
  constexpr double model_error = 0.05;
  return std::hypot(model_error, row.spread.value_or(0));
}

Objective::Objective(const Scenario& base, const Measurements& rows,
                     const std::function<void(int)>& on_progress)
    : rows_(rows), predict_(base) {
  predict_.on_progress = [on_progress, this](std::size_t done, std::size_t) {
    on_progress(simulations_ + static_cast<int>(done));
  };
}

void Objective::set(const std::string& path, const Node& value) {
  changes_[path] = value;
  if (value.is_null()) changes_.erase(path);
}

std::vector<Estimate> Objective::estimates(std::span<const Measurement* const> rows) {
  std::vector<Override> changes;
  changes.reserve(changes_.size());
  for (const auto& [path, value] : changes_) changes.push_back({path, value});
  auto found = predict_(rows, changes);
  simulations_ += static_cast<int>(rows.size());
  for (std::size_t at = 0; at < rows.size(); ++at) {
    if (!found[at].time)
      throw InputError(rows[at]->where,
                       fmt::format("{} cannot run: {}", rows[at]->name(), found[at].failure));
  }
  return found;
}

std::vector<double> Objective::residuals(const Filter& wanted, std::vector<double> known) {
  known.resize(rows_.size());
  std::vector<const Measurement*> some;
  for (const auto& row : rows_) {
    if (!wanted || wanted(row)) some.push_back(&row);
  }
  const auto found = estimates(some);
  for (std::size_t at = 0; at < some.size(); ++at)
    known[some[at] - rows_.data()] =
        std::log(found[at].time.value() / some[at]->time) / tolerance_of(*some[at]);
  return known;
}

}  // namespace forerun::fit
