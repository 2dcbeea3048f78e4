#include "cli/outputs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>
#include <regex>

#include "core/error.hpp"
#include "core/io/files.hpp"
#include "core/io/input_files.hpp"

namespace forerun::cli {
namespace {

namespace fs = std::filesystem;

// This function bypasses core/io/files.hpp, which would register the file as an input.
std::string read_file_start(const fs::path& path) {
  constexpr std::uintmax_t max_bytes = 64U << 20U;
  std::string text(std::min(fs::file_size(path), max_bytes), '\0');
  std::ifstream(path, std::ios::binary).read(text.data(), std::ssize(text));
  return text;
}

void require_replaceable(const OutputFile& output, const OutputClaim::Signature& is_own_output) {
  const auto& path = output.path;
  require_not_input(path);
  if (output.may_replace || fs::is_empty(path) ||
      (is_own_output != nullptr && is_own_output(read_file_start(path))))
    return;
  throw InputError({},
                   path.string() + " already exists" +
                       (is_own_output != nullptr ? ", and this command did not write it" : ""),
                   "add --force to replace it");
}

}  // namespace

OutputClaim::OutputClaim(const OutputFile& output, const Signature& is_own_output) {
  std::error_code error_code;
  if (fs::is_directory(output.path, error_code))
    throw InputError({}, "cannot write " + output.path.string() + ": it is a folder");
  if (fs::is_regular_file(output.path, error_code)) require_replaceable(output, is_own_output);
  for (auto folder = output.path.parent_path(); folder.has_relative_path() && !fs::exists(folder, error_code);
       folder = folder.parent_path())
    created_folders_.push_back(folder);
  if (output.path.has_parent_path()) make_folder(output.path.parent_path());
}

OutputClaim::~OutputClaim() {
  std::error_code not_empty;
  for (const auto& folder : created_folders_) fs::remove(folder, not_empty);
}

void require_replaceable_folder(const OutputFile& folder, const std::string& own_names) {
  std::error_code error_code;
  if (!fs::exists(folder.path, error_code)) return;
  const std::regex pattern(own_names);
  const auto is_part = [&](const fs::directory_entry& entry) {
    return entry.is_regular_file() && std::regex_match(entry.path().filename().string(), pattern);
  };
  if (!fs::is_directory(folder.path) ||
      !std::all_of(fs::directory_iterator(folder.path), fs::directory_iterator(), is_part))
    throw InputError({}, fmt::format("the trace's files would go in {}, which exists", folder.path.string()),
                     "choose another name");
  require_replaceable(folder, nullptr);
}

void require_distinct(const fs::path& first_path, const fs::path& second_path) {
  if (first_path.empty() || second_path.empty()) return;
  std::error_code error_code;
  const auto resolved = [&](const fs::path& path) {
    return fs::weakly_canonical(fs::absolute(path), error_code);
  };
  if (resolved(first_path) == resolved(second_path))
    throw InputError({},
                     "cannot write " + first_path.string() + ": the command also names it as another output");
}

}  // namespace forerun::cli
