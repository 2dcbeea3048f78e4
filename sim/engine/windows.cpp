#include "engine/windows.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/text.hpp"

namespace forerun::engine {
namespace {

// Three standard errors, or a bias and a queue together, stay within 1%.
constexpr double most_independent_error = 0.003;
constexpr double most_common_error = 0.007;
constexpr double most_queue_growth = 0.003;

// A small sample can miss rare events, such as two ranks that meet at a target, and then shows no variance.
// So many operations take a fraction of a second to simulate.
constexpr double fewest_operations = 3e5;

constexpr double most_queue_growth_of_trace = 0.1;

// A window has too few samples to overlap in the cache as those of an epoch do, and gives data that every
// step reads too much room there. Both only lengthen the wait for data, so the window stands while that wait
// is at most this part of the time.
constexpr double most_wait_with_overlaps = 0.005;

struct Errors {
  double queue_growth = 0;
  double independent = 0;  // these two are parts of the job's time
  double common = 0;
  double data_wait = 0;
  double io = 0;
  bool changes_gpu_memory = false;
};

double operations_of(const Job& job) {
  double count = 0;
  for (const auto& copy : job.copies()) {
    for (const auto& thread : copy.threads) count += static_cast<double>(thread.operations());
  }
  return count;
}

Errors errors_of(const Job& job) {
  const Seconds time = job.ended() - job.began();
  Errors most;
  for (const auto& copy : job.copies()) {
    for (const auto& thread : copy.threads) {
      if (thread.marks() == nullptr || time == Seconds()) continue;
      const auto& check = thread.marks()->check;
      most = {std::max(most.queue_growth, check.queue_growth()),
              std::max(most.independent, check.error_if_independent() / time),
              std::max(most.common, check.error_if_alike() / time),
              std::max(most.data_wait, thread.marks()->total_data_stall() / time),
              std::max(most.io, thread.is_ranks_own() ? thread.times()[Category::io] / time : 0),
              most.changes_gpu_memory || check.changes_gpu_memory()};
    }
  }
  return most;
}

}  // namespace

void drop_unsound_windows(const Machine& machine, std::deque<Job>& jobs) {
  for (auto& job : jobs) {
    EpochWindow* window = job.workload().program().window();
    if (window == nullptr) continue;
    const auto varies = [&](const FileSet* files) {
      const auto& storage = machine.file_system;
      return storage &&
             (storage->has_slow_targets() || (window->appends && storage->has_progressive_layout(*files)));
    };
    if (jobs.size() > 1 || std::ranges::any_of(job.workload().program().facts().files, varies))
      window->make_whole();
  }
}

std::optional<EpochWindow> wider_window(const Machine& machine, const Job& job) {
  const auto [queue_growth, independent, common, data_wait, io, changes_gpu_memory] = errors_of(job);
  const EpochWindow* window = job.workload().program().window();
  if (window == nullptr && queue_growth > most_queue_growth_of_trace)
    throw Conflict(job.workload().top().node().where,
                   fmt::format("on this platform {:.0f}% of the window's work is still queued at its end, so "
                               "it cannot stand for more steps",
                               100 * std::min(queue_growth, 1.0)),
                   "use a trace of all the steps, or describe them under training");
  if (window == nullptr || window->is_whole()) return std::nullopt;
  EpochWindow wider = *window;
  const double excess = std::max(independent / most_independent_error, common / most_common_error);
  const bool is_cached = machine.file_system && machine.file_system->has_caches();
  const double doubtful_wait =
      std::max(window->steps_overlap ? io : 0, window->loads_overlap ? data_wait : 0);
  if (is_cached && doubtful_wait > most_wait_with_overlaps) {
    wider.make_whole();
  } else if (queue_growth > most_queue_growth || changes_gpu_memory) {
    wider.prolong_warm_up();
  } else if (const double shortfall = fewest_operations / operations_of(job); shortfall > 1) {
    wider.lengthen(std::llround(std::ceil(1.2 * shortfall)));
  } else if (excess > 1) {
    wider.lengthen(std::llround(std::clamp(1.2 * excess * excess, 2.0, 8.0)));
  } else {
    return std::nullopt;
  }
  // A window of most of the epoch saves little, and may need another try.
  if (2 * wider.simulated() > wider.steps) wider.make_whole();
  return wider;
}

void add_window_note(Result& result, const Job& job) {
  const EpochWindow* window = job.workload().program().window();
  if (window == nullptr || window->is_whole()) return;
  result.notes.push_back({fmt::format("{} of each epoch's {} are simulated, on caches that shrink alike; "
                                      "times and counts are multiplied.",
                                      with_commas(window->simulated()), counted(window->steps, "step")),
                          errors_of(job).common});
}

}  // namespace forerun::engine
