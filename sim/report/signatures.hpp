// Recognises forerun's own outputs by their text, so that a command overwrites only what it wrote itself.
// Files from earlier releases must still match, so these texts must not change.
#pragma once

#include <string_view>

namespace forerun::report {

bool is_run_report(std::string_view text);
bool is_timeline(std::string_view text);
bool is_validation_report(std::string_view text);
bool is_validation_junit(std::string_view text);
bool is_study_report(std::string_view text);
bool is_study_table(std::string_view text);
bool is_study_batch_script(std::string_view text);

}  // namespace forerun::report
