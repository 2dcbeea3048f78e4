#include "core/error.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace forerun::inline core {
namespace {

std::string excerpt(const Location& where, std::string_view line) {
  constexpr std::size_t max_width = 160;
  if (line.empty() || where.column > max_width) return {};
  std::string shown(line.substr(0, max_width));
  std::ranges::replace_if(
      shown, [](unsigned char c) { return c < ' '; }, ' ');
  auto text = fmt::format("\n{:5} | {}", where.line, shown);
  if (where.column == 0 || where.column > shown.size() + 1) return text;
  const auto marked = std::min<std::size_t>(where.length, shown.size() + 1 - where.column);
  return text + fmt::format("\n      | {}{}", std::string(where.column - 1, ' '),
                            std::string(std::max<std::size_t>(marked, 1), '^'));
}

std::string format_error(const Location& where, std::string_view cause, std::string_view hint,
                         std::string_view line) {
  auto text = fmt::format("{}: error: {}", to_string(where), cause);
  if (where.source != nullptr && where.source->kind == Source::Kind::file) {
    text += excerpt(where, line.empty() ? where.line_text() : line);
  }
  if (!hint.empty()) text += fmt::format("\n  hint: {}", hint);
  return text;
}

}  // namespace

InputError::InputError(const Location& where, std::string_view cause, std::string_view hint,
                       std::string_view line)
    : std::runtime_error(format_error(where, cause, hint, line)), cause_(std::string(cause)) {}

}  // namespace forerun::inline core
