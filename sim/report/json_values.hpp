// Helpers for the files that write JSON.
#pragma once

#include <nlohmann/json.hpp>
#include <optional>

namespace forerun::report {

using Json = nlohmann::ordered_json;

// Converts an optional value to JSON. A quantity is written in its base unit.
template <class T>
Json or_null(const std::optional<T>& value) {
  if constexpr (requires { value->value(); }) {
    return value ? Json(value->value()) : Json();
  } else {
    return value ? Json(*value) : Json();
  }
}

}  // namespace forerun::report
