// Finds the parameters that change the time most, among the swept parameters and among those of the best
// design.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "study/spec/inputs.hpp"
#include "study/spec/row.hpp"
#include "study/spec/study.hpp"

namespace forerun::study {

// The effect of one axis. Within a group of designs that differ only on that axis, the effect is the highest
// value divided by the lowest. The fields hold the geometric mean over all such groups.
struct Effect {
  std::size_t axis;
  double on_time;
  double on_score;
};

// Returns the effects, largest first. An axis is left out if no two designs that ran differ only on that
// axis.
std::vector<Effect> effects_of(const Study& study, std::span<const Row> rows);

// The time with one parameter halved or doubled, divided by the original time. A ratio is empty if the
// changed design cannot run.
struct Sensitivity {
  std::string path;
  std::optional<double> halved;
  std::optional<double> doubled;

  double swing() const;
};

// Returns two overrides for each path in the study's `sensitivity`, which halve and double its value.
// `resolved` is the design's tree, in which `all` finds the numeric parameters.
std::vector<Override> make_sensitivity_probes(const Study& study, const Inputs& inputs, const Node& resolved);

// Computes the sensitivities from the rows of those overrides, largest first.
std::vector<Sensitivity> sensitivities_of(std::span<const Row> probes, const Row& base);

}  // namespace forerun::study
