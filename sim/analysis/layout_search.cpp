#include "analysis/layout_search.hpp"

#include <fmt/format.h>

#include <numeric>

#include "core/error.hpp"
#include "core/process_pool.hpp"
#include "core/text.hpp"

namespace forerun::analysis {
namespace {

// The network counts only if ranks fill one node after another.
LayoutChoices::Hardware hardware_of(const model::JobContext& job) {
  const auto& placement = job.placement;
  const auto& nodes = placement.nodes();
  const auto& type = job.first_node();
  const int on_node = placement.ranks_on(nodes.front());
  LayoutChoices::Hardware hardware{type.gpu, on_node * type.gpu.domain_nodes};
  if (nodes.size() == 1 || placement.node_of(on_node - 1) != placement.node_of(0)) return hardware;
  Route route;
  job.network.route({nodes.front()}, {nodes.back()}, route);
  hardware.network = job.engine.links()[route.hops.front().link].capacity * type.nics / on_node;
  return hardware;
}

// A branch and bound with three times for each layout, each a lower bound of the next: the bound from its
// kernels, a simulation of one pipeline, and a simulation of a sample of whole replicas. A time that is not
// known is infinite.
class LayoutSearch {
 public:
  LayoutSearch(engine::Simulation& simulation, engine::Job& job, LayoutChoices& layouts)
      : simulation_(simulation),
        job_(job),
        layouts_(layouts),
        candidates_(layouts.candidates(hardware_of(job.copies().front()))),
        of_one_pipeline_(candidates_.size(), Seconds::infinite()),
        of_sample_(of_one_pipeline_) {
    for (const auto& candidate : candidates_) bounds_.push_back(candidate.lower_bound * candidate.handicap);
  }

  void choose() {
    // The first round finds a good layout, and the second tries all that could still beat it.
    for (const Times* to_beat : {&of_one_pipeline_, &of_sample_}) {
      simulate(Coverage::one_pipeline, bounds_, of_one_pipeline_, *to_beat);
      simulate(Coverage::sample, of_one_pipeline_, of_sample_, of_sample_);
    }
    const auto best = static_cast<std::size_t>(std::ranges::min_element(of_sample_) - of_sample_.begin());
    layouts_.choose(candidates_[best].number, outcome(best));
    job_.check_memory_again();
  }

 private:
  using Times = std::vector<Seconds>;

  // Fills in `times` in ascending order of `bounds`, as long as a bound is below the least of `to_beat`.
  void simulate(Coverage coverage, const Times& bounds, Times& times, const Times& to_beat) {
    std::vector<std::size_t> order(bounds.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t i) { return bounds[i]; });
    ProcessPool children(simulation_.scenario.processes);
    double started = 0;
    children.on_wait = [&] {
      const auto wanted = std::ranges::count_if(
          bounds, [best = std::ranges::min(to_beat)](Seconds bound) { return bound < best; });
      if (coverage == Coverage::one_pipeline)
        progress_ = std::max(progress_, started / static_cast<double>(wanted + 1));
      simulation_.listener.on_progress(std::min(progress_, 0.99), {});
    };
    for (const std::size_t i : order) {
      if (times[i] < Seconds::infinite()) continue;
      children.wait_for_slot();
      if (bounds[i] >= std::ranges::min(to_beat)) break;
      ++started;
      children.start([&] { return run_trial(i, coverage); },
                     [&, i](const ChildResult& end) { times[i] = time_of(end) * candidates_[i].handicap; });
    }
    children.finish();
  }

  std::string run_trial(std::size_t candidate, Coverage coverage) {
    simulation_.listener = {};
    layouts_.choose_for_trial(candidates_[candidate].number, coverage);
    job_.start_alone();
    simulation_.run();
    return fmt::format("{}", (job_.ended() - job_.began()).value());
  }

  static Seconds time_of(const ChildResult& end) {
    if (end.cause == ChildResult::Cause::out_of_memory) throw std::bad_alloc();
    if (end.cause == ChildResult::Cause::failed) throw InputError::relayed(end.text);
    if (end.cause != ChildResult::Cause::returned)
      throw std::runtime_error("the trial of a layout stopped: " + end.text);
    return Seconds(parse_number(end.text).value());
  }

  // Parallel trials may have gone past the last layout that could win, which must not change the report.
  std::string outcome(std::size_t best) const {
    const Seconds best_time = of_sample_[best];
    std::vector<std::pair<Seconds, std::size_t>> others;
    for (std::size_t i = 0; i < candidates_.size(); ++i) {
      if (i != best && bounds_[i] < best_time)
        others.emplace_back(of_one_pipeline_[i] < best_time ? of_sample_[i] : of_one_pipeline_[i], i);
    }
    auto text = fmt::format("Of {}, {} fit in memory, and {} were close enough to simulate.",
                            format_count(static_cast<std::int64_t>(layouts_.count()), "valid layout"),
                            format_integer(std::ssize(candidates_)), format_integer(std::ssize(others) + 1));
    if (others.empty()) return text;
    const auto [time, next] = std::ranges::min(others);
    const double ratio = time / candidates_[next].handicap / (best_time / candidates_[best].handicap);
    return text +
           fmt::format(" The runner-up takes {:.3f} times as long: {}.", ratio, candidates_[next].name);
  }

  engine::Simulation& simulation_;
  engine::Job& job_;
  LayoutChoices& layouts_;
  std::vector<LayoutChoices::Candidate> candidates_;
  Times bounds_;
  Times of_one_pipeline_;
  Times of_sample_;
  double progress_ = 0;
};

}  // namespace

void choose_layouts(engine::Simulation& simulation) {
  for (auto& job : simulation.jobs) {
    if (LayoutChoices* layouts = job.workload().program().layouts())
      LayoutSearch(simulation, job, *layouts).choose();
  }
}

}  // namespace forerun::analysis
