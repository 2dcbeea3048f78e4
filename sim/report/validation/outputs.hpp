// What `validate` and `calibrate fit` print and write.
#pragma once

#include "fit/solve/calibration.hpp"
#include "report/table.hpp"

namespace forerun {

std::string to_text(const Validation& validation);
std::string to_json(const Validation& validation);
std::string to_junit(const Validation& validation);
std::string to_page(const Validation& validation);

std::string to_text(const Calibration& calibration);

// Parts of the text that the page shares. The worst rows come first.
std::string summary_of(const Accuracy& accuracy);
Table groups_table(const Validation& validation);
Table rows_table(const Validation& validation, std::size_t most);
std::string_view name_of(Comparison::Status status);

}  // namespace forerun
