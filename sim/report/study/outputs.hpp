// A study's findings, for each kind of reader.
#pragma once

#include <string>

#include "study/run/sweep.hpp"

namespace forerun::report {

// Every design that would run, before any has.
std::string plan_to_text(const study::Study& study, const study::Findings& findings);

std::string to_text(const study::Study& study, const study::Findings& findings, bool in_colour);
std::string to_page(const study::Study& study, const study::Findings& findings);

// Both in base units. Fields are only ever added.
std::string to_csv(const study::Study& study, const study::Findings& findings);
std::string to_json(const study::Study& study, const study::Findings& findings);

}  // namespace forerun::report
