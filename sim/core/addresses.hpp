// Pointers to the items of a container.
#pragma once

#include <vector>

namespace forerun::inline core {

// Returns the addresses of a container's items, so that they can be sorted or filtered without being copied.
template <class Container>
auto addresses_of(const Container& items) {
  std::vector<const typename Container::value_type*> addresses;
  addresses.reserve(items.size());
  for (const auto& item : items) addresses.push_back(&item);
  return addresses;
}

}  // namespace forerun::inline core
