// The platform and the workload of one design as trees, so that a study's expressions can read their values
// without a simulation.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "config/document.hpp"
#include "config/formula.hpp"

namespace forerun::study {

struct InputValue {
  double value = 0;
  Dimension dimension = Dimension::none;

  // Formats the value in base units, as valid input.
  std::string text() const;
};

class Inputs {
 public:
  // `named_values` holds the study's parameters and any other named values. The workload may be null.
  Inputs(Node platform, Node workload, Node named_values);

  // Applies overrides. A value may be an expression of the study's parameters and of other paths. Such
  // expressions are applied after the plain values, in dependency order.
  void change(std::vector<Override> changes);

  // Returns all overrides that `change` has applied, with the names in their expressions replaced by values.
  const std::vector<Override>& overrides() const { return applied_; }

  // Returns whether `value_at` is responsible for the name. `value_at` may still throw for it.
  bool is_known(std::string_view name) const;

  // Returns the value at a path such as "platform.nodes", or else the default for that path.
  InputValue value_at(std::string_view path, const Location& where) const;

  double evaluate(const Node& expression, const Declaration& kind,
                  const std::map<std::string, double>& extra_values = {}) const;

 private:
  bool mentions_known(const Node& value) const;
  Node substituted(Node value) const;
  void apply(const std::vector<Override>& changes);
  std::optional<InputValue> machine_total(std::string_view path, const Location& where) const;

  Node platform_;
  Node workload_;
  Node named_values_;
  std::vector<Override> applied_;
};

// Appends the path of every scalar under `node`.
void list_paths(const Node& node, const std::string& path, std::vector<std::string>& paths);

}  // namespace forerun::study
