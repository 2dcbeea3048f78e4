#include "workload/synthetic/script_outline.hpp"

#include <algorithm>

namespace forerun::workload::synthetic {
namespace {

// A periodic loop is outlined by its count and one period, in which every step that is ever due counts as
// due.
class ScriptOutliner {
 public:
  ScriptOutliner(Variables& variables, Rank rank, Outline& outline)
      : variables_(variables), state_{rank, Random(0)}, outline_(outline) {}

  bool add_list(const std::vector<Statement>& list) {
    return std::ranges::all_of(list, [this](const Statement& statement) { return add_statement(statement); });
  }

 private:
  static constexpr int max_statements = 1 << 16;

  bool add_statement(const Statement& statement) {
    if (++statements_ > max_statements) return false;
    if (statement.every) {
      const int interval = (*statement.every)();
      const auto count = abridged_count_.at(statement.enclosing_loops - 1);
      const double counter = variables_.counters.at(statement.enclosing_loops - 1);
      outline_.add_number(interval);
      if (count > 0 ? interval > count : std::fmod(counter + 1, interval) != 0) return true;
    }
    const bool holds = !statement.when || (*statement.when)() != 0;
    if (holds && statement.action) return add_action(statement);
    const bool is_outlined = holds && statement.repeat
                                 ? add_loop(statement)
                                 : add_list(holds ? statement.body : statement.otherwise);
    outline_.add_number(statements_);  // This marks the end of the nested list.
    return is_outlined;
  }

  bool add_action(const Statement& statement) {
    const Random before = state_.random;
    for (std::int64_t part = 0; statement.action(state_, part, action_); ++part) outline_.add(action_);
    if (state_.random != before) outline_.add_random_draw();
    return true;
  }

  bool add_loop(const Statement& loop) {
    const auto count = loop.iterations();
    const auto period = loop.periodicity.period_of_expressions();
    abridged_count_.at(loop.enclosing_loops) = period > 0 ? count : 0;
    outline_.add_number(count);
    for (std::int64_t iteration = 0; iteration < (period > 0 ? std::min(period, count) : count);
         ++iteration) {
      if (iteration > 0 && loop.until && (*loop.until)() != 0) break;
      variables_.counters.at(loop.enclosing_loops) = static_cast<double>(iteration);
      outline_.add_number(iteration);
      if (++statements_ > max_statements || !add_list(loop.body)) return false;
    }
    return true;
  }

  Variables& variables_;
  RankState state_;
  Outline& outline_;
  Operation::Action action_;
  std::array<std::int64_t, max_loop_depth> abridged_count_{};  // by depth; 0 for a loop that runs in full
  int statements_ = 0;
};

}  // namespace

bool outline_script(const std::vector<Statement>& script, Context& context, Variables& variables, Rank rank,
                    Outline& outline) {
  context.rank = rank;
  context.groups.enter(rank);
  return ScriptOutliner(variables, rank, outline).add_list(script);
}

}  // namespace forerun::workload::synthetic
