// Finds the JSON documents in a log, and reads them without failing on a missing or mistyped member.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "fit/logs/fields.hpp"
#include "fit/logs/log.hpp"

namespace forerun::fit::logs {

// A view of a JSON value. The view is valid only during the visit of its document.
class JsonValue {
 public:
  explicit JsonValue(const nlohmann::json* value = nullptr) : value_(value) {}

  explicit operator bool() const { return value_ != nullptr; }
  JsonValue operator[](const std::string& key) const;

  // Returns the elements of an array, with nested arrays flattened.
  std::vector<JsonValue> items() const;

  // Returns a string without its quotes, or a number as JSON writes it.
  std::string text() const;

  // Returns the members of an object that are strings or numbers.
  Fields fields() const;

 private:
  const nlohmann::json* value_;
};

// Visits each object that starts a line and has the member `key`. An object that has the key and cannot be
// parsed is counted as left out.
void each_json_object(Log& log, const std::string& key,
                      const std::function<void(const JsonValue&, const Location&)>& visit);

}  // namespace forerun::fit::logs
