// Allocators of GPU memory. Each gets segments from the driver and cuts blocks from them, by its own rules:
//   direct   as cudaMalloc: whole pages of 2 MiB, with requests of up to 1 MiB packed into them
//   arena    as RELION (src/acc/cuda/custom_allocator.cuh): one segment, first fit, and a hole must be larger
//   caching  as PyTorch (c10/cuda/CUDACachingAllocator.cpp): best fit in a stream's small or large segments
//   pooled   four size classes to each doubling, each with its own segments
// The driver maps pages, so its own memory does not fragment. When it has too little, an allocator returns
// its empty segments and tries again.
#pragma once

#include <string_view>

#include "model/gpu/heap.hpp"
#include "ops/kinds.hpp"

namespace forerun::model {

class Allocator {
 public:
  // What the driver of one GPU has left, and has given out.
  struct Driver {
    std::int64_t free = 0;
    std::int64_t given = 0;
    std::int64_t segments = 0;
    std::int64_t calls = 0;
  };

  struct Block {
    Region region;
    Heap* heap;
  };

  struct Policy;

  // `arena` is the size of that allocator's segment, and means nothing to the others.
  Allocator(std::string_view name, Driver& driver, std::int64_t arena);

  std::optional<Block> allocate(std::int64_t size, StreamNumber stream);
  void free(const Block& block);

  std::int64_t in_blocks() const { return in_blocks_; }
  std::int64_t reserved() const { return reserved_; }
  // All that is not in blocks and that it has or could get, and the most of that in one piece.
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
