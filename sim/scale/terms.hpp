// Evaluates candidate expressions with the language's own parser, so that what is tested is what is written.
#pragma once

#include "config/expression.hpp"
#include "scale/loops.hpp"

namespace forerun::scale {

// One rank, in one round of the loops around a step.
struct Point {
  int run = 0;
  std::array<int, deepest_nest> round{};
  std::array<int, deepest_nest> rounds{};
  Rank rank = 0;

  auto operator<=>(const Point&) const = default;
};

// What a step's expressions may use.
struct Setting {
  std::vector<bool> grows;  // of each loop around it
  int split = 0;
  int axis = none;  // along which its messages go

  // Those that count up, and down to 0, of the loops that grow. The innermost come first.
  std::vector<std::string> counters() const;

  // With 0 for the round of each plain repeat.
  Point without_repeats(Point point) const;
};

std::string counter_name(int depth);
std::string rounds_name(int depth);

// "a and b"; empty for no conditions.
std::string all_of(const std::vector<std::string>& conditions);

class Terms {
 public:
  explicit Terms(const Evidence& evidence);
  Terms(const Terms&) = delete;
  Terms& operator=(const Terms&) = delete;

  const Evidence& evidence() const { return evidence_; }

  void move_to(const Point& point, int split = 0);
  const Expression& operator[](const std::string& text);

 private:
  const Evidence& evidence_;
  Scope scope_;
  std::map<std::string, Expression> compiled_;
  std::array<double, 4> own_{};  // the rank and the number of them, in the world and in the group
  std::array<double, most_axes> place_{};
  std::array<double, most_axes> extents_{};
  std::array<double, deepest_nest> round_{};
  std::array<double, deepest_nest> rounds_{};
  std::map<std::string, double> params_;
};

}  // namespace forerun::scale
