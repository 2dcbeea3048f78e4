// Which objects of a striped file an access touches. Stripe N of a file lies in object N modulo the stripe
// count.
#pragma once

#include <vector>

#include "core/units.hpp"

namespace forerun::model {

struct StripeLayout {
  Bytes size;
  int count;
};

// Objects that each get the same number of bytes. They follow `first` round the stripe count.
struct ObjectRun {
  int first;
  int count;
  Bytes bytes;

  bool operator==(const ObjectRun&) const = default;
};

// At most five runs, however large the access is.
std::vector<ObjectRun> plan_stripes(StripeLayout layout, Bytes offset, Bytes bytes);

}  // namespace forerun::model
