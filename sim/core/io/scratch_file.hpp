// A temporary file without a name, for what would not fit in memory. It is made by the first write.
#pragma once

#include <cstddef>
#include <span>

namespace forerun::inline core {

class ScratchFile {
 public:
  ScratchFile() = default;
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;
  ~ScratchFile();

  void write(std::size_t at, std::span<const std::byte> bytes);
  void read(std::size_t at, std::span<std::byte> bytes) const;

 private:
  int descriptor_ = -1;
};

}  // namespace forerun::inline core
