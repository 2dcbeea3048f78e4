#include "report/table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "core/text.hpp"

namespace forerun::report {
namespace {

std::size_t display_width(std::string_view text) {
  return std::ranges::count_if(text, [](unsigned char byte) { return (byte & 0xC0U) != 0x80U; });
}

}  // namespace

std::vector<bool> Table::numeric_columns() const {
  std::vector<bool> is_numeric;
  is_numeric.reserve(head.size());
  for (std::size_t i = 0; i < head.size(); ++i)
    is_numeric.push_back(
        std::ranges::any_of(lines, [&](const Line& line) { return line.cells[i].value.has_value(); }));
  return is_numeric;
}

Cell times(double factor) {
  return {factor < 999.5 ? fmt::format("{:#.3g}×", factor).erase(3, factor >= 99.95 ? 1 : 0)
                         : fmt::format("{:.0f}×", factor),
          factor};
}

Cell percent(double fraction) {
  const double size = std::abs(fraction);
  return {fmt::format("{:.{}f}%", 100 * fraction,
                      size < 0.001 && size > 0 ? 2
                      : size < 0.0995          ? 1
                                               : 0),
          fraction};
}

std::string printable(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char c) { return c < ' ' || c == '\x7f'; }, ' ');
  return text;
}

std::string to_text(const Table& table) {
  std::vector<std::size_t> widths;
  widths.reserve(table.head.size());
  for (const auto& name : table.head) widths.push_back(display_width(name));
  const auto is_numeric = table.numeric_columns();
  for (const auto& line : table.lines) {
    for (std::size_t i = 0; i < line.cells.size(); ++i) {
      widths[i] = std::max(widths[i], display_width(line.cells[i].text));
    }
  }
  std::string text;
  const auto add = [&](const Table::Line& line) {
    text += line.stands_out ? "*" : " ";
    for (std::size_t i = 0; i < line.cells.size(); ++i) {
      const auto& cell = line.cells[i].text;
      const std::string padding(widths[i] - display_width(cell), ' ');
      text += " " + (is_numeric[i] ? padding + printable(cell) : printable(cell) + padding) + " ";
    }
    text.erase(text.find_last_not_of(' ') + 1) += '\n';
  };
  Table::Line head;
  for (const auto& name : table.head) head.cells.push_back({name});
  add(head);
  std::ranges::for_each(table.lines, add);
  return text;
}

std::string wrapped(const std::string& label, const std::string& text) {
  constexpr std::size_t max_width = 110;
  const auto clean = printable(text);
  std::vector<std::string_view> words;
  split_words(clean, words);
  std::string result;
  auto line = label;
  for (const auto word : words) {
    const bool is_unit = word.size() <= 4 && std::isdigit(static_cast<unsigned char>(line.back())) != 0;
    if (line.size() > label.size() && display_width(line) + display_width(word) >= max_width && !is_unit) {
      result += line + "\n";
      line.assign(label.size(), ' ');
    }
    line += (line.size() > label.size() ? " " : "") + std::string(word);
  }
  return result + line + "\n";
}

}  // namespace forerun::report
