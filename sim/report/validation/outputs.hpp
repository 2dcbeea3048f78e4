// The output of `validate` and `calibrate fit`.
#pragma once

#include "fit/solve/calibration.hpp"
#include "report/table.hpp"

namespace forerun::report {

std::string to_text(const fit::Validation& validation);
std::string to_json(const fit::Validation& validation);
std::string to_junit(const fit::Validation& validation);
std::string to_html(const fit::Validation& validation);

std::string to_text(const fit::Calibration& calibration);

// The terminal output and the HTML report share these parts. `rows_table` puts the worst rows first.
std::string summary_of(const fit::Accuracy& accuracy);
Table groups_table(const fit::Validation& validation);
Table rows_table(const fit::Validation& validation, std::size_t max_count);
std::string_view name_of(fit::Comparison::Status status);
std::string_view name_of(fit::Comparison::Change change);

}  // namespace forerun::report
