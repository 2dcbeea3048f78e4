// The platform and the workload of one design as trees, so that a study's expressions can read their figures
// without a simulation.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "config/document.hpp"
#include "config/formula.hpp"

namespace forerun::study {

struct Figure {
  double value = 0;
  Dimension dimension = Dimension::none;

  // In base units, as input.
  std::string text() const;
};

class Inputs {
 public:
  // `own` holds the study's parameters and whatever else is known by name. The workload may be null.
  Inputs(Node platform, Node workload, Node own);

  // A value may be an expression of the study's parameters and of other paths. Those come after the plain
  // values, and after one another as they need.
  void change(std::vector<Override> changes);

  // All that `change` has applied, with such expressions worked out.
  const std::vector<Override>& overrides() const { return applied_; }

  // Whether `figure` answers for the name, be it with an error.
  bool is_known(std::string_view name) const;

  // The value at a path such as "platform.nodes", or else its default.
  Figure figure(std::string_view path, const Location& where) const;

  double evaluate(const Node& expression, const Declaration& kind,
                  const std::map<std::string, double>& more = {}) const;

 private:
  bool mentions_known(const Node& value) const;
  Node worked_out(Node value) const;
  void apply(const std::vector<Override>& changes);
  std::optional<Figure> machine_total(std::string_view path, const Location& where) const;

  Node platform_;
  Node workload_;
  Node own_;
  std::vector<Override> applied_;
};

// Adds the path of every single value under `node`.
void list_paths(const Node& node, const std::string& path, std::vector<std::string>& paths);

}  // namespace forerun::study
