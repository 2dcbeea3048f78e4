#pragma once

#include <vector>

namespace forerun::inline core {

// For sorting or picking among a container's items without copying them.
template <class Container>
auto addresses_of(const Container& items) {
  std::vector<const typename Container::value_type*> addresses;
  addresses.reserve(items.size());
  for (const auto& item : items) addresses.push_back(&item);
  return addresses;
}

}  // namespace forerun::inline core
