#include "analysis/interval.hpp"

#include <algorithm>
#include <cmath>

#include "model/cpu/cpu_model.hpp"
#include "model/gpu/gpu_model.hpp"

namespace forerun::analysis {
namespace {

// A run gets no interval if a part of its time has no calibrated error, unless that part is at most this
// share of the run. Such a small part is assumed to be right within a factor of two.
constexpr double max_unknown_share = 0.05;

// A part of the time, and the model whose calibration covers it.
struct Part {
  Category category;
  std::string model;
  Seconds time;
};

// Durations that a workload states are inputs, so they have no error. Recorded durations come from another
// machine, so they do, apart from a GPU's fixed waits.
Seconds stated_time(const Result& result, const std::deque<engine::Job>& jobs, Category category) {
  const bool is_recorded = std::ranges::any_of(jobs, [&](const engine::Job& job) {
    return category == Category::compute
               ? job.workload().program().facts().has_recorded_compute
               : job.copies().front().get<model::GpuModel>().devices.replayed().all > Seconds();
  });
  const double fixed_waits = category == Category::gpu ? result.share_of("workload.trace") : 0;
  return is_recorded ? result.time * fixed_waits
                     : result.time * result.share_of(category == Category::compute ? "workload.compute"
                                                                                   : "workload.kernel");
}

// The run's time consists of the busiest rank's own work, and of waiting for communication in the rest of the
// time.
std::vector<Part> critical_parts(const Result& result, const std::deque<engine::Job>& jobs) {
  using enum Category;
  const auto own_time = [](const Breakdown& parts) {
    return parts[compute] + parts[gpu] + parts[io] + parts[idle];
  };
  Breakdown busiest;
  Seconds waits;
  Seconds in_nccl;
  for (const auto& job : jobs) {
    for (const auto& copy : job.copies()) {
      for (const auto& thread : copy.threads) {
        if (!thread.is_main()) continue;
        if (own_time(thread.account.times) > own_time(busiest)) busiest = thread.account.times;
        const int ranks = copy.fold.multiplicity(thread.rank());
        waits += thread.account.times[communication] * ranks;
        in_nccl += thread.account.in_nccl * ranks;
      }
    }
  }
  const Seconds waiting = std::max(result.time - own_time(busiest), Seconds());
  const double nccl_share = waits > Seconds() ? std::min(in_nccl / waits, 1.0) : 0;
  const auto modelled = [&](Category category) {
    return std::max(busiest[category] - stated_time(result, jobs, category), Seconds());
  };
  return {{compute, "compute", modelled(compute)},
          {gpu, "gpu", modelled(gpu)},
          {communication, "mpi", waiting * (1 - nccl_share)},
          {communication, "nccl", waiting * nccl_share},
          {io, "io", busiest[io]}};
}

// The gaps between a rank's calls were dropped as waiting, but they may have been work. That raises the upper
// bound.
void allow_for_dropped_gaps(Result& result, const std::deque<engine::Job>& jobs) {
  for (const auto& job : jobs) {
    const Seconds end = job.began() + job.workload().program().facts().longest_gaps;
    if (end <= result.time * 1.01) continue;
    const auto [low, high] = result.compute_bounds.value_or(Interval{result.time, result.time});
    result.compute_bounds = {low, std::max(high, end)};
  }
}

void allow_for_scaling_error(Result& result, const std::deque<engine::Job>& jobs) {
  double error = 0;
  for (const auto& job : jobs)
    error = std::max(error, job.workload().program().facts().scaling_error.value_or(0));
  if (error == 0) return;
  const auto [low, high] = result.compute_bounds.value_or(Interval{result.time, result.time});
  result.compute_bounds = {low / (1 + error), high * (1 + error)};
}

std::optional<double> calibrated_error(const Platform& platform, Category category,
                                       const std::string& model) {
  const auto& calibration = platform.calibrated();
  if (!calibration || !calibration->has_measured(model)) return std::nullopt;
  const auto error = calibration->errors.find(name_of(category));
  return error == calibration->errors.end() ? std::nullopt : std::optional(error->second);
}

// The GPU's own error applies if the calibration was made on another GPU.
std::optional<double> error_on_gpu(const Platform& platform, std::optional<double> calibrated,
                                   const GpuSpec& gpu) {
  const bool is_replaced = std::ranges::any_of(
      platform.changed(), [](const auto& change) { return change.first.ends_with("gpu.part"); });
  return is_replaced ? std::max(calibrated, gpu.costs.error) : calibrated;
}

bool keeps_recorded_kernels(const engine::Job& job) {
  const auto& devices = job.copies().front().get<model::GpuModel>().devices;
  return devices.replayed().all > Seconds() && !devices.scales_kernels();
}

// A calibration of the processor's rates does not show how well a measured time moves to that processor.
std::optional<double> error_of_compute(std::optional<double> calibrated,
                                       const std::deque<engine::Job>& jobs) {
  for (const auto& job : jobs)
    calibrated = std::max(calibrated, job.copies().front().get<model::CpuModel>().measured().error());
  return calibrated;
}

// Returns the largest error among the jobs.
std::optional<double> error_of(const Part& part, const Platform& platform,
                               const std::deque<engine::Job>& jobs) {
  const auto calibrated = calibrated_error(platform, part.category, part.model);
  if (part.model == "compute") return error_of_compute(calibrated, jobs);
  // The error of the kernel model says nothing about kernels that keep their recorded times.
  const bool is_modelled_gpu_work = part.model == "gpu" && std::ranges::none_of(jobs, keeps_recorded_kernels);
  if (!is_modelled_gpu_work && !(part.model == "nccl" && calibrated)) return calibrated;
  std::optional<double> largest;
  for (const auto& job : jobs) {
    const auto& gpu = job.copies().front().first_node().gpu;
    largest = std::max(largest, is_modelled_gpu_work ? error_of_gpu_work(platform, gpu)
                                                     : error_on_gpu(platform, calibrated, gpu));
  }
  return largest;
}

}  // namespace

// A study that borrows a calibration does not borrow the efficiencies of its GPU.
std::optional<double> error_of_gpu_work(const Platform& platform, const GpuSpec& gpu) {
  const auto calibrated = calibrated_error(platform, Category::gpu, "gpu");
  return calibrated && platform.calibrated().value().borrowed_from.empty()
             ? error_on_gpu(platform, calibrated, gpu)
             : gpu.costs.error;
}

// The errors of the parts of the time are assumed to be independent.
void add_interval(Result& result, const Platform& platform, const std::deque<engine::Job>& jobs) {
  allow_for_dropped_gaps(result, jobs);
  allow_for_scaling_error(result, jobs);
  const auto calibration = platform.calibrated().value_or(CalibrationInfo());
  int nodes = 0;
  for (const auto& job : jobs)
    nodes = std::max(nodes, static_cast<int>(job.copies().front().placement.nodes().size()));
  const double doublings = std::max(0.0, std::log2(1.0 * nodes / calibration.nodes.value_or(nodes)));
  double below = 0;
  double above = 0;
  Seconds covered;
  for (const auto& part : critical_parts(result, jobs)) {
    const auto& [category, model, time] = part;
    const auto error = error_of(part, platform, jobs);
    double width = std::log(2.0);
    if (error) {
      const double drift =
          category == Category::communication ? std::log1p(calibration.drift) * std::sqrt(doublings) : 0;
      width = std::hypot(std::log1p(*error), drift);
      covered += time;
    } else if (time > result.time * max_unknown_share &&
               std::ranges::count(result.left_out, name_of(category)) == 0) {
      result.left_out.emplace_back(name_of(category));
    }
    below = std::hypot(below, time.value() * std::expm1(-width));
    above = std::hypot(above, time.value() * std::expm1(width));
  }
  for (const auto& job : jobs) {
    const auto& transformer = job.workload().program().facts().transformer;
    const double error = transformer ? transformer->error : 0;
    below = std::hypot(below, (job.ended() - job.began()).value() * error / (1 + error));
    above = std::hypot(above, (job.ended() - job.began()).value() * error);
  }
  const bool is_complete = covered > Seconds() && result.left_out.empty();
  if (!platform.calibrated()) result.left_out.clear();
  if (!is_complete) return;
  result.is_calibrated = platform.calibrated().has_value();
  const auto [low, high] = result.compute_bounds.value_or(Interval{result.time, result.time});
  result.interval = {low * std::max(1 - below / result.time.value(), 0.0), high + Seconds(above)};
}

}  // namespace forerun::analysis
