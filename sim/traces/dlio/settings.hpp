// Reads the keys of a DLIO workload file, and remembers which were used so that the unused keys can be
// reported.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "config/node.hpp"

namespace forerun::traces::dlio {

// A time that DLIO draws at random.
struct Duration {
  double mean = 0;
  std::string
      lag_of_slowest;  // an expression in `ranks`: how far the longest draw exceeds the mean; empty for 0
};

// Paths are those of the current DLIO. Where a key is absent, its name in an earlier version is tried.
class Settings {
 public:
  explicit Settings(const Node& tree) : tree_(tree) {}

  // Returns null for a key that is absent.
  const Node* find(const std::string& path) const;
  bool has(const std::string& path) const { return find(path) != nullptr; }

  // Returns the value in lower case. A value that is not among the choices is refused.
  std::string choice(const std::string& path, const std::string& default_value,
                     const std::vector<std::string>& choices) const;
  std::string word(const std::string& path, const std::string& default_value = {}) const;
  bool flag(const std::string& path, bool default_value) const;
  double number(const std::string& path, double default_value, double minimum = 0) const;
  std::vector<double> numbers(const std::string& path) const;
  Duration duration(const std::string& path, double default_value = 0) const;

  // Returns whether the file is for DLIO 2.0.0 or earlier, where `model` is only a name.
  bool is_for_old_version() const;

  // Returns the keys that were never read, except those that only name things or control DLIO's own output.
  std::vector<std::string> unused() const;

  [[noreturn]] void refuse(const std::string& path, std::string_view cause, std::string_view hint = {}) const;

 private:
  void add_unused(const Node& node, const std::string& path, std::vector<std::string>& paths) const;

  const Node& tree_;
  mutable std::set<const Node*> used_;
};

// Accumulates the `params`, `needs` and `notes` sections of the generated synthetic workload, as YAML text.
struct WorkloadYaml {
  void add_param(std::string_view name, std::string_view expression);
  void add_param(std::string_view name, double value);
  void add_constraint(std::string_view description, std::string_view condition);
  void add_note(std::string_view sentence);

  std::string params;
  std::string needs;
  std::string notes;
};

}  // namespace forerun::traces::dlio
