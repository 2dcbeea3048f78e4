#include "fit/logs/log_lines.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/error.hpp"
#include "core/text.hpp"
#include "fit/logs/job_size.hpp"

namespace forerun::fit::logs {

bool LogLines::next() {
  // std::regex recurses on each character, so a very long line would overflow the stack.
  constexpr std::size_t max_line_length = 2000;
  while (!rest_.empty()) {
    const auto end = std::min(rest_.find('\n'), rest_.size() - 1);
    with_case = single_spaced(rest_.substr(0, end + 1)).substr(0, max_line_length);
    rest_.remove_prefix(end + 1);
    ++number_;
    line = lower_case(with_case);
    if (!line.empty()) return true;
  }
  return false;
}

bool LogLines::search(const char* pattern, std::regex_constants::match_flag_type flags) {
  static std::map<const char*, std::regex> compiled;
  return std::regex_search(line, match_, compiled.try_emplace(pattern, pattern).first->second, flags);
}

double LogLines::number(int group) const {
  const auto value = parse_number(word(group));
  if (!value) throw InputError(here(), word(group) + " is not a number");
  return *value;
}

int LogLines::count(int group) const {
  return clamp_to_rank_count(number(group));
}

std::vector<std::string> LogLines::words() const {
  return words_of(line);
}

std::vector<std::string> words_of(std::string_view text) {
  std::vector<std::string_view> views;
  split_words(text, views);
  return {views.begin(), views.end()};
}

std::optional<Bytes> binary_size(std::string_view text) {
  static const std::regex size(R"(([\d.]+) ?(?:([kmgtp])i?)?(?:b|bytes)?)");
  const auto lower = lower_case(text.substr(0, 40));
  std::smatch parts;
  if (!std::regex_match(lower, parts, size)) return std::nullopt;
  const auto number = parse_number(parts.str(1));
  const auto power = parts[2].matched ? std::string_view(" kmgtp").find(parts.str(2)) : 0;
  return number ? std::optional(Bytes(std::round(*number * std::pow(1024, power)))) : std::nullopt;
}

}  // namespace forerun::fit::logs
