// Explains a study's verdict in words, for both the terminal and the HTML report.
#pragma once

#include <string>
#include <vector>

#include "report/html_report.hpp"
#include "study/run/sweep.hpp"

namespace forerun::report {

struct VerdictText {
  std::string headline;
  std::vector<HtmlReport::Item> points;
  bool is_in_doubt = false;
};

VerdictText explain_verdict(const study::Study& study, const study::Findings& findings);

// Describes the size of the study, as in "6 designs, 2 applications, 3 seeds".
std::string scope_of(const study::Study& study, const study::Findings& findings);

// Returns the commands that apply the best design's settings to real files.
std::vector<std::string> recipes_of_best(const study::Findings& findings);

// Returns whether the score is simply the speedup of one application, so that it ranks designs by time.
bool ranks_by_time(const study::Study& study, const study::Findings& findings);

}  // namespace forerun::report
