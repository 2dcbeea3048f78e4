// Detects statically linked programs. The recorder also includes this file.
#pragma once

#include <elf.h>
#include <fcntl.h>
#include <unistd.h>

#include <cstdint>
#include <cstring>

namespace forerun::inline core {

// A program without an ELF interpreter has no dynamic loader, so nothing can be preloaded into it. A shared
// library has no interpreter either, and is told apart by having no entry point.
inline bool is_statically_linked(const char* program) {
  const int file = open(program, O_RDONLY | O_CLOEXEC);
  const auto read_at = [&](std::uint64_t offset, auto& part) {
    return pread(file, &part, sizeof part, static_cast<off_t>(offset)) == sizeof part;
  };
  Elf64_Ehdr header{};
  bool is_static =
      read_at(0, header) && std::memcmp(header.e_ident, ELFMAG, SELFMAG) == 0 && header.e_entry != 0;
  Elf64_Phdr segment{};
  for (int i = 0;
       is_static && i < header.e_phnum && read_at(header.e_phoff + i * header.e_phentsize, segment); ++i)
    is_static = segment.p_type != PT_INTERP;
  close(file);
  return is_static;
}

}  // namespace forerun::inline core
