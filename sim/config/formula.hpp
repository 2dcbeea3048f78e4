// An expression for a declared parameter. The unit is checked once, and the range at every evaluation.
#pragma once

#include <string>

#include "config/expression.hpp"
#include "config/parameter.hpp"

namespace forerun::inline config {

enum class Units : std::uint8_t { needed, optional };

class CheckedExpression {
 public:
  CheckedExpression() = default;
  CheckedExpression(const Node& node, const Declaration& declaration, std::string path, const Scope& scope,
                    Units units);

  bool is_constant() const { return expression_.is_constant(); }
  const Location& where() const { return where_; }

 protected:
  double value() const { return is_constant() ? expression_() : checked(expression_()); }

 private:
  double checked(double value) const;

  Expression expression_;
  Declaration declaration_{};
  std::string path_;
  Location where_;
};

template <class T>
class Formula : public CheckedExpression {
 public:
  using CheckedExpression::CheckedExpression;

  T operator()() const { return static_cast<T>(value()); }
};

}  // namespace forerun::inline config
