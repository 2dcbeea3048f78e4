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

// Reads a whole file of at most 64 MiB. If the file cannot be opened, the error points to `named_at`.
const Source* read_source(const std::filesystem::path& path, const Location& named_at = {});

// Reads the first 16 KiB of a file, which is enough to detect its format.
std::string read_head(const std::filesystem::path& path, const Location& named_at = {});

// Replaces the file atomically, so that a full disk or a killed process leaves the old file intact.
void write_file(const std::filesystem::path& path, std::string_view content);
void write_file(const std::filesystem::path& path, const std::function<void(std::ostream&)>& write);
void make_folder(const std::filesystem::path& path);

// Resolves a path relative to the file in which it was written, which `where` names.
std::filesystem::path resolve_path(std::string_view path, const Location& where);

// These functions return the folder of the shipped files of one kind, such as "platforms", and the names in
// that folder.
std::filesystem::path shipped_folder(std::string_view kind);
std::vector<std::string> shipped_names(std::string_view kind);

// Returns the folder that holds the recorder and the benchmarks.
std::filesystem::path library_folder();

// Resolves `name` as a path, or else as the name of a shipped file of that kind.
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
