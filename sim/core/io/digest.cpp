#include "core/io/digest.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <array>
#include <fstream>
#include <set>

namespace forerun::inline core {

namespace fs = std::filesystem;

Digest& Digest::add(std::string_view text) {
  const auto part = XXH3_128bits(text.data(), text.size());
  const std::array<std::uint64_t, 4> chain{high_, low_, part.high64, part.low64};
  const auto whole = XXH3_128bits(chain.data(), sizeof chain);
  high_ = whole.high64;
  low_ = whole.low64;
  return *this;
}

Digest& Digest::add_file(const fs::path& path) {
  if (fs::is_directory(path)) {
    const std::set<fs::path> entries{fs::directory_iterator(path), fs::directory_iterator()};
    for (const auto& entry : entries) add(entry.filename().string()).add_file(entry);
    return *this;
  }
  std::string block(64U << 10U, '\0');
  for (std::ifstream file(path, std::ios::binary); file;) {
    file.read(block.data(), std::ssize(block));
    add(std::string_view(block).substr(0, file.gcount()));
  }
  return *this;
}

std::string Digest::hex() const {
  return fmt::format("{:016x}{:016x}", high_, low_);
}

}  // namespace forerun::inline core
