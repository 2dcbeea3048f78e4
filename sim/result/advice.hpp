// Chooses the options that would make a run faster.
#pragma once

#include "result/result.hpp"

namespace forerun::inline result {

// A limit that explains less than this part of the time is not the cause of it.
constexpr double telling_share = 1.0 / 3;

// Empty if nothing would clearly help.
std::string remedy_for(const Result& result);

}  // namespace forerun::inline result
