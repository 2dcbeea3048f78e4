// Checks that traces come from the same program. On very few ranks a program may skip whole parts, so such
// runs are not checked.
#include <fmt/core.h>

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"
#include "scale/learn.hpp"
#include "scale/rules/columns.hpp"
#include "scale/rules/queues.hpp"

namespace forerun::scale {
namespace {

constexpr int min_ranks = 4;

using Names = std::set<std::string>;

struct CallSet {
  Names calls;
  Names phases;
};

CallSet call_set_of(const Run& run, const SymbolTable& symbols) {
  std::set<int> event_types;
  std::set<int> phases;
  for (const auto& trace : run.rank_traces) {
    for (const auto& event : trace.events) event_types.insert(event.type);
    for (const auto& work : trace.work) phases.insert(work.phase);
  }
  CallSet call_set;
  for (const int type : event_types) {
    if (symbols.event_types[type].role != EventType::Role::end)
      call_set.calls.insert(symbols.event_types[type].action);
  }
  for (const int phase : phases) {
    if (phase != none) call_set.phases.insert(symbols.phases[phase]);
  }
  return call_set;
}

// Returns the names that are in only one of the sets, if they are more than a third of all names.
std::vector<std::string> major_differences(const Names& first_names, const Names& second_names) {
  std::vector<std::string> unshared;
  std::ranges::set_symmetric_difference(first_names, second_names, std::back_inserter(unshared));
  if (6 * unshared.size() <= first_names.size() + second_names.size() + unshared.size()) unshared.clear();
  return unshared;
}

[[noreturn]] void refuse_different_programs(const Run& first_run, const Run& second_run,
                                            const std::string& cause) {
  throw InputError({},
                   fmt::format("{} and {} seem to be traces of different programs: {}", first_run.name,
                               second_run.name, cause),
                   "record the same program, with the same options, at three or more rank counts");
}

// If the largest run is regular, requires that the events of the other runs align with it.
void require_similar_patterns(const Runs& runs, SymbolTable& symbols) {
  const auto [trace_set, columns, irregular] = align(runs, symbols);
  std::size_t longest = 0;
  for (const auto& trace : runs.back().rank_traces) longest = std::max(longest, trace.events.size());
  const auto led_columns = std::ranges::count(columns, trace_set.largest(), &Column::leader);
  if (!irregular.empty() || static_cast<double>(led_columns) > 1.2 * static_cast<double>(longest)) return;
  for (int run = 0; run < trace_set.largest(); ++run) {
    std::array<double, 2> counts{};  // the run's events outside and inside the largest run's columns
    double shared = 0;
    for (const auto& column : columns) {
      const bool has_joined = column.leader == trace_set.largest();
      counts.at(has_joined ? 1 : 0) += static_cast<double>(column.event_refs[run].size());
      shared += has_joined && !column.event_refs[run].empty() ? 1 : 0;
    }
    if (runs[run].ranks() >= 2 * min_ranks && counts[0] > counts[1] &&
        2 * shared < static_cast<double>(led_columns))
      refuse_different_programs(
          runs[run], runs.back(),
          fmt::format("only {:.0f}% of the calls in the first trace have a match in the second",
                      100 * counts[1] / (counts[0] + counts[1])));
  }
}

}  // namespace

void require_one_program(const Runs& runs, SymbolTable& symbols) {
  const CallSet largest = call_set_of(runs.back(), symbols);
  for (const auto& run : runs) {
    if (run.ranks() < min_ranks) continue;
    const CallSet run_calls = call_set_of(run, symbols);
    if (const auto calls = major_differences(run_calls.calls, largest.calls); !calls.empty())
      refuse_different_programs(run, runs.back(), "only one of them has " + join_words(calls));
    if (run_calls.phases.size() > 3 && largest.phases.size() > 3 &&
        !major_differences(run_calls.phases, largest.phases).empty())
      refuse_different_programs(run, runs.back(), "their calls come from different functions");
  }
  if (queue_channels(runs.back(), symbols).empty()) require_similar_patterns(runs, symbols);
}

}  // namespace forerun::scale
