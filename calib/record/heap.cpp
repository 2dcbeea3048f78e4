#include "heap.hpp"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <memory>
#include <mutex>
#include <new>

namespace forerun::record {
namespace {

// Blocks have the sizes 2^order, and return to the free list of their order.
struct alignas(std::max_align_t) Header {
  Header* next;
  int order;
};

struct Heap {
  std::mutex mutex;
  std::array<Header*, 64> free{};
};

constinit Heap heap;

void refill(int order) {
  const std::size_t size = std::size_t{1} << order;
  const std::size_t length = std::max<std::size_t>(size, 1U << 14U);
  const long address =
      syscall(SYS_mmap, 0, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (address == -1) throw std::bad_alloc();
  for (std::size_t i = 0; i < length; i += size)
    heap.free[order] = new (std::bit_cast<char*>(address) + i) Header{heap.free[order], order};
}

}  // namespace

void* allocate(std::size_t size) {
  const auto order = static_cast<int>(std::bit_width(size + sizeof(Header) - 1));
  const std::lock_guard lock(heap.mutex);
  if (heap.free[order] == nullptr) refill(order);
  Header* const header = heap.free[order];
  heap.free[order] = header->next;
  return header + 1;
}

void deallocate(void* block) {
  if (block == nullptr) return;
  Header* const header = static_cast<Header*>(block) - 1;
  const std::lock_guard lock(heap.mutex);
  header->next = heap.free[header->order];
  heap.free[header->order] = header;
}

void forget_heap() {
  std::construct_at(&heap);
}

}  // namespace forerun::record
