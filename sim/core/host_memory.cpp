#include "core/host_memory.hpp"

#include <malloc.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <memory>

namespace forerun::inline core {

// Grows the heap by one block, which malloc then keeps and serves all allocations from.
void prefer_huge_pages(Bytes size) {
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, -1);
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  const auto length = static_cast<std::size_t>(byte_count(size)) / page * page;
  const std::unique_ptr<void, void (*)(void*)> block(std::aligned_alloc(page, length), std::free);
  if (block) madvise(block.get(), length, MADV_HUGEPAGE);
}

}  // namespace forerun::inline core
