// Decides, before any work is done, whether a command may write a file. An input is never overwritten. Any
// other file is overwritten only with --force, or if the same command wrote it.
#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace forerun::cli {

struct OutputFile {
  std::filesystem::path path;
  bool may_replace = false;
};

class OutputClaim {
 public:
  using Signature = std::function<bool(std::string_view text)>;

  // Throws InputError if the file may not be written, and otherwise creates its folder. An empty path claims
  // nothing.
  explicit OutputClaim(const OutputFile& output, const Signature& is_own_output = nullptr);
  OutputClaim(const OutputClaim&) = delete;
  OutputClaim& operator=(const OutputClaim&) = delete;

  // Removes the folders that the constructor created, if they are still empty.
  ~OutputClaim();

 private:
  std::vector<std::filesystem::path> created_folders_;  // innermost folder first
};

// Checks a folder that an export will fill. --force replaces the folder only if the names of all its files
// match the regular expression `own_names`.
void require_replaceable_folder(const OutputFile& folder, const std::string& own_names);

// Rejects two outputs of one command that are the same file.
void require_distinct(const std::filesystem::path& first_path, const std::filesystem::path& second_path);

}  // namespace forerun::cli
