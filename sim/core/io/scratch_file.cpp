#include "core/io/scratch_file.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>

#include "core/error.hpp"

namespace forerun::inline core {
namespace {

[[noreturn]] void fail() {
  throw InputError(
      {}, fmt::format("cannot write or read the temporary file for the trace: {}", std::strerror(errno)),
      "set TMPDIR to a folder with enough free space");
}

}  // namespace

ScratchFile::~ScratchFile() {
  if (descriptor_ >= 0) close(descriptor_);
}

void ScratchFile::write(std::size_t pos, std::span<const std::byte> bytes) {
  if (descriptor_ < 0) {
    std::error_code error_code;
    const auto folder = std::filesystem::temp_directory_path(error_code);
    errno = error_code.value();
    std::string name = folder / "forerun-XXXXXX";
    if (error_code || (descriptor_ = mkstemp(name.data())) < 0) fail();
    unlink(name.c_str());
  }
  errno = ENOSPC;  // A short write does not set errno.
  if (pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(pos)) != std::ssize(bytes)) fail();
}

void ScratchFile::read(std::size_t pos, std::span<std::byte> bytes) const {
  if (pread(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(pos)) != std::ssize(bytes)) fail();
}

}  // namespace forerun::inline core
