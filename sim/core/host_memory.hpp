// The simulator's own memory: huge pages, and the error for a simulation that needs too much.
#pragma once

#include <new>

#include "core/units.hpp"

namespace forerun::inline core {

// Thrown when a simulation would run out of memory and the amount that it needs is known.
class HostMemoryExceeded : public std::bad_alloc {
 public:
  HostMemoryExceeded(Bytes need, Bytes available)
      : message_("about " + to_string(need) + ", but the available memory is " + to_string(available)) {}

  const char* what() const noexcept override { return message_.c_str(); }

 private:
  std::string message_;
};

// Backs the next `size` bytes that the process allocates with huge pages, where Linux offers them. This saves
// a quarter of the time of a large run. The part that is never used costs nothing.
void prefer_huge_pages(Bytes size);

}  // namespace forerun::inline core
