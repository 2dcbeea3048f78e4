// A 128-bit fingerprint of a sequence of texts and files. It detects edits, but is not cryptographically
// secure.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

namespace forerun::inline core {

class Digest {
 public:
  Digest& add(std::string_view text);

  // Adds a file's content but not its path. For a folder, adds the names and contents of all files under it.
  Digest& add_file(const std::filesystem::path& path);

  std::string hex() const;

 private:
  std::uint64_t high_ = 0;
  std::uint64_t low_ = 0;
};

}  // namespace forerun::inline core
