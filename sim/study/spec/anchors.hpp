// Ties an application's predictions to a measured or promised time. All predictions are scaled by the ratio
// of the stated time to the predicted time on the same machine.
#pragma once

#include <span>

#include "study/spec/row.hpp"
#include "study/spec/study.hpp"

namespace forerun::study {

struct Anchor {
  Point point;  // an offer without any swept values
  std::size_t application;
  bool is_offer_specific;  // If false, the anchor applies to every design without its own.
  Seconds stated;
  Seconds predicted;
};

// Returns the anchors with `predicted` not yet set.
std::vector<Anchor> anchors_of(const Study& study);

double anchor_factor(std::span<const Anchor> anchors, const Point& point, std::size_t application);

}  // namespace forerun::study
