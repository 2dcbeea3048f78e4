#include "engine/simulation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <set>
#include <sstream>

#include "analysis/assumptions.hpp"
#include "analysis/coverage.hpp"
#include "analysis/deadlock.hpp"
#include "analysis/interval.hpp"
#include "analysis/summary.hpp"
#include "config/yaml.hpp"
#include "core/error.hpp"
#include "core/io/digest.hpp"
#include "core/io/input_files.hpp"
#include "core/process_pool.hpp"
#include "core/text.hpp"
#include "core/version.hpp"
#include "engine/footprint.hpp"
#include "engine/host_memory_check.hpp"
#include "engine/windows.hpp"
#include "workload/jobs.hpp"

namespace forerun::engine {
namespace {

template <class Key>
std::vector<Job*> ordered(std::deque<Job>& jobs, Key key) {
  std::vector<Job*> order;
  order.reserve(jobs.size());
  for (auto& job : jobs) order.push_back(&job);
  std::ranges::stable_sort(order, {}, [&](const Job* job) { return key(job->workload()); });
  return order;
}

// YAML counts without its comments and layout.
void add_content(Digest& digest, const std::filesystem::path& file) {
  if (const Node* parsed = parsed_before(file)) {
    digest.add(to_yaml(*parsed));
  } else {
    digest.add_file(file);
  }
}

}  // namespace

Simulation::Simulation(const Scenario& scenario, traces::Recordings& recordings, Listener listener)
    : scenario_(scenario),
      recordings_(recordings),
      listener_(std::move(listener)),
      first_input_(inputs_read().size()),
      platform_(scenario.platform, scenario.overrides),
      machine_(platform_, scenario.exact ? Solver::exact : Solver::fast),
      workload_(workload::load_workload(scenario.workload, scenario.overrides)) {
  for (auto& job : workload::jobs_of(workload_))
    jobs_.emplace_back(machine_, std::move(job), scenario.seed, recordings);
  require_host_memory(jobs_, machine_);
  place_jobs();
  queue_jobs();
  drop_unsound_windows(machine_, jobs_);

  // These may explain a failure, so they cannot wait for the result.
  early_warnings_ = analysis::input_warnings(machine_, jobs_);
  for (const auto& warning : early_warnings_) listener_.on_warning(warning);
  for (auto& job : jobs_) {
    for (auto& copy : job.copies()) {
      const auto [host, gpu] = require_fit(job.workload(), copy.allocation);
      footprint_ = {std::max(footprint_.host, host), std::max(footprint_.gpu, gpu)};
    }
  }
}

// Jobs that name their nodes choose first, and those that fill the machine last.
void Simulation::place_jobs() {
  const auto& nodes = machine_.network->nodes();
  const auto order = ordered(jobs_, [](const workload::Workload& job) {
    return names_its_nodes(job.top()) ? 0 : job.copies() ? 1 : 2;
  });
  std::vector<NodeIndex> free(nodes.size());
  std::iota(free.begin(), free.end(), 0);
  for (Job* job : order) {
    const auto& settings = job->workload().top();
    job->place(names_its_nodes(settings) ? allowed_nodes(nodes, settings) : free, scenario_.seed);
    std::erase_if(free, [&](NodeIndex node) { return std::ranges::binary_search(job->nodes(), node); });
  }
}

// Each node serves its jobs in the order of their start times.
void Simulation::queue_jobs() {
  if (jobs_.size() == 1) return;
  const auto order = ordered(jobs_, [](const workload::Workload& job) { return job.start(); });
  std::vector<Job*> latest_on(machine_.network->nodes().size());
  for (Job* job : order) {
    for (const NodeIndex node : job->nodes()) {
      if (Job* earlier = std::exchange(latest_on[node], job)) job->follow(*earlier);
    }
  }
}

std::string Simulation::fingerprint() const {
  Digest digest;
  digest.add(build_version()).add(simgrid_version());
  digest.add(scenario_.exact ? "exact" : "fast");
  digest.add(to_yaml(platform_.document().tree)).add(to_yaml(workload_));
  const std::vector files(inputs_read().begin() + static_cast<std::ptrdiff_t>(first_input_),
                          inputs_read().end());
  std::set<std::filesystem::path> covered;
  for (const auto& job : jobs_) {
    const auto& tree = job.workload().document().tree;
    digest.add(to_yaml(tree));
    // A trace is read and digested once for a whole study.
    if (const Node* trace = tree.find("trace")) digest.add(recordings_.digest(*trace));
    const auto& parts = job.workload().program().facts().read_from;
    covered.insert(parts.begin(), parts.end());
  }
  for (const auto& file : files) {
    if (covered.insert(file).second) add_content(digest, file);
  }
  return digest.hex();
}

Node Simulation::resolved() const {
  auto all = Node::map();
  all.set("platform", platform_.document().resolved());
  auto jobs = Node::map();
  for (const auto& job : jobs_) {
    jobs.children.push_back(job.workload().document().resolved());
    jobs.children.back().key = job.workload().name();
  }
  const bool has_jobs = workload_.find("jobs") != nullptr;
  all.set(has_jobs ? "workload.jobs" : "workload", has_jobs ? jobs : jobs.children.front());
  return all;
}

void Simulation::run_engine() {
  // A run with a window may have to be repeated with a wider one, so it leaves room for that.
  constexpr double part_of_trial = 0.25;
  const EpochWindow* window = jobs_.front().workload().program().window();
  const bool is_trial = window != nullptr && !window->is_whole();
  machine_.engine.run([&] {
    double sum = 0;
    for (const auto& job : jobs_) sum += job.progress();
    progress_ = std::max(progress_, (is_trial ? part_of_trial : 1) * sum / static_cast<double>(jobs_.size()));
    listener_.on_progress(progress_, machine_.engine.elapsed());
  });
  for (const auto& job : jobs_) {
    for (const auto& copy : job.copies()) {
      if (!copy.threads.empty()) analysis::require_no_deadlock(copy.threads, copy.allocation);
    }
  }
}

// Each runs in a copy of this process. One that fails there fails again in the run itself, which reports it.
std::vector<std::string> Simulation::run_in_copies(std::size_t count,
                                                   const std::function<void(std::size_t)>& begin,
                                                   const std::function<std::string()>& report) {
  std::vector<std::string> reports(count);
  ProcessPool children(scenario_.processes);
  children.on_wait = [&] { listener_.on_progress(progress_, {}); };
  for (std::size_t at = 0; at < count; ++at) {
    const auto run_copy = [&] {
      listener_ = {};
      begin(at);
      run_engine();
      return report();
    };
    children.start(run_copy, [&, at](const ChildResult& end) {
      using enum ChildResult::Cause;
      if (end.cause == out_of_memory) throw std::bad_alloc();
      if (end.cause == killed) throw std::runtime_error("a part of the simulation stopped: " + end.text);
      if (end.cause == returned) reports[at] = end.text;
    });
  }
  children.finish();
  return reports;
}

std::vector<Seconds> Simulation::times_in_copies(std::size_t count,
                                                 const std::function<void(std::size_t)>& begin) {
  const auto end_time = [&] {
    return fmt::format("{}", std::ranges::max_element(jobs_, std::less(), &Job::ended)->ended().value());
  };
  std::vector<Seconds> times;
  for (const auto& report : run_in_copies(count, begin, end_time))
    times.emplace_back(parse_number(report).value_or(0));
  return times;
}

// For a run that cannot be repeated in this process. If a window runs out of GPU memory, only whole epochs
// show when.
void Simulation::settle_window_in_copies() {
  auto& job = jobs_.front();
  const auto try_window = [&](std::size_t) { job.submit(); };
  const auto describe_wider = [&] {
    const auto wider = wider_window(machine_, job);
    return wider ? fmt::format("{} {}", wider->warm_up, wider->rounds) : "settled";
  };
  for (EpochWindow* window = job.workload().program().window(); window != nullptr && !window->is_whole();) {
    const auto wider = run_in_copies(1, try_window, describe_wider).front();
    if (wider.empty() && window->allocates) window->make_whole();
    if (wider.empty() || wider == "settled") return;
    std::istringstream(wider) >> window->warm_up >> window->rounds;
  }
}

Result Simulation::run_again_with(const EpochWindow& window) {
  Simulation again(scenario_, recordings_);
  *again.first_job().workload().program().window() = window;
  again.listener_ = listener_;
  again.listener_.on_progress = [this](double fraction, Seconds simulated) {
    listener_.on_progress(progress_ + (1 - progress_) * fraction, simulated);
  };
  return again.run();
}

std::optional<Interval> Simulation::compute_bounds() {
  const auto is_unknown = [](const Job& job) {
    const auto& cpu = job.workload().recorded_cpu();
    return (cpu && cpu->has_unknown_share()) || job.copies().front().allocation.gpus.scales_kernels();
  };
  if (std::ranges::none_of(jobs_, is_unknown)) return std::nullopt;
  const auto times = times_in_copies(2, [&](std::size_t share) {
    for (auto& job : jobs_) {
      job.assume_memory_bound(static_cast<double>(share));
      job.submit();
    }
  });
  return Interval{std::ranges::min(times), std::ranges::max(times)};
}

Result Simulation::run() {
  const EpochWindow* window = first_job().workload().program().window();
  const bool can_run_again = !scenario_.exact && !platform_.simgrid_xml() && listener_.timeline == nullptr &&
                             (window == nullptr || !window->allocates);
  if (!can_run_again) settle_window_in_copies();
  const bool is_shared = workload_.find("jobs") != nullptr || jobs_.front().workload().copies() != 1;
  const auto alone =
      times_in_copies(is_shared ? jobs_.size() : 0, [&](std::size_t job) { jobs_[job].begin_alone(); });
  jobs_.front().may_skip = !is_shared && !scenario_.exact && listener_.timeline == nullptr;
  const auto bounds = compute_bounds();
  if (listener_.timeline != nullptr) {
    listener_.timeline->expect_ranks(machine_.ranks);
    machine_.engine.record_in(*listener_.timeline);
  }
  for (auto& job : jobs_) job.submit();
  run_engine();
  for (const auto& job : jobs_) {
    if (const auto wider = wider_window(machine_, job); wider && can_run_again) return run_again_with(*wider);
  }

  auto result = analysis::summarise(platform_, machine_, jobs_, alone);
  result.workload = workload_.find("name")->text;
  result.seed = scenario_.seed;
  result.exact = scenario_.exact;
  result.host_memory = footprint_.host;
  result.gpu_memory = std::max(footprint_.gpu, result.allocations.peak_live);
  if (bounds)
    result.compute_bounds = {std::min(bounds->low, result.time), std::max(bounds->high, result.time)};
  analysis::add_interval(result, platform_, jobs_);
  analysis::mark_outside_calibration(result, platform_, jobs_);
  if (footprint_.host > Bytes() && !machine_.network->nodes()[jobs_.front().nodes().front()].memory) {
    result.notes.push_back({"The platform has no memory size, so the footprint was not checked.", 1});
  }
  analysis::order_notes(result);
  for (auto late = early_warnings_.size(); late < result.warnings.size(); ++late) {
    listener_.on_warning(result.warnings[late]);
  }
  return result;
}

}  // namespace forerun::engine
