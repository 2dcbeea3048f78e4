// Arithmetic expressions in input, such as "8 * n^2" or "2 * 200 Gb/s". muparser evaluates them.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "config/node.hpp"
#include "config/unit_names.hpp"

namespace mu {
class Parser;
}

namespace forerun::inline config {

// The names that an expression may use.
class Scope {
 public:
  // A variable is read each time that the expression is evaluated; a definition is expanded in place.
  using Binding = std::variant<double*, const Node*>;

  void define(const std::string& name, Binding binding, const Location& where = {});
  void define_all(const Node* params);
  const std::map<std::string, Binding, std::less<>>& names() const { return names_; }

 private:
  std::map<std::string, Binding, std::less<>> names_;
};

// Returns the words of an expression that may be names, as views into `text`.
std::vector<std::string_view> names_in(std::string_view text);

class Expression {
 public:
  explicit Expression(double constant = 0) : constant_(constant) {}
  Expression(const Node& node, const Scope& scope);

  double operator()() const { return parser_ ? evaluate() : constant_; }
  bool is_constant() const { return !parser_; }

  // Returns the dimensions of the units in the expression. If `is_scaled_unit` is true, the expression is a
  // multiple of a single unit, and so has that unit's dimension.
  const std::set<Dimension>& dimensions() const { return dimensions_; }
  bool is_scaled_unit() const { return is_scaled_unit_; }

 private:
  double evaluate() const;

  double constant_ = 0;
  std::shared_ptr<mu::Parser> parser_;
  std::set<Dimension> dimensions_;
  bool is_scaled_unit_ = false;
};

}  // namespace forerun::inline config
