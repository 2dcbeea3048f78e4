// A study's verdict and its assumptions in words, for the terminal and the page alike.
#pragma once

#include <string>
#include <vector>

#include "report/page.hpp"
#include "study/run/sweep.hpp"

namespace forerun {

struct Reasoning {
  std::string headline;
  std::vector<Page::Item> points;
  bool is_in_doubt = false;
};

Reasoning reasoning_of(const Study& study, const Findings& findings);

// "6 designs, each run with 3 seeds"
std::string scope_of(const Study& study, const Findings& findings);

std::vector<std::string> assumptions_of(const Study& study, const Findings& findings);

// With the number of designs that it holds for, unless it holds for all.
std::string to_string(const Remark& remark, const Findings& findings);

// The commands that give real files the best design's settings.
std::vector<std::string> recipes_of_best(const Findings& findings);

// Whether the score says no more than the time does.
bool goes_by_time(const Study& study, const Findings& findings);

}  // namespace forerun
