// These operators are built into each of the recorder's libraries, and are hidden from the program.
#include <new>

#include "heap.hpp"

void* operator new(std::size_t size) {
  return forerun::record::allocate(size);
}

void operator delete(void* block) noexcept {
  forerun::record::deallocate(block);
}

void operator delete(void* block, std::size_t /*size*/) noexcept {
  forerun::record::deallocate(block);
}
