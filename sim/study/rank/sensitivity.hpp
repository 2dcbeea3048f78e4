// Which parameter moves the time most: among those that were swept, and among the best design's own.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "study/spec/inputs.hpp"
#include "study/spec/row.hpp"
#include "study/spec/study.hpp"

namespace forerun::study {

// Among designs that differ on one axis alone, the highest over the lowest; the geometric mean of all such
// groups.
struct Effect {
  std::size_t axis;
  double on_time;
  double on_score;
};

// The largest first. An axis along which no two designs ran is left out.
std::vector<Effect> effects_of(const Study& study, std::span<const Row> rows);

// The time with one figure halved or doubled, over that without. Empty where such a design cannot run.
struct Sensitivity {
  std::string path;
  std::optional<double> halved;
  std::optional<double> doubled;

  double swing() const;
};

// For each path that the study asks about, a change that halves it and one that doubles it. `resolved` is the
// design's tree, in which `all` looks for figures.
std::vector<Override> probes_of(const Study& study, const Inputs& inputs, const Node& resolved);

// From the rows of those probes, the largest first.
std::vector<Sensitivity> sensitivities_of(std::span<const Row> probes, const Row& base);

}  // namespace forerun::study
