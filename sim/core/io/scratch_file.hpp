// An unnamed temporary file for data that does not fit in memory. The first write creates the file.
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

  void write(std::size_t pos, std::span<const std::byte> bytes);
  void read(std::size_t pos, std::span<std::byte> bytes) const;

 private:
  int descriptor_ = -1;
};

}  // namespace forerun::inline core
