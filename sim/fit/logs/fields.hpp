// Named values from a log: the cells of a row under their header, or the members of a JSON object.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/location.hpp"

namespace forerun::fit::logs {

// Names are in lower case.
class Fields {
 public:
  Fields() = default;

  // Of two columns with the same name, the first is kept.
  Fields(const std::vector<std::string>& header, const std::vector<std::string>& cells);

  void set(const std::string& name, std::string value) { values_[name] = std::move(value); }

  // Adds the values of `other` that this object lacks.
  void inherit(const Fields& other) { values_.insert(other.values_.begin(), other.values_.end()); }

  bool empty() const { return values_.empty(); }
  bool has(const std::string& name) const { return values_.contains(name); }

  // Returns an empty string for a missing value.
  std::string text(const std::string& name) const { return has(name) ? values_.at(name) : ""; }
  std::optional<double> number(const std::string& name) const;
  std::optional<int> count(const std::string& name) const;

  // Returns whether an option is present with any value but 0.
  bool is_on(const std::string& name) const { return has(name) && number(name) != 0.0; }

 private:
  std::map<std::string, std::string> values_;
};

// Returns the first of the first `count` cells that is not a number, or an empty string if that cell is
// missing. Returns nothing if all are numbers.
std::optional<std::string> first_non_number(const std::vector<std::string>& cells, std::size_t count);

// Visits the rows of the CSV tables in a log whose header has the column `key`, and returns whether there is
// such a header. Lines with fewer than half of the header's cells are treated as other output.
bool each_csv_row(const Source* source, const std::string& key,
                  const std::function<void(const Fields&, const Location&)>& visit);

}  // namespace forerun::fit::logs
