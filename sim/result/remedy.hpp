// Options that a user can paste to relieve a limit.
#pragma once

#include <string>

#include "core/units.hpp"

namespace forerun::inline result {

inline std::string set_option(const std::string& path, std::string value) {
  std::erase(value, ' ');
  return "--set " + path + "=" + value;
}

inline std::string set_option(const std::string& path, int value) {
  return set_option(path, std::to_string(value));
}

template <int Time, int Data, int Work>
std::string set_option(const std::string& path, Quantity<Time, Data, Work> value) {
  return set_option(path, to_string(value));
}

}  // namespace forerun::inline result
