// Finds the objects of a striped file that an access touches. Stripe N lies in object N modulo the stripe
// count.
#pragma once

#include <vector>

#include "core/units.hpp"

namespace forerun::model {

struct StripeLayout {
  Bytes size;
  int count;
};

// Consecutive objects from `first`, wrapping around, that each get the same number of bytes.
struct ObjectRun {
  int first;
  int count;
  Bytes bytes;

  bool operator==(const ObjectRun&) const = default;
};

// Returns at most five runs, however large the access is.
std::vector<ObjectRun> plan_stripes(StripeLayout layout, Bytes offset, Bytes bytes);

}  // namespace forerun::model
