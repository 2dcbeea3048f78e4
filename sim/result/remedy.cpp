#include "result/remedy.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"

namespace forerun::inline result {

bool Remedy::sets(std::string_view path) const {
  return std::ranges::count(settings, path, &Setting::path) > 0;
}

void Remedy::add(const Remedy& other) {
  for (const auto& setting : other.settings) {
    if (std::ranges::count(settings, setting) == 0) settings.push_back(setting);
  }
}

std::string Remedy::options() const {
  std::string text;
  for (const auto& [path, value] : settings) {
    const auto assignment = fmt::format("{}={}", path, value);
    text.append(text.empty() ? "--set " : " --set ")
        .append(value.find_first_of("?*") == std::string::npos ? assignment : shell_quoted(assignment));
  }
  return text;
}

Remedy set_option(const std::string& path, std::string value) {
  std::erase(value, ' ');
  return {{{path, std::move(value)}}};
}

}  // namespace forerun::inline result
