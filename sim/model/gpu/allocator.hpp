// Allocators of GPU memory. Each gets segments from the driver and divides them into blocks, by its own
// rules:
//   direct   as cudaMalloc: whole pages of 2 MiB, with requests of up to 1 MiB packed into them
//   arena    as RELION (src/acc/cuda/custom_allocator.cuh): one segment, first fit, and a hole must be larger
//   caching  as PyTorch (c10/cuda/CUDACachingAllocator.cpp): best fit in a stream's small or large segments
//   pooled   four size classes to each doubling, each with its own segments
// The driver maps pages, so its own memory does not fragment. If the driver has too little memory, an
// allocator returns its empty segments and tries again.
#pragma once

#include <string_view>

#include "model/gpu/heap.hpp"
#include "ops/kinds.hpp"

namespace forerun::model {

class Allocator {
 public:
  // The memory that the driver of one GPU has left, and that it has given out.
  struct Driver {
    std::int64_t free = 0;
    std::int64_t given = 0;  // the bytes that allocators hold
    std::int64_t segments = 0;
    std::int64_t calls = 0;
  };

  struct Block {
    Region region;
    Heap* heap;
  };

  struct Policy;

  // `arena` is the size of the arena allocator's segment. The other allocators ignore it.
  Allocator(std::string_view name, Driver& driver, std::int64_t arena);

  std::optional<Block> allocate(std::int64_t size, StreamNumber stream);
  void free(const Block& block);

  std::int64_t in_blocks() const { return in_blocks_; }
  std::int64_t reserved() const { return reserved_; }
  // The memory outside blocks that the allocator holds or could get, and the largest contiguous piece of it.
  std::int64_t free_bytes() const;
  std::int64_t largest_hole() const;

 private:
  bool add_segment(Heap& heap, std::int64_t size);
  void release_empty(Heap& heap);

  const Policy& policy_;
  Driver& driver_;
  std::map<std::int64_t, Heap> heaps_;
  std::int64_t next_address_ = 0;
  std::int64_t in_blocks_ = 0;
  std::int64_t reserved_ = 0;
};

}  // namespace forerun::model
