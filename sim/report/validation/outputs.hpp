// What `validate` and `calibrate fit` print and write.
#pragma once

#include "fit/solve/calibration.hpp"
#include "report/table.hpp"

namespace forerun::report {

std::string to_text(const fit::Validation& validation);
std::string to_json(const fit::Validation& validation);
std::string to_junit(const fit::Validation& validation);
std::string to_page(const fit::Validation& validation);

std::string to_text(const fit::Calibration& calibration);

// Parts of the text that the page shares. The worst rows come first.
std::string summary_of(const fit::Accuracy& accuracy);
Table groups_table(const fit::Validation& validation);
Table rows_table(const fit::Validation& validation, std::size_t most);
std::string_view name_of(fit::Comparison::Status status);

}  // namespace forerun::report
