// Converts the fields of a record to values. Each function throws Malformed for a field that is out of range.
#pragma once

#include <limits>

#include "traces/native/format/decoder.hpp"

namespace forerun::traces::native {

inline Field within(Field field, Field low, Field high) {
  if (field < low || field > high) throw Malformed("a field is out of range");
  return field;
}

inline int integer(Field field, int low = 0) {
  return static_cast<int>(within(field, low, std::numeric_limits<int>::max()));
}

template <class Choice>
Choice choice(Field field, Choice last) {
  return static_cast<Choice>(within(field, 0, static_cast<Field>(last)));
}

template <class Quantity>
Quantity amount(Field field) {
  const double value = to_amount(field);
  if (!(value >= 0 && value <= 1e40)) throw Malformed("an amount is out of range");
  return Quantity(value);
}

}  // namespace forerun::traces::native
