#include "fit/solve/objective.hpp"

#include <fmt/core.h>

#include <cmath>

#include "core/error.hpp"
#include "model/storage/file_benchmarks.hpp"

namespace forerun::fit {

namespace {

constexpr double model_error = 0.05;

// Other users' load can slow a logged job down, but nothing makes it faster than its machine. So the spread
// of a log excuses only a prediction that is too short.
double residual_of(const Measurement& row, Seconds predicted) {
  const double error = std::log(predicted / row.time);
  return error / (model::is_log(row) && error > 0 ? model_error : tolerance_of(row));
}

}  // namespace

double tolerance_of(const Measurement& row) {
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
  auto predictions = predict_(rows, changes);
  simulations_ += static_cast<int>(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (!predictions[i].time)
      throw InputError(rows[i]->where,
                       fmt::format("{} cannot run: {}", rows[i]->name(), predictions[i].failure));
  }
  return predictions;
}

std::vector<double> Objective::residuals(const Filter& filter, std::vector<double> previous_residuals) {
  previous_residuals.resize(rows_.size());
  std::vector<const Measurement*> selected_rows;
  for (const auto& row : rows_) {
    if (!filter || filter(row)) selected_rows.push_back(&row);
  }
  const auto predictions = estimates(selected_rows);
  for (std::size_t i = 0; i < selected_rows.size(); ++i)
    previous_residuals[selected_rows[i] - rows_.data()] =
        residual_of(*selected_rows[i], predictions[i].time.value());
  return previous_residuals;
}

}  // namespace forerun::fit
