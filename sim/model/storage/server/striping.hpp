// Finds the objects of a striped file that an access touches. Stripe N lies in object N modulo the stripe
// count.
#pragma once

#include <vector>

#include "core/units.hpp"

namespace forerun::model {

struct StripeLayout {
  Bytes size;
  int count;
  int pool = 0;  // 0 for the file system's main targets
};

// Every `step`-th object from `first`, wrapping around, that each get the same number of bytes.
struct ObjectRun {
  int first;
  int count;
  Bytes bytes;
  int step = 1;

  bool operator==(const ObjectRun&) const = default;
};

// Returns at most five runs, however large the access is.
std::vector<ObjectRun> plan_stripes(StripeLayout layout, Bytes offset, Bytes bytes);

// Plans several calls at a stride, which move `bytes` together. The objects that they touch get equal shares.
std::vector<ObjectRun> plan_strided(StripeLayout layout, Bytes offset, Bytes bytes, double calls,
                                    Bytes stride);

// The number of objects that one call of this size touches, if it starts at the beginning of a stripe.
double objects_per_call(StripeLayout layout, Bytes bytes);

}  // namespace forerun::model
