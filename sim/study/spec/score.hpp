// A scoring formula, such as that of a tender. In the expression, geomean(x), mean(x), harmonic(x), total(x)
// and worst(x) aggregate over the applications, using their weights. An expression without any aggregate is
// wrapped in geomean.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>

#include "study/spec/row.hpp"
#include "study/spec/study.hpp"

namespace forerun::study {

class Score {
 public:
  // `formula` is an expression or the name of a shipped formula, and its key is the name for reports.
  // `sample` is any planned row.
  Score(const Node& formula, const Study& study, const Row& sample);
  Score(const Score&) = delete;
  Score& operator=(const Score&) = delete;

  const std::string& name() const { return name_; }
  const std::string& expression() const { return formula_.text; }
  const Location& where() const { return formula_.where; }
  bool needs_throughput() const;
  bool needs(std::string_view name) const;

  // Evaluates the score for one seed, or for the mean times if `seed` is empty.
  double operator()(const Row& row, const Row& reference, std::optional<std::size_t> seed = {});

 private:
  struct Aggregate {
    double (*combine)(std::span<const double> values, std::span<const double> weights);
    Expression per_application;
    double* result;
  };

  void set_design(const std::string& prefix, const Row& row);
  void set_application(const std::string& prefix, const ApplicationResult& measured,
                       const ApplicationResult& reference, std::optional<std::size_t> seed);
  void set_design_variables(const Row& row, const Row& reference, std::optional<std::size_t> seed);
  void set_application_variables(std::size_t application, const Row& row, const Row& reference,
                                 std::optional<std::size_t> seed);
  Scope scope();

  const Study& study_;
  std::string name_;
  Node formula_;
  std::vector<double> weights_;
  std::map<std::string, double> variables_;
  std::vector<Aggregate> aggregates_;
  Expression outer_expression_;
};

}  // namespace forerun::study
