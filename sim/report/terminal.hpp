// Writes a result for the terminal: first the time, then its bottleneck, and then what to try.
#pragma once

#include <string>

#include "report/table.hpp"
#include "result/result.hpp"

namespace forerun::report {

// Without `is_verbose`, assumptions with little effect on the prediction are left out.
std::string to_text(const Result& result, bool in_colour, bool is_verbose);

// The HTML report shares the following parts.
// Returns "90% interval 8.1 s to 9.4 s", or the reason why a calibrated platform gives no interval, or
// nothing.
std::string interval_of(const Result& result);

// Returns the sentence on the compute bounds. It is empty if they are narrow, or if an interval includes
// them.
std::string range_of(const Result& result);

// Returns "12.1 s, of which ...". It is empty unless the workload is a trace with a recorded time.
std::string recorded_time_of(const Result& result);

// Returns the labelled lines on epochs and on the models' statistics.
std::vector<std::pair<std::string, std::string>> data_findings(const Result& result);

std::string recipe_lines(const std::vector<std::string>& recipes);

std::string title_of(Category category);
std::string highlighted(const std::string& text, bool in_colour);
Table jobs_table(const Result& result);

}  // namespace forerun::report
