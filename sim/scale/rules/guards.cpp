#include "scale/rules/guards.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

namespace forerun::scale {
namespace {

constexpr std::size_t max_conditions = 6;
constexpr std::size_t max_points = 40'000;

// Returns each coordinate, with its extent.
KeyValues coordinates_with_extents(const StepContext& context, const Grid& grid) {
  KeyValues subjects;
  if (context.split != 0) subjects.emplace_back(group_rank, group_size);
  for (int axis = 0; axis < grid.axes() && grid.axes() > 1; ++axis)
    subjects.emplace_back(grid.coordinate(axis), grid.extent(axis));
  subjects.emplace_back("rank", "ranks");
  return subjects;
}

// Returns the candidate conditions, the likeliest first. Constants in a condition come from the ranks that
// take part.
std::vector<std::string> candidate_conditions(const std::vector<Point>& in, const StepContext& context,
                                              int distance, Evaluator& evaluator) {
  const Grid& grid = evaluator.trace_set().grid;
  const auto subjects = coordinates_with_extents(context, grid);
  std::vector<std::string> conditions;
  const auto for_each_subject = [&](std::initializer_list<const char*> patterns,
                                    const std::string& value = "", const std::string& other = "") {
    for (const char* pattern : patterns) {
      for (const auto& [subject, extent] : subjects)
        conditions.push_back(fmt::format(fmt::runtime(pattern), subject, extent, value, other));
    }
  };
  for_each_subject({"{0} == 0", "{0} > 0", "{0} == {1} - 1", "{0} < {1} - 1"});
  std::vector<std::string> strides;
  for (const auto& counter : context.counters()) {
    strides.push_back("2^" + counter);
    for_each_subject({"{0} == {2}", "{0} != {2}", "{0} == {2} + 1", "{0} > {2}", "{0} >= {2}"}, counter);
  }
  if (distance > 0) strides.push_back(std::to_string(distance));
  for (const auto& stride : strides) {
    const auto twice =
        stride.starts_with("2^") ? fmt::format("2^({} + 1)", stride.substr(2)) : std::to_string(2 * distance);
    for_each_subject({"{0} % {2} == 0", "{0} % {3} == 0", "{0} % {3} == {2}", "{0} % {3} < {2}",
                      "{0} % {3} >= {2}", "{0} < {2}", "{0} >= {2}", "{0} < {3}", "{0} + {2} < {1}"},
                     stride, twice);
  }
  if (grid.axes() > 1) {
    const std::string sum = grid.axes() == 2 ? "x + y" : grid.axes() == 3 ? "x + y + z" : "x + y + z + w";
    conditions.insert(conditions.end(), {"x == y", "x != y", "x < y", "x > y", "(" + sum + ") % 2 == 0",
                                         "(" + sum + ") % 2 == 1"});
  }
  for_each_subject({"{0} < {1} / 2", "{0} >= {1} / 2", "{0} < {1} / 4", "{0} >= {1} / 4"});
  for (const auto& [subject, extent] : subjects) {
    std::set<double> values;
    for (auto point = in.rbegin(); point != in.rend() && point->run == in.back().run; ++point) {
      evaluator.move_to(*point, context.split);
      values.insert(evaluator[subject]());
    }
    const auto minimum = static_cast<int>(*values.begin());
    for (const int modulus : {2, 3, 4, 6, 8, 16, 32}) {
      conditions.push_back(fmt::format("{} % {} == {}", subject, modulus, minimum % modulus));
      conditions.push_back(fmt::format("{} % {} != 0", subject, modulus));
      conditions.push_back(fmt::format("{} % {} != {}", subject, modulus, modulus - 1));
    }
    conditions.push_back(fmt::format("{} == {}", subject, minimum));
    conditions.push_back(fmt::format("{} >= {}", subject, minimum));
    conditions.push_back(fmt::format("{} <= {}", subject, *values.rbegin()));
  }
  return conditions;
}

struct Candidate {
  std::string text;
  const Expression* holds;
  int misses = 0;  // ranks of smaller runs that take part, but that the condition excludes
};

// Among the conditions that hold for all ranks that take part, repeatedly adds the condition that excludes
// most other ranks, until no other rank is left.
std::optional<std::string> fit_conjunction(const std::vector<Point>& in, std::vector<Point> out,
                                           const StepContext& context, int distance, Evaluator& evaluator) {
  const int largest = evaluator.trace_set().largest();
  std::vector<Candidate> candidates;
  for (auto& text : candidate_conditions(in, context, distance, evaluator))
    candidates.push_back({text, &evaluator[text]});
  for (const Point& point : std::views::reverse(in)) {
    evaluator.move_to(point, context.split);
    for (auto& candidate : candidates) candidate.misses += (*candidate.holds)() == 0 ? 1 : 0;
    if (point.run == largest)
      std::erase_if(candidates, [](const Candidate& candidate) { return candidate.misses > 0; });
  }
  std::vector<std::string> chosen;
  while (std::ranges::count(out, largest, &Point::run) > 0) {
    std::vector<std::pair<int, int>> ruled_out(candidates.size());  // in the largest run, and in the others
    for (std::size_t i = 0, step = 1 + out.size() / max_points * 2; i < out.size(); i += step) {
      evaluator.move_to(out[i], context.split);
      for (std::size_t j = 0; j < candidates.size(); ++j)
        (out[i].run == largest ? ruled_out[j].first : ruled_out[j].second) +=
            (*candidates[j].holds)() == 0 ? 1 : 0;
    }
    const auto merit = [&](const Candidate& candidate) {
      const auto [here, elsewhere] = ruled_out[&candidate - candidates.data()];
      return std::tuple(here > 0, here + (elsewhere - 4.0 * candidate.misses) / 4);
    };
    const auto best = std::ranges::max_element(candidates, {}, merit);
    if (best == candidates.end() || !std::get<0>(merit(*best)) || chosen.size() == max_conditions)
      return std::nullopt;
    chosen.push_back(best->text);
    std::erase_if(out, [&](const Point& point) {
      evaluator.move_to(point, context.split);
      return (*best->holds)() == 0;
    });
  }
  return join_conditions(chosen);
}

}  // namespace

std::optional<std::string> fit_guard(const Membership& ranks, const StepContext& context, int distance,
                                     Evaluator& evaluator) {
  const int largest = evaluator.trace_set().largest();
  if (std::ranges::count(ranks.out, largest, &Point::run) == 0) return "";
  if (std::ranges::count(ranks.in, largest, &Point::run) == 0) return std::nullopt;
  if (auto guard = fit_conjunction(ranks.in, ranks.out, context, distance, evaluator)) return guard;
  const auto opposite = fit_conjunction(ranks.out, ranks.in, context, distance, evaluator);
  return opposite ? std::optional("not(" + *opposite + ")") : std::nullopt;
}

}  // namespace forerun::scale
