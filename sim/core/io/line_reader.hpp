// Streams a text file of any length, by lines or by words.
#pragma once

#include <filesystem>
#include <fstream>
#include <string_view>
#include <vector>

#include "core/location.hpp"

namespace forerun::inline core {

class LineReader {
 public:
  // If the file cannot be opened, the error points to `named_at`.
  explicit LineReader(const std::filesystem::path& path, const Location& named_at = {});

  // Refuses a line of over 64 MiB, and a NUL outside a comment line that starts with #.
  bool next_line();
  // Without a BOM or the line feed. It is valid until the next call of `next_line`.
  std::string_view line() const { return line_; }
  // `part` must lie within the line, or at its end.
  Location location_of(std::string_view part) const {
    return Location::at(source_, line_number_, part.data() - line_.data() + 1, part.size());
  }

 private:
  bool read_more();

  std::ifstream stream_;
  const Source* source_;
  std::vector<char> buffer_;
  std::string_view unread_;
  bool may_hold_nul_ = false;
  std::size_t line_number_ = 0;
  std::string_view line_;
};

// Skips blank lines and comments that start with #.
class WordReader {
 public:
  explicit WordReader(const std::filesystem::path& path, const Location& named_at = {})
      : lines_(path, named_at) {}

  bool next_line();
  std::string_view line() const { return lines_.line(); }
  const std::vector<std::string_view>& words() const { return words_; }
  Location location(std::size_t word = 0) const {
    return lines_.location_of(word < words_.size() ? words_[word] : line().substr(line().size()));
  }
  [[noreturn]] void fail(std::size_t word, std::string_view cause, std::string_view hint = {}) const;

 private:
  LineReader lines_;
  std::vector<std::string_view> words_;
};

}  // namespace forerun::inline core
