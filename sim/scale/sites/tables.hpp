// Turns the values of a quantity in the runs into a table that goes on to far larger sizes, and into the
// expression that looks it up.
#pragma once

#include <valarray>

#include "scale/params.hpp"
#include "scale/sites/call_sites.hpp"
#include "scale/sites/growth.hpp"

namespace forerun::scale {

using Values = std::valarray<double>;

// The values are those for the problem size of the largest run.
struct Table {
  Values values;          // for each size of its axis
  std::string factor;     // the effect of other problem sizes, such as " * (n / 100)^2"
  bool is_local = false;  // The axis is the local size, and not the number of ranks.
  double doubt = 0;       // at SizeAxis::checked_ratio times the largest run

  // Returns the same table with other values.
  Table with(Values others) const { return {std::move(others), factor, is_local}; }
};

// The sizes at which a table has values: those of the runs, and a few multiples of the largest.
struct SizeAxis {
  static constexpr double checked_ratio = 4;

  SizeAxis(std::string variable_name, std::vector<double> sizes_of_runs);

  Table extrapolate(const std::vector<double>& values_by_run, Trend trend) const;
  std::string text(const Values& values) const;

  std::string variable;
  std::vector<double> by_run;
  Values sizes;
  std::size_t traced = 0;  // the number of sizes that runs have
};

// If a parameter is the amount of data, what one rank computes and sends is taken to depend on its share of
// that data. The local size is the number of ranks that would have that share in the largest run's problem.
class Tables {
 public:
  Tables(const Runs& runs, const CallSites& sites);

  const SizeAxis& ranks() const { return ranks_; }
  const SizeAxis& axis(bool is_local) const { return is_local && local_ ? *local_ : ranks_; }
  bool has_local_size() const { return local_.has_value(); }
  const std::string& local_size_definition() const { return definition_; }

  // Returns a sentence on each parameter that is not just a factor.
  const std::vector<std::string>& roles() const { return roles_; }

  Table extrapolate(std::vector<double> by_run, Trend trend, bool is_local = false) const;

  // A sum is far steadier than its parts, between which a program shifts its work. This scales the parts
  // beyond the traced sizes so that they add up to the extrapolated sum, and returns that sum. Parts that
  // each follow a far clearer law than their sum stay as they are.
  Table share_out(const std::vector<Table*>& parts, Trend trend, bool is_local = false) const;

  std::string text(const Table& table) const {
    return axis(table.is_local).text(table.values) + table.factor;
  }

 private:
  std::map<std::string, double> exponents(const std::vector<double>& by_run, const SizeAxis& axis) const;
  // Returns the factor by which a parameter changes a quantity, in each run and as an expression.
  std::pair<std::vector<double>, std::string> effect_of(const std::string& name, double exponent) const;

  const Runs& runs_;
  SizeAxis ranks_;
  std::optional<SizeAxis> local_;
  std::string definition_;
  std::vector<std::string> roles_;
  std::set<std::string> repetitions_;  // the parameters that count steps, and so multiply the calls
};

std::vector<double> rank_counts(const Runs& runs);

}  // namespace forerun::scale
