#include "study/search/search.hpp"

#include <algorithm>
#include <cmath>

namespace forerun::study {
namespace {

constexpr std::size_t pool_size = 2500;
constexpr std::size_t max_draws = 50'000;
constexpr std::size_t max_samples = 400;  // The surrogate's cost is cubic in the samples.
constexpr int neighbours_tried = 400;
constexpr int leaders = 5;

// Returns the logarithms of the scores, best first. A design that failed gets the worst score of those that
// ran, and a design that cannot win gets at most the median score.
std::vector<Sample> samples_of(const std::vector<Search::Outcome>& outcomes) {
  std::vector<double> scores;
  for (const auto& outcome : outcomes) {
    if (outcome.score > 0.0) scores.push_back(outcome.score.value_or(0));
  }
  if (scores.empty()) return {};
  std::ranges::sort(scores);
  std::vector<Sample> samples;
  for (const auto& [steps, score, may_win] : outcomes) {
    const double ceiling = may_win ? scores.back() : scores[scores.size() / 2];
    samples.push_back({steps, std::log(std::clamp(score.value_or(0), scores.front(), ceiling))});
  }
  std::ranges::stable_sort(samples, std::greater(), &Sample::merit);
  if (samples.size() <= max_samples) return samples;
  const auto half = max_samples / 2;
  for (std::size_t i = 0; i < half; ++i)
    samples[half + i] = Sample(samples[half + i * (samples.size() - half) / half]);
  samples.resize(max_samples);
  return samples;
}

}  // namespace

Search::Search(std::vector<Surrogate::Extent> axes, std::function<bool(const Steps&)> is_allowed,
               std::size_t runs, std::uint64_t seed)
    : axes_(std::move(axes)),
      is_allowed_(std::move(is_allowed)),
      runs_(runs),
      random_(seed),
      surrogate_(axes_) {}

bool Search::is_open(const Steps& steps) {
  const auto [entry, is_new] = is_open_.try_emplace(steps);
  if (is_new) entry->second = is_allowed_(steps);
  return entry->second;
}

Steps Search::random_design() {
  Steps steps;
  for (const auto& axis : axes_) steps.push_back(random_.below(static_cast<int>(axis.steps)));
  return steps;
}

// Moves along up to three axes, mostly by a short distance. At the edge of a budget, one axis must decrease
// for another to increase.
Steps Search::neighbour_of(Steps steps) {
  for (int moves = 1 + random_.below(3); moves > 0 && !axes_.empty(); --moves) {
    const auto axis = random_.below(static_cast<int>(axes_.size()));
    const auto size = static_cast<int>(axes_[axis].steps);
    const auto stride =
        static_cast<int>(std::pow(size, random_.uniform())) * (random_.below(2) == 0 ? 1 : -1);
    steps[axis] = axes_[axis].is_ordered ? std::clamp(static_cast<int>(steps[axis]) + stride, 0, size - 1)
                                         : random_.below(size);
  }
  return steps;
}

void Search::fill_pool() {
  std::erase_if(pool_, [&](const Steps& steps) { return !is_open(steps); });
  if (!pool_.empty()) return;
  std::set<Steps> seen;
  for (std::size_t draw = 0; draw < max_draws && pool_.size() < pool_size; ++draw) {
    if (auto steps = random_design(); seen.insert(steps).second && is_open(steps))
      pool_.push_back(std::move(steps));
  }
}

std::vector<Steps> Search::candidates(const std::vector<Sample>& best_first) {
  std::set<Steps> designs(pool_.begin(), pool_.end());
  for (int tried = 0; tried < neighbours_tried; ++tried) {
    const auto steps =
        neighbour_of(best_first[random_.below(std::min<int>(leaders, std::ssize(best_first)))].steps);
    if (is_open(steps)) designs.insert(steps);
  }
  return {designs.begin(), designs.end()};
}

std::vector<Steps> Search::next(const std::vector<Outcome>& so_far) {
  if (so_far.size() >= runs_) return {};
  for (const auto& outcome : so_far) is_open_[outcome.steps] = false;
  fill_pool();
  const auto remaining_runs = runs_ - so_far.size();
  const auto batch = std::clamp<std::size_t>(runs_ / 25, 2, 256);
  const auto samples = samples_of(so_far);
  if (const auto initial_runs = std::max<std::size_t>(runs_ / 5, 3);
      so_far.size() < initial_runs || samples.empty()) {
    const auto count = std::min(
        {remaining_runs, pool_.size(), so_far.size() < initial_runs ? initial_runs - so_far.size() : batch});
    return {pool_.begin(), pool_.begin() + static_cast<std::ptrdiff_t>(count)};
  }
  const auto open_designs = candidates(samples);
  std::vector<Steps> batch_designs;
  for (const auto i :
       surrogate_.pick(samples, samples.front().merit, open_designs, std::min(remaining_runs, batch)))
    batch_designs.push_back(open_designs[i]);
  return batch_designs;
}

}  // namespace forerun::study
