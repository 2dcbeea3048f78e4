#include "core/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <numeric>
#include <utility>

namespace forerun::inline core {
namespace {

bool is_blank(char c) {
  return c <= ' ' && (c == ' ' || c == '\t' || c == '\r' || c == '\n');
}

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const auto best = std::min({row[j] + 1, row[j - 1] + 1, diagonal + (letter == b[j - 1] ? 0 : 1)});
      diagonal = std::exchange(row[j], best);
    }
  }
  return row.back();
}

constexpr std::size_t max_compared_length = 100;

std::size_t name_distance(std::string_view name, std::string_view other) {
  return edit_distance(lower_case(name.substr(0, max_compared_length)), lower_case(other));
}

const std::string& nearest_name(std::string_view name, const std::vector<std::string>& known) {
  return *std::ranges::min_element(known, {}, [&](const auto& other) { return name_distance(name, other); });
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string lower(text);
  std::ranges::transform(lower, lower.begin(),
                         [](char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; });
  return lower;
}

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

void split_words(std::string_view line, std::vector<std::string_view>& words) {
  words.clear();
  for (std::size_t k = 0; k < line.size(); ++k) {
    const auto start = k;
    while (k < line.size() && !is_blank(line[k])) ++k;
    if (k > start) words.emplace_back(&line[start], k - start);
  }
}

std::string single_spaced(std::string_view text) {
  std::vector<std::string_view> words;
  split_words(text, words);
  std::string joined;
  for (const auto word : words) joined.append(joined.empty() ? "" : " ").append(word);
  return joined;
}

std::optional<double> parse_number(std::string_view text) {
  const auto* const last = text.data() + text.size();
  // Nearly all numbers in a trace are short integers, which parse several times faster.
  constexpr std::size_t max_digits = 18;
  std::int64_t whole = 0;
  const auto* digit = text.data();
  for (; text.size() <= max_digits && digit != last && *digit >= '0' && *digit <= '9'; ++digit)
    whole = 10 * whole + (*digit - '0');
  if (digit == last && !text.empty()) return static_cast<double>(whole);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), last, value);
  if (error != std::errc() || end != last || !std::isfinite(value)) return std::nullopt;
  return value;
}

std::string join_words(const std::vector<std::string>& items, std::string_view conjunction) {
  std::string text;
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (i > 0) text += i + 1 < items.size() ? ", " : fmt::format(" {} ", conjunction);
    text += items[i];
  }
  return text;
}

std::string shell_quoted(std::string_view word) {
  std::string text = "'";
  for (const char letter : word) text += letter == '\'' ? "'\\''" : std::string(1, letter);
  return text + "'";
}

std::string format_integer(std::int64_t count) {
  auto digits = std::to_string(count);
  for (auto k = std::ssize(digits) - 3; k > 0; k -= 3) digits.insert(k, ",");
  return digits;
}

std::string format_count(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", format_integer(count), noun, count == 1 ? "" : "s");
}

std::optional<std::string> close_match(std::string_view name, const std::vector<std::string>& known) {
  if (known.empty()) return std::nullopt;
  const auto& nearest = nearest_name(name, known);
  const auto limit = (std::min(name.size(), max_compared_length) + 2) / 3;
  return name_distance(name, nearest) <= limit ? std::optional(nearest) : std::nullopt;
}

std::string suggest(std::string_view name, const std::vector<std::string>& known) {
  constexpr std::size_t max_choices = 24;
  if (known.empty()) return {};
  if (const auto match = close_match(name, known)) return fmt::format("did you mean {}?", *match);
  if (known.size() > max_choices) return "the nearest valid name is " + nearest_name(name, known);
  return "expected " + join_words(known, "or");
}

}  // namespace forerun::inline core
