// Steps through the lines of a log, and matches patterns against the current line.
#pragma once

#include <regex>

#include "fit/logs/log.hpp"

namespace forerun::fit::logs {

class LogLines {
 public:
  explicit LogLines(const Source* source) : source_(source), rest_(source->text) {}

  // Moves to the next line that is not blank, and returns false at the end.
  bool next();

  bool contains(std::string_view part) const { return line.find(part) != std::string::npos; }

  // After a match, its groups are `word(1)` and so on. The pattern must be a string literal.
  bool has(const char* pattern) { return search(pattern, std::regex_constants::match_default); }
  bool starts_with(const char* pattern) { return search(pattern, std::regex_constants::match_continuous); }

  std::string word(int group) const { return match_[group]; }
  std::string word_with_case(int group) const {
    return with_case.substr(match_.position(group), match_.length(group));
  }
  double number(int group) const;
  int count(int group) const;

  std::vector<std::string> words() const;
  Location here() const { return Location::at(source_, number_, 0); }

  std::string line;       // in lower case and with single spaces
  std::string with_case;  // with single spaces

 private:
  bool search(const char* pattern, std::regex_constants::match_flag_type flags);

  const Source* source_;
  std::string_view rest_;
  std::smatch match_;
  std::size_t number_ = 0;
};

std::vector<std::string> words_of(std::string_view text);

// Reads a size such as "4k", "1 MiB" or "47008 bytes" in powers of 1,024, as the storage benchmarks do.
std::optional<Bytes> binary_size(std::string_view text);

}  // namespace forerun::fit::logs
