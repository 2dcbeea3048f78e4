// A result for a person: the answer first, then the cause, then what to try.
#pragma once

#include <string>

#include "report/table.hpp"
#include "result/result.hpp"

namespace forerun::report {

// Unless `is_verbose`, it leaves out the assumptions that could hardly change the answer.
std::string to_text(const Result& result, bool in_colour, bool is_verbose);

// Parts of it that other reports share.
// "90% interval 8.1 s to 9.4 s", or why a calibrated platform gives none. It may be empty.
std::string interval_of(const Result& result);

// "8 s to 9 s from what the workload leaves open, ...". Empty if it is narrow, or if an interval spans it.
std::string range_of(const Result& result);

// "12.1 s, of which ...". Empty unless the workload is a trace that knows its time.
std::string recorded_time_of(const Result& result);

// On epochs, bytes read and staging, each with a label.
std::vector<std::pair<std::string, std::string>> data_findings(const Result& result);

std::string recipe_lines(const std::vector<std::string>& recipes);

std::string title_of(Category category);
std::string highlighted(const std::string& text, bool in_colour);
Table jobs_table(const Result& result);

}  // namespace forerun::report
