#include "fit/logs/prefixes.hpp"

#include <algorithm>
#include <array>
#include <regex>
#include <sstream>

#include "core/io/lines.hpp"
#include "core/text.hpp"

namespace forerun::fit::logs {
namespace {

constexpr std::size_t max_prefix_length = 200;

// Removes the labels of srun --label, Open MPI's --tag-output, MPICH's -prepend-rank and kubectl's --prefix,
// and the timestamps of kubectl, docker and CI runners, alone or in combination.
void remove_known_prefixes(std::string& line) {
  static const std::regex known(
      R"((?: {0,7}\d{1,7}: | {0,16}\[[^\]]{1,80}\]<std(?:out|err)>:|\[\d{1,7}\] |\[pod/[^\]]{1,160}\] )"
      R"(|\[?\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:[.,]\d{1,9})?(?:Z|[+-]\d\d:?\d\d)?\]?(?:\s|$)){1,3})");
  std::smatch found;
  if (std::regex_search(line, found, known, std::regex_constants::match_continuous))
    line.erase(0, found.length());
}

// Looks for words that a tool prints at the very start of a line, and returns the text before them, which
// something else must have added.
std::string_view text_before_first_words(std::string_view line) {
  constexpr std::array<std::string_view, 11> first_words{
      "# OSU ",  "# Benchmarking ", "# nThread ",        "# Using devices", "IOR-",          "mdtest-",
      "[RESULT", "\"fio version\"", "Run status group ", "IO500 version",   "-- started at "};
  for (const auto words : first_words) {
    const auto pos = line.substr(0, max_prefix_length).find(words);
    const bool needs_banner = words.ends_with('-');
    const bool is_banner = line.find("Coordinated Test") != std::string_view::npos ||
                           line.find("was launched") != std::string_view::npos;
    if (pos != std::string_view::npos && (!needs_banner || is_banner)) return trimmed(line.substr(0, pos));
  }
  return {};
}

// Returns the length of the start of `line` that equals `prefix` apart from numbers and spaces, or 0.
std::size_t matching_prefix_length(std::string_view prefix, std::string_view line) {
  const auto line_length = line.size();
  const auto skip = [](std::string_view& text, std::string_view letters) {
    const auto count = std::min(text.find_first_not_of(letters), text.size());
    text.remove_prefix(count);
    return count > 0;
  };
  while (!prefix.empty()) {
    skip(prefix, " \t");
    skip(line, " \t");
    if (skip(prefix, "0123456789")) {
      if (!skip(line, "0123456789")) return 0;
    } else if (line.starts_with(prefix.front())) {
      prefix.remove_prefix(1);
      line.remove_prefix(1);
    } else {
      return 0;
    }
  }
  return line_length - line.size();
}

// Any other prefix, such as pdsh's host name, is learned from a line whose own start is known. It counts as
// a prefix only if the next line has it too.
std::string detect_prefix(const std::vector<std::string>& lines) {
  for (std::size_t i = 0; i + 1 < lines.size(); ++i) {
    const auto prefix = text_before_first_words(lines[i]);
    if (prefix.empty() || prefix == "{" || prefix.ends_with('"')) continue;
    if (matching_prefix_length(prefix, lines[i + 1]) > 0) return std::string(prefix);
  }
  return {};
}

}  // namespace

const Source* without_prefixes(const Source* log) {
  std::vector<std::string> lines;
  std::istringstream stream(log->text);
  for (std::string line; std::getline(stream, line);) {
    strip_formatting(line);
    lines.emplace_back(without_bom(line));
    remove_known_prefixes(lines.back());
  }
  const auto prefix = detect_prefix(lines);
  std::string text;
  for (const auto& line : lines) text.append(line, matching_prefix_length(prefix, line)).push_back('\n');
  return text == log->text ? log : Source::keep({.name = log->name, .text = std::move(text)});
}

}  // namespace forerun::fit::logs
