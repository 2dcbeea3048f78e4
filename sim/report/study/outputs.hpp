// Formats the results of a study for the terminal, as HTML, as CSV and as JSON.
#pragma once

#include <string>

#include "study/run/sweep.hpp"

namespace forerun::report {

// Lists every design that would run, for --dry-run.
std::string plan_to_text(const study::Study& study, const study::Findings& findings);

std::string to_text(const study::Study& study, const study::Findings& findings, bool in_colour);
std::string to_html(const study::Study& study, const study::Findings& findings);

// The CSV and the JSON use base units. Fields may be added, but never renamed or removed.
std::string to_csv(const study::Study& study, const study::Findings& findings);
std::string to_json(const study::Study& study, const study::Findings& findings);

}  // namespace forerun::report
