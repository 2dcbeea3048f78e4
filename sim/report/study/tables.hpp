// The tables of a study, for the terminal and the page alike.
#pragma once

#include <vector>

#include "report/table.hpp"
#include "study/run/sweep.hpp"

namespace forerun::report {

// All the rows if there are at most `most`, and otherwise the reference, the front and the best; in their
// order.
std::vector<std::size_t> rows_to_show(const study::Findings& findings, std::size_t most);

// The reference and the best design of each offer; without offers, the few best designs.
std::vector<std::size_t> contenders(const study::Study& study, const study::Findings& findings);

Table designs_table(const study::Study& study, const study::Findings& findings,
                    const std::vector<std::size_t>& rows, bool is_full);
Table applications_table(const study::Study& study, const study::Findings& findings);
Table sensitivity_table(const study::Findings& findings, std::size_t most);

// The value of each swept path as it was written.
std::vector<std::string> labels_of(const study::Study& study, const study::Point& point);

}  // namespace forerun::report
