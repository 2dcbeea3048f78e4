// Advice that relieves a bottleneck, as options that a user can paste.
#pragma once

#include <string>
#include <vector>

#include "core/units.hpp"

namespace forerun::inline result {

struct Remedy {
  struct Setting {
    std::string path;
    std::string value;
    bool operator==(const Setting&) const = default;
  };
  std::vector<Setting> settings;

  bool operator==(const Remedy&) const = default;
  bool empty() const { return settings.empty(); }
  bool sets(std::string_view path) const;
  // Adds those of the other remedy's settings that this remedy lacks.
  void add(const Remedy& other);
  // For example, "--set platform.storage.servers=16".
  std::string options() const;
};

Remedy set_option(const std::string& path, std::string value);

inline Remedy set_option(const std::string& path, int value) {
  return set_option(path, std::to_string(value));
}

template <int Time, int Data, int Work>
Remedy set_option(const std::string& path, Quantity<Time, Data, Work> value) {
  return set_option(path, to_string(value));
}

}  // namespace forerun::inline result
