// Reading and writing the user's files, and finding the shipped ones. Text is UTF-8, with or without a BOM.
#pragma once

#include <filesystem>
#include <fstream>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "core/location.hpp"

namespace forerun::inline core {

// A whole file of at most 64 MiB. `named_at` is blamed when it cannot be opened.
const Source* read_source(const std::filesystem::path& path, const Location& named_at = {});

// The first few kilobytes, for telling formats apart.
std::string read_head(const std::filesystem::path& path, const Location& named_at = {});

// The file is replaced whole or not at all, also when the disk fills or the process is killed.
void write_file(const std::filesystem::path& path, std::string_view content);
void write_file(const std::filesystem::path& path, const std::function<void(std::ostream&)>& write);
void make_folder(const std::filesystem::path& path);

// A path written at `where` is relative to the file that it was written in.
std::filesystem::path resolve_path(std::string_view path, const Location& where);

// The folder of shipped files of one kind, such as "platforms", and the names in it.
std::filesystem::path shipped_folder(std::string_view kind);
std::vector<std::string> shipped_names(std::string_view kind);

// Where the recorder and the benchmarks lie.
std::filesystem::path library_folder();

// The file that `name` stands for: a path, or else a shipped name of that kind.
std::filesystem::path find_input(std::string_view name, std::string_view kind, const Location& where = {});

// Streams the lines of a file as words, skipping blank lines and comments that start with #.
class WordReader {
 public:
  explicit WordReader(const std::filesystem::path& path, const Location& named_at = {});

  bool next_line();
  std::string_view line() const { return line_; }
  const std::vector<std::string_view>& words() const { return words_; }
  Location location(std::size_t word = 0) const;
  [[noreturn]] void fail(std::size_t word, std::string_view cause, std::string_view hint = {}) const;

 private:
  std::ifstream stream_;
  const Source* source_;
  std::size_t line_number_ = 0;
  std::string line_;
  std::vector<std::string_view> words_;
};

}  // namespace forerun::inline core
