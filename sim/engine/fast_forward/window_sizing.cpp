#include "engine/fast_forward/window_sizing.hpp"

#include <fmt/format.h>

#include "core/error.hpp"
#include "core/text.hpp"
#include "engine/fast_forward/steady_state.hpp"
#include "model/training/training_model.hpp"

namespace forerun::engine {
namespace {

// With these limits, three standard errors stay within 1% of the time, and so do a bias and a backlog
// together.
constexpr double max_independent_error = 0.003;
constexpr double max_correlated_error = 0.007;
constexpr double max_backlog_growth = 0.003;
constexpr double max_backlog_growth_of_trace = 0.1;
// A small sample can miss rare events, such as two ranks that meet at a target, and then shows no variance.
// This many operations take a fraction of a second to simulate.
constexpr double min_operations = 3e5;
// A window has too few samples to overlap in a cache as those of an epoch do, and it gives too much of the
// cache to data that every step reads. Both effects only lengthen the wait for data, so the window is
// accepted as long as that wait is at most this fraction of the time.
constexpr double max_wait_with_overlaps = 0.005;

// Each member is the maximum over the threads. Times are fractions of the job's time.
struct WindowErrors {
  double backlog_growth = 0;
  double independent = 0;
  double correlated = 0;
  double data_stall = 0;
  double io = 0;
  bool changes_state = false;
};

double count_operations(const Job& job) {
  double count = 0;
  for (const auto& copy : job.copies()) {
    for (const auto& thread : copy.threads)
      count += static_cast<double>(thread.operations()) * copy.fold.multiplicity(thread.rank());
  }
  return count;
}

WindowErrors worst_window_errors(const Job& job) {
  const Seconds time = job.ended() - job.began();
  WindowErrors worst;
  if (time == Seconds()) return worst;
  const auto keep_maximum = [](double& highest, double value) { highest = std::max(highest, value); };
  for (const auto& copy : job.copies()) {
    for (const auto& [index, window_state] : copy.fast_forward.windows()) {
      const auto& thread = copy.threads[index];
      keep_maximum(worst.backlog_growth, window_state.check.backlog_growth());
      keep_maximum(worst.independent, window_state.check.error_if_independent() / time);
      keep_maximum(worst.correlated, window_state.check.error_if_correlated() / time);
      if (thread.is_main()) keep_maximum(worst.io, thread.account.times[Category::io] / time);
      worst.changes_state |= window_state.check.changes_state();
    }
    for (const auto& [index, stats] : copy.get<model::TrainingModel>().threads())
      keep_maximum(worst.data_stall, stats.total_data_stall / time);
  }
  return worst;
}

}  // namespace

void drop_unsafe_windows(const model::Machine& machine, std::deque<Job>& jobs) {
  for (auto& job : jobs) {
    EpochWindow* window = job.workload().program().window();
    if (window == nullptr) continue;
    if (jobs.size() > 1) window->make_whole();
    for (const FileSet* files : job.workload().program().facts().files) {
      for (const auto& model : machine.models) {
        if (!model->allows_window(*window, *files)) window->make_whole();
      }
    }
  }
}

std::optional<EpochWindow> wider_window(const model::Machine& machine, const Job& job) {
  const auto errors = worst_window_errors(job);
  const EpochWindow* window = job.workload().program().window();
  if (window == nullptr && errors.backlog_growth > max_backlog_growth_of_trace)
    throw Conflict(
        job.workload().top().node().where,
        fmt::format("on this platform {:.0f}% of the window's work is still queued at its end, so the window "
                    "cannot represent more steps",
                    100 * std::min(errors.backlog_growth, 1.0)),
        "use a trace of all the steps, or describe the steps under training");
  if (window == nullptr || window->is_whole()) return std::nullopt;

  EpochWindow wider = *window;
  const double excess =
      std::max(errors.independent / max_independent_error, errors.correlated / max_correlated_error);
  const double wait_with_overlaps =
      std::max(window->steps_overlap ? errors.io : 0, window->loads_overlap ? errors.data_stall : 0);
  if (std::ranges::any_of(machine.models, &model::Model::caches_reads) &&
      wait_with_overlaps > max_wait_with_overlaps) {
    wider.make_whole();
  } else if (errors.backlog_growth > max_backlog_growth || errors.changes_state) {
    wider.prolong_warm_up();
  } else if (const double shortfall = min_operations / count_operations(job); shortfall > 1) {
    wider.lengthen(std::llround(std::ceil(1.2 * shortfall)));
  } else if (excess > 1) {
    wider.lengthen(std::llround(std::clamp(1.2 * excess * excess, 2.0, 8.0)));
  } else {
    return std::nullopt;
  }
  // A window that covers most of the epoch saves little time, and might need yet another attempt.
  if (2 * wider.simulated() > wider.steps) wider.make_whole();
  return wider;
}

std::vector<Note> fast_forward_notes(const model::Machine& machine, const Job& job) {
  std::vector<Note> notes;
  if (const Seconds skipped = machine.engine.skipped(); skipped > Seconds())
    notes.push_back({fmt::format("{} of this time is extrapolated from the steady state of a loop; --exact "
                                 "simulates every iteration.",
                                 to_string(skipped)),
                     SteadyState::tolerance});
  if (const auto& copy = job.copies().front(); copy.fold.is_used())
    notes.push_back(
        {fmt::format("By symmetry, {} of the {} are simulated, and represent the others; --exact simulates "
                     "every rank.",
                     format_integer(copy.simulated_ranks()), format_count(copy.placement.ranks(), "rank")),
         SteadyState::tolerance});
  const EpochWindow* window = job.workload().program().window();
  if (window == nullptr || window->is_whole()) return notes;
  if (job.workload().program().facts().transformer)
    notes.push_back({fmt::format("The first {} of {} are simulated, and represent the others.",
                                 format_integer(window->simulated()), format_count(window->steps, "step")),
                     worst_window_errors(job).correlated});
  else
    notes.push_back({fmt::format("{} of each epoch's {} are simulated, with caches scaled down in "
                                 "proportion; times and counts are extrapolated.",
                                 format_integer(window->simulated()), format_count(window->steps, "step")),
                     worst_window_errors(job).correlated});
  return notes;
}

}  // namespace forerun::engine
