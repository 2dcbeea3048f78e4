// Checks that traces come from the same program. On very few ranks a program may skip whole parts, so such
// runs are not checked.
#include <fmt/core.h>

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"
#include "scale/bursts.hpp"
#include "scale/columns.hpp"
#include "scale/learn.hpp"

namespace forerun::scale {
namespace {

constexpr int fewest_ranks = 4;

using Names = std::set<std::string>;

struct CallSet {
  Names calls;
  Names phases;
};

CallSet habits_of(const Run& run, const Vocabulary& vocabulary) {
  std::set<int> forms;
  std::set<int> phases;
  for (const auto& course : run.courses) {
    for (const auto& event : course.events) forms.insert(event.form);
    for (const auto& work : course.work) phases.insert(work.phase);
  }
  CallSet habits;
  for (const int form : forms) {
    if (vocabulary.forms[form].role != Form::Role::end) habits.calls.insert(vocabulary.forms[form].verb);
  }
  for (const int phase : phases) {
    if (phase != none) habits.phases.insert(vocabulary.phases[phase]);
  }
  return habits;
}

// Returns the names that are in only one of the sets, if they are more than a third of all names.
std::vector<std::string> differences(const Names& some, const Names& others) {
  std::vector<std::string> apart;
  std::ranges::set_symmetric_difference(some, others, std::back_inserter(apart));
  if (6 * apart.size() <= some.size() + others.size() + apart.size()) apart.clear();
  return apart;
}

[[noreturn]] void refuse(const Run& one, const Run& other, const std::string& cause) {
  throw InputError(
      {}, fmt::format("{} and {} seem to be traces of different programs: {}", one.name, other.name, cause),
      "record the same program, with the same options, at three or more rank counts");
}

// If the largest run is regular, requires that the events of the other runs align with it.
void require_like_patterns(const Runs& runs, Vocabulary& vocabulary) {
  const auto [evidence, columns, irregular] = align(runs, vocabulary);
  std::size_t longest = 0;
  for (const auto& course : runs.back().courses) longest = std::max(longest, course.events.size());
  const auto own = std::ranges::count(columns, evidence.largest(), &Column::leader);
  if (!irregular.empty() || static_cast<double>(own) > 1.2 * static_cast<double>(longest)) return;
  for (int run = 0; run < evidence.largest(); ++run) {
    std::array<double, 2> counts{};  // the run's events outside and inside the largest run's columns
    double shared = 0;
    for (const auto& column : columns) {
      const bool has_joined = column.leader == evidence.largest();
      counts.at(has_joined ? 1 : 0) += static_cast<double>(column.places[run].size());
      shared += has_joined && !column.places[run].empty() ? 1 : 0;
    }
    if (runs[run].ranks() >= 2 * fewest_ranks && counts[0] > counts[1] &&
        2 * shared < static_cast<double>(own))
      refuse(runs[run], runs.back(),
             fmt::format("only {:.0f}% of the calls in the first trace have a match in the second",
                         100 * counts[1] / (counts[0] + counts[1])));
  }
}

}  // namespace

void require_one_program(const Runs& runs, Vocabulary& vocabulary) {
  const CallSet largest = habits_of(runs.back(), vocabulary);
  for (const auto& run : runs) {
    if (run.ranks() < fewest_ranks) continue;
    const CallSet own = habits_of(run, vocabulary);
    if (const auto calls = differences(own.calls, largest.calls); !calls.empty())
      refuse(run, runs.back(), "only one of them has " + listed(calls));
    if (own.phases.size() > 3 && largest.phases.size() > 3 &&
        !differences(own.phases, largest.phases).empty())
      refuse(run, runs.back(), "their calls come from different functions");
  }
  if (queue_channels(runs.back(), vocabulary).empty()) require_like_patterns(runs, vocabulary);
}

}  // namespace forerun::scale
