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

// Opens a regular file, and registers it as an input.
std::ifstream open_input(const std::filesystem::path& path, const Location& named_at = {});

// The start of a file that is enough to detect its format, and a function that reads it.
constexpr std::size_t head_size = 16U << 10U;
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

}  // namespace forerun::inline core
