// Memory for a simulation, which walks all over it.
#pragma once

#include <new>

#include "core/units.hpp"

namespace forerun::inline core {

// Memory would run out, and it is known by how much.
class HostMemoryExceeded : public std::bad_alloc {
 public:
  HostMemoryExceeded(Bytes need, Bytes at_hand)
      : figures_("about " + to_string(need) + ", against " + to_string(at_hand)) {}

  const char* what() const noexcept override { return figures_.c_str(); }

 private:
  std::string figures_;
};

// Has the next so many bytes that the process takes lie in huge pages, where Linux offers them. That saves a
// quarter of a large run's time. What it does not use costs nothing.
void prefer_huge_pages(Bytes size);

}  // namespace forerun::inline core
