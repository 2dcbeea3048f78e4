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
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (!found[i].time)
      throw InputError(rows[i]->where, fmt::format("{} cannot run: {}", rows[i]->name(), found[i].failure));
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
  for (std::size_t i = 0; i < some.size(); ++i)
    known[some[i] - rows_.data()] = std::log(found[i].time.value() / some[i]->time) / tolerance_of(*some[i]);
  return known;
}

}  // namespace forerun::fit
