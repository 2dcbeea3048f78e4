// A study's findings, for each kind of reader.
#pragma once

#include <string>

#include "study/run/sweep.hpp"

namespace forerun {

// Every design that would run, before any has.
std::string plan_to_text(const Study& study, const Findings& findings);

std::string to_text(const Study& study, const Findings& findings, bool in_colour);
std::string to_page(const Study& study, const Findings& findings);

// Both in base units. Fields are only ever added.
std::string to_csv(const Study& study, const Findings& findings);
std::string to_json(const Study& study, const Findings& findings);

}  // namespace forerun
