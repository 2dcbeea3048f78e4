// Combines the predictions for a design's applications and seeds into the design's row.
#pragma once

#include <vector>

#include "study/spec/designs.hpp"

namespace forerun::study {

// Each list has one prediction per seed. `when_full` is empty unless a score uses throughput.
struct Predictions {
  std::vector<Prediction> alone;
  std::vector<Prediction> when_full;
};

void scale(Predictions& predictions, double factor);

// `applications` is in the study's order. The row gets the status `ok`, or the status of the first failure.
void measure(Row& row, const std::vector<Predictions>& applications, const Study& study, Designs& designs);

// Evaluates an application's `work` on a design.
double evaluate_work(const Study& study, Designs& designs, const Point& point, std::size_t application,
                     const Prediction& run);

void mark_failed(Row& row, const Prediction& failure, const Study& study, std::size_t application);

}  // namespace forerun::study
