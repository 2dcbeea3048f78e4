#include "scale/rules/rank_constraints.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "config/yaml.hpp"
#include "scale/rules/dry_run.hpp"

namespace forerun::scale {
namespace {

constexpr std::array usual_sizes{1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 12, 13,  15, 16,
                                 18, 24, 25, 27, 30, 32, 36, 49, 64, 72, 81, 125, 128};

constexpr std::array fewer_sizes{1, 2, 3, 7, 12, 27, 49, 128};  // for a long model
constexpr std::size_t many_lines = 2000;
constexpr std::array large_sizes{243, 256, 509, 729, 1000, 1024};
constexpr std::int64_t max_dry_run_operations =
    150'000;  // no larger dry run follows one with this many operations

using Constraint = KeyValues::value_type;

// Returns the candidate constraints, the weakest first.
KeyValues possible_constraints(const BuildResult& result, const Grid& grid) {
  const Constraint square{"a square number of ranks", "sqrt(ranks) % 1 == 0"};
  const Constraint power_of_four{"a number of ranks that is a power of 4", "log2(ranks) % 2 == 0"};
  const auto multiple = [](int divisor) {
    return Constraint{fmt::format("a multiple of {} ranks", divisor),
                      fmt::format("ranks % {} == 0", divisor)};
  };
  if (result.needs_square) return {square, power_of_four};
  KeyValues constraints{{"", "1"}};
  if (grid.width > 0) constraints = {multiple(grid.width)};
  for (const int divisor : {2, 3, 4, 8}) {
    if (grid.width == 0 || divisor % grid.width == 0) constraints.push_back(multiple(divisor));
  }
  constraints.insert(constraints.end(),
                     {square,
                      {"a number of ranks that is a power of 2", "log2(ranks) % 1 == 0"},
                      {"a number of ranks that is a cube", "round(cbrt(ranks))^3 == ranks"},
                      power_of_four});
  return constraints;
}

bool allows(const Constraint& constraint, double ranks) {
  Scope scope;
  scope.define("ranks", &ranks);
  return Expression(Node::scalar(constraint.second), scope)() != 0;
}

class ConstraintFinder {
 public:
  ConstraintFinder(BuildResult& result, const TraceSet& trace_set)
      : result_(result),
        trace_set_(trace_set),
        text_(write(result.draft, true)),
        tree_(parse_yaml(Source::keep({"the model", text_.text}))) {
    sizes_.insert(fewer_sizes.begin(), fewer_sizes.end());
    if (text_.steps.size() < many_lines) sizes_.insert(usual_sizes.begin(), usual_sizes.end());
    for (const auto& run : trace_set.runs) sizes_.insert(run.ranks());
  }

  // Applies the weakest constraint under which the model works, and returns false if there is none. Small
  // rank counts may fail, if all counts from some minimum upwards work.
  bool find_constraint() {
    const int smallest = std::max(trace_set_.runs.front().ranks(), trace_set_.runs.back().ranks() / 4);
    for (const auto& constraint : possible_constraints(result_, trace_set_.grid)) {
      if (!std::ranges::all_of(trace_set_.runs,
                               [&](const Run& run) { return allows(constraint, run.ranks()); }))
        continue;
      std::vector<int> allowed;
      std::ranges::copy_if(sizes_, std::back_inserter(allowed),
                           [&](int ranks) { return allows(constraint, ranks); });
      for (const int ranks : large_sizes) {
        const auto& previous_run = dry_run_at(allowed.back());
        const bool is_affordable = previous_run.operations < max_dry_run_operations ||
                                   allowed.back() < 4 * trace_set_.runs.back().ranks();
        if (ranks > allowed.back() && allows(constraint, ranks) && previous_run.failures.empty() &&
            is_affordable)
          allowed.push_back(ranks);
      }
      const auto failing = std::find_if(allowed.rbegin(), allowed.rend(),
                                        [&](int ranks) { return !dry_run_at(ranks).failures.empty(); });
      if (failing != allowed.rend() && *failing >= smallest) {
        failing_ranks_ = *failing;
        continue;
      }
      if (!constraint.first.empty()) result_.draft.needs.push_back(constraint);
      if (failing != allowed.rend())
        result_.draft.needs.emplace_back(fmt::format("at least {} ranks", failing[-1]),
                                         fmt::format("ranks >= {}", failing[-1]));
      for (auto ranks = allowed.rbegin(); ranks != failing; ++ranks)
        make_buffered(dry_run_at(*ranks).waiting_sends);
      return true;
    }
    return false;
  }

  // Simplifies the model after no constraint was found. Returns true if its steps have changed, and false if
  // channels became irregular.
  bool simplify_model() {
    bool has_changed = false;
    for (const int line : dry_run_at(failing_ranks_).failures) {
      if (text_.steps.contains(line))
        result_.irregular.insert(text_.steps[line]->channels.begin(), text_.steps[line]->channels.end());
    }
    for (const auto& [line, step] : text_.steps) {
      if (result_.irregular.empty() && step->is_collective)
        has_changed |= !std::exchange(step->when, "").empty();
    }
    if (!has_changed && result_.irregular.empty()) result_.irregular.insert(none);
    result_.has_approximate_ranks |= has_changed;
    return has_changed;
  }

 private:
  const DryRun& dry_run_at(int ranks) {
    if (!dry_runs_.contains(ranks)) dry_runs_[ranks] = dry_run(tree_, ranks);
    return dry_runs_[ranks];
  }

  void make_buffered(const std::set<int>& lines) {
    for (const int line : lines) {
      if (text_.steps.at(line)->channels.empty()) continue;
      auto& keys = text_.steps.at(line)->keys;
      std::erase_if(keys, [](const auto& entry) { return entry.first == "mode"; });
      keys.emplace_back("mode", "buffered");
    }
  }

  BuildResult& result_;
  const TraceSet& trace_set_;
  ModelText text_;
  Node tree_;
  std::set<int> sizes_;
  std::map<int, DryRun> dry_runs_;
  int failing_ranks_ = trace_set_.runs.back().ranks();
};

}  // namespace

void find_rank_constraints(BuildResult& result, const TraceSet& trace_set) {
  for (bool retries = true; retries;) {
    ConstraintFinder finder(result, trace_set);
    retries = !finder.find_constraint() && finder.simplify_model();
  }
}

}  // namespace forerun::scale
