// Ties an application's predictions to a time that was measured or promised: all are scaled by what the
// stated time is to the prediction for the same machine.
#pragma once

#include <span>

#include "study/spec/row.hpp"
#include "study/spec/study.hpp"

namespace forerun::study {

struct Anchor {
  Point point;  // an offer as it stands, before any sweep
  std::size_t application;
  bool is_offers_own;  // otherwise it holds for every design that has none
  Seconds stated;
  Seconds predicted;
};

// Without their predictions.
std::vector<Anchor> anchors_of(const Study& study);

double anchor_factor(std::span<const Anchor> anchors, const Point& point, std::size_t application);

}  // namespace forerun::study
