#include "scale/needs.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "config/yaml.hpp"
#include "core/error.hpp"
#include "scale/dry_run.hpp"

namespace forerun::scale {
namespace {

constexpr std::array usual_sizes{1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 12, 13,  15, 16,
                                 18, 24, 25, 27, 30, 32, 36, 49, 64, 72, 81, 125, 128};

constexpr std::array fewer_sizes{1, 2, 3, 7, 12, 27, 49, 128};  // for a long model
constexpr std::size_t many_lines = 2000;
constexpr std::array large_sizes{243, 256, 509, 729, 1000, 1024};
constexpr std::int64_t most_dry_run_operations =
    150'000;  // no larger dry run follows one with this many operations

using Need = Keys::value_type;

// Returns the candidate constraints, the weakest first.
Keys possible_needs(const Drafted& drafted, const Grid& grid) {
  const Need square{"a square number of ranks", "sqrt(ranks) % 1 == 0"};
  const Need power_of_four{"a number of ranks that is a power of 4", "log2(ranks) % 2 == 0"};
  const auto multiple = [](int of) {
    return Need{fmt::format("a multiple of {} ranks", of), fmt::format("ranks % {} == 0", of)};
  };
  if (drafted.needs_square) return {square, power_of_four};
  Keys all{{"", "1"}};
  if (grid.width > 0) all = {multiple(grid.width)};
  for (const int of : {2, 3, 4, 8}) {
    if (grid.width == 0 || of % grid.width == 0) all.push_back(multiple(of));
  }
  all.insert(all.end(), {square,
                         {"a number of ranks that is a power of 2", "log2(ranks) % 1 == 0"},
                         {"a number of ranks that is a cube", "round(cbrt(ranks))^3 == ranks"},
                         power_of_four});
  return all;
}

bool allows(const Need& need, double ranks) {
  Scope scope;
  scope.define("ranks", &ranks);
  return Expression(Node::scalar(need.second), scope)() != 0;
}

class Director {
 public:
  Director(Drafted& drafted, const Evidence& evidence)
      : drafted_(drafted),
        evidence_(evidence),
        script_(write(drafted.draft, true)),
        tree_(parse_yaml(Source::keep({"the model", script_.text}))) {
    sizes_.insert(fewer_sizes.begin(), fewer_sizes.end());
    if (script_.steps.size() < many_lines) sizes_.insert(usual_sizes.begin(), usual_sizes.end());
    for (const auto& run : evidence.runs) sizes_.insert(run.ranks());
  }

  // Applies the weakest constraint under which the draft works, and returns false if there is none. Small
  // rank counts may fail, if all counts from some minimum upwards work.
  bool settle() {
    const int smallest = std::max(evidence_.runs.front().ranks(), evidence_.runs.back().ranks() / 4);
    for (const auto& need : possible_needs(drafted_, evidence_.grid)) {
      if (!std::ranges::all_of(evidence_.runs, [&](const Run& run) { return allows(need, run.ranks()); }))
        continue;
      std::vector<int> allowed;
      std::ranges::copy_if(sizes_, std::back_inserter(allowed),
                           [&](int ranks) { return allows(need, ranks); });
      for (const int ranks : large_sizes) {
        const auto& before = at(allowed.back());
        const bool is_affordable =
            before.operations < most_dry_run_operations || allowed.back() < 4 * evidence_.runs.back().ranks();
        if (ranks > allowed.back() && allows(need, ranks) && before.failures.empty() && is_affordable)
          allowed.push_back(ranks);
      }
      const auto failing = std::find_if(allowed.rbegin(), allowed.rend(),
                                        [&](int ranks) { return !at(ranks).failures.empty(); });
      if (failing != allowed.rend() && *failing >= smallest) {
        blamed_ = *failing;
        continue;
      }
      if (!need.first.empty()) drafted_.draft.needs.push_back(need);
      if (failing != allowed.rend())
        drafted_.draft.needs.emplace_back(fmt::format("at least {} ranks", failing[-1]),
                                          fmt::format("ranks >= {}", failing[-1]));
      for (auto ranks = allowed.rbegin(); ranks != failing; ++ranks) buffer(at(*ranks).waiting_sends);
      return true;
    }
    return false;
  }

  // Simplifies the draft after no constraint was found. Returns true if its steps have changed, and false if
  // channels became irregular.
  bool give_way() {
    bool has_changed = false;
    for (const int line : at(blamed_).failures) {
      if (script_.steps.contains(line))
        drafted_.irregular.insert(script_.steps[line]->channels.begin(), script_.steps[line]->channels.end());
    }
    for (const auto& [line, step] : script_.steps) {
      if (drafted_.irregular.empty() && step->is_collective)
        has_changed |= !std::exchange(step->when, "").empty();
    }
    if (!has_changed && drafted_.irregular.empty()) {
      for (const auto& [line, step] : script_.steps)
        drafted_.irregular.insert(step->channels.begin(), step->channels.end());
    }
    if (!has_changed && drafted_.irregular.empty())
      throw InputError(
          {}, fmt::format("could not learn a model from these traces that runs on {} ranks", blamed_));
    drafted_.has_rough_ranks |= has_changed;
    return has_changed;
  }

 private:
  const DryRun& at(int ranks) {
    if (!rehearsals_.contains(ranks)) rehearsals_[ranks] = rehearse(tree_, ranks);
    return rehearsals_[ranks];
  }

  void buffer(const std::set<int>& lines) {
    for (const int line : lines) {
      if (script_.steps.at(line)->channels.empty()) continue;
      auto& keys = script_.steps.at(line)->keys;
      std::erase_if(keys, [](const auto& entry) { return entry.first == "mode"; });
      keys.emplace_back("mode", "buffered");
    }
  }

  Drafted& drafted_;
  const Evidence& evidence_;
  Script script_;
  Node tree_;
  std::set<int> sizes_;
  std::map<int, DryRun> rehearsals_;
  int blamed_ = evidence_.runs.back().ranks();
};

}  // namespace

void settle_needs(Drafted& drafted, const Evidence& evidence) {
  for (bool goes_on = true; goes_on;) {
    Director director(drafted, evidence);
    goes_on = !director.settle() && director.give_way();
  }
}

}  // namespace forerun::scale
