// The tables of a study, for the terminal and the page alike.
#pragma once

#include <vector>

#include "report/table.hpp"
#include "study/run/sweep.hpp"

namespace forerun {

// All the rows if there are at most `most`, and otherwise the reference, the front and the best; in their
// order.
std::vector<std::size_t> rows_to_show(const Findings& findings, std::size_t most);

// The reference and the best design of each offer; without offers, the few best designs.
std::vector<std::size_t> contenders(const Study& study, const Findings& findings);

Table designs_table(const Study& study, const Findings& findings, const std::vector<std::size_t>& rows,
                    bool is_full);
Table applications_table(const Study& study, const Findings& findings);
Table sensitivity_table(const Findings& findings, std::size_t most);

// The value of each swept path as it was written.
std::vector<std::string> labels_of(const Study& study, const Point& point);

}  // namespace forerun
