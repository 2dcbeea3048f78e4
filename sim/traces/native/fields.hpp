// Converts the fields of a record to values. Each function throws Malformed for a field that is out of range.
#pragma once

#include <limits>

#include "traces/native/format/decoder.hpp"

namespace forerun::traces::native {

inline Field checked_range(Field field, Field low, Field high) {
  if (field < low || field > high) throw Malformed("a field is out of range");
  return field;
}

inline int checked_int(Field field, int low = 0) {
  return static_cast<int>(checked_range(field, low, std::numeric_limits<int>::max()));
}

template <class Choice>
Choice checked_enum(Field field, Choice last) {
  return static_cast<Choice>(checked_range(field, 0, static_cast<Field>(last)));
}

template <class Quantity>
Quantity checked_quantity(Field field) {
  const double value = to_amount(field);
  if (!(value >= 0 && value <= 1e40)) throw Malformed("an amount is out of range");
  return Quantity(value);
}

}  // namespace forerun::traces::native
