// A study's verdict and its assumptions in words, for the terminal and the page alike.
#pragma once

#include <string>
#include <vector>

#include "report/page.hpp"
#include "study/run/sweep.hpp"

namespace forerun::report {

struct Reasoning {
  std::string headline;
  std::vector<Page::Item> points;
  bool is_in_doubt = false;
};

Reasoning reasoning_of(const study::Study& study, const study::Findings& findings);

// "6 designs, each run with 3 seeds"
std::string scope_of(const study::Study& study, const study::Findings& findings);

std::vector<std::string> assumptions_of(const study::Study& study, const study::Findings& findings);

// With the number of designs that it holds for, unless it holds for all.
std::string to_string(const study::Remark& remark, const study::Findings& findings);

// The commands that give real files the best design's settings.
std::vector<std::string> recipes_of_best(const study::Findings& findings);

// Whether the score says no more than the time does.
bool goes_by_time(const study::Study& study, const study::Findings& findings);

}  // namespace forerun::report
