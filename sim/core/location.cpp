#include "core/location.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>

namespace forerun::inline core {

const Source* Source::keep(Source source) {
  static std::deque<Source> sources;
  return &sources.emplace_back(std::move(source));
}

Location Location::at_offset(const Source* source, std::size_t offset, std::size_t length) {
  const auto before = std::string_view(source->text).substr(0, offset);
  const auto line_start = before.rfind('\n') + 1;
  return at(source, std::ranges::count(before, '\n') + 1, before.size() - line_start + 1, length);
}

Location Location::whole_file(std::string name) {
  return {.source = Source::keep({.name = std::move(name)})};
}

std::string_view Location::line_text() const {
  if (source == nullptr || line == 0) return {};
  std::string_view rest = source->text;
  for (std::uint32_t skipped = 1; skipped < line; ++skipped) {
    const auto end = rest.find('\n');
    if (end == std::string_view::npos) return {};
    rest.remove_prefix(end + 1);
  }
  return rest.substr(0, rest.find_first_of("\r\n"));
}

std::string to_string(const Location& location) {
  if (location.source == nullptr) return "forerun";
  const auto& [name, text, kind] = *location.source;
  if (location.line == 0 || kind == Source::Kind::option) return name;
  if (kind == Source::Kind::events) return fmt::format("{}, event {}", name, location.line);
  if (location.column == 0) return fmt::format("{}:{}", name, location.line);
  return fmt::format("{}:{}:{}", name, location.line, location.column);
}

}  // namespace forerun::inline core
