// The tables of a study, for both the terminal and the HTML report.
#pragma once

#include <vector>

#include "report/table.hpp"
#include "study/run/sweep.hpp"

namespace forerun::report {

// Returns at most `max_count` rows, in their original order. If the study has more, the reference, the Pareto
// front and the best designs are kept.
std::vector<std::size_t> rows_to_show(const study::Findings& findings, std::size_t max_count);

// Returns the reference and the best design of each offer. Without offers, returns the reference and the best
// few designs.
std::vector<std::size_t> contenders(const study::Study& study, const study::Findings& findings);

Table designs_table(const study::Study& study, const study::Findings& findings,
                    const std::vector<std::size_t>& rows, bool is_full);
Table applications_table(const study::Study& study, const study::Findings& findings);
Table sensitivity_table(const study::Findings& findings, std::size_t max_count);

// Returns the value of each swept path as it was written.
std::vector<std::string> labels_of(const study::Study& study, const study::Point& point);

}  // namespace forerun::report
