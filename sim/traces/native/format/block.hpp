// A trace file is a sequence of blocks. Each block has a header and compressed records, and can be checked
// and read by itself, so a truncated file is valid up to its last whole block.
#pragma once

#include <bit>
#include <cstdint>
#include <string_view>

#define XXH_INLINE_ALL
#include <xxhash.h>

namespace forerun::traces::native {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view magic{
    "\x89"
    "forerun",
    8};
constexpr std::uint32_t format_version = 1;
constexpr std::uint32_t max_block = 1U << 28U;

inline std::uint32_t checksum(const void* data, std::size_t size) {
  return XXH32(data, size, 0);
}

struct BlockHeader {
  // A file that holds a whole trace says so in every block, and marks its last one.
  enum Flag : std::uint32_t { whole_trace = 1, last = 2 };

  char mark[magic.size()];
  std::uint32_t version;
  std::uint32_t flags;
  std::uint64_t process;
  std::uint32_t number;  // among the blocks of that process, from 0
  std::uint32_t packed_size;
  std::uint32_t records_size;
  std::uint32_t timings_size;
  std::uint32_t packed_checksum;
  std::uint32_t own_checksum;

  std::uint32_t sum() const { return checksum(this, sizeof *this - sizeof own_checksum); }
};
static_assert(sizeof(BlockHeader) == 48);

}  // namespace forerun::traces::native
