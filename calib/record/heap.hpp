// The recorder's own heap, which its operator new uses. The program's malloc cannot be used, because a hook
// may run in a signal handler that has interrupted the program's malloc, or within that malloc.
#pragma once

#include <cstddef>

namespace forerun::record {

void* allocate(std::size_t size);
void deallocate(void* block);

// Resets the heap in the child of a fork, where another thread may have left it locked.
void forget_heap();

}  // namespace forerun::record
