// The charts and heat maps of a study.
#pragma once

#include <vector>

#include "report/html_report.hpp"
#include "study/run/sweep.hpp"

namespace forerun::report {

// Plots the time against the cost or the power, and the score too if it ranks designs differently. Returns no
// chart if the study has neither cost nor power.
std::vector<Chart> price_charts(const study::Study& study, const study::Findings& findings);

std::vector<Chart> axis_charts(const study::Study& study, const study::Findings& findings);
std::vector<Chart> breakdown_charts(const study::Study& study, const study::Findings& findings);
std::vector<Chart> sensitivity_charts(const study::Study& study, const study::Findings& findings);

// Shows, for each pair of values on two axes, the best design that has both values.
Table heat_map(const study::Study& study, const study::Findings& findings, std::size_t down,
               std::size_t across);

}  // namespace forerun::report
