#include "engine/simulation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <set>
#include <sstream>

#include "config/yaml.hpp"
#include "core/process_pool.hpp"
#include "core/io/digest.hpp"
#include "core/error.hpp"
#include "core/io/input_files.hpp"
#include "core/text.hpp"
#include "core/version.hpp"
#include "analysis/assumptions.hpp"
#include "analysis/coverage.hpp"
#include "analysis/deadlock.hpp"
#include "engine/footprint.hpp"
#include "analysis/interval.hpp"
#include "engine/host_memory_check.hpp"
#include "analysis/summary.hpp"
#include "engine/windows.hpp"
#include "workload/jobs.hpp"

namespace forerun {
namespace {

template <class Key>
std::vector<Tenant*> ordered(std::deque<Tenant>& tenants, Key key) {
  std::vector<Tenant*> order;
  order.reserve(tenants.size());
  for (auto& tenant : tenants) order.push_back(&tenant);
  std::ranges::stable_sort(order, {}, [&](const Tenant* tenant) { return key(tenant->workload()); });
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

Simulation::Simulation(const Scenario& scenario, Recordings& recordings, Listener listener)
    : scenario_(scenario),
      recordings_(recordings),
      listener_(std::move(listener)),
      first_input_(inputs_read().size()),
      platform_(scenario.platform, scenario.overrides),
      machine_(platform_, scenario.exact ? Solver::exact : Solver::fast),
      workload_(load_workload(scenario.workload, scenario.overrides)) {
  for (auto& job : jobs_of(workload_))
    tenants_.emplace_back(machine_, std::move(job), scenario.seed, recordings);
  require_room(tenants_, machine_);
  place_tenants();
  queue_tenants();
  drop_unsound_windows(machine_, tenants_);

  // These may explain a failure, so they cannot wait for the result.
  early_warnings_ = input_warnings(machine_, tenants_);
  for (const auto& warning : early_warnings_) listener_.on_warning(warning);
  for (auto& tenant : tenants_) {
    for (auto& copy : tenant.copies()) {
      const auto [host, gpu] = require_fit(tenant.workload(), copy.allocation);
      footprint_ = {std::max(footprint_.host, host), std::max(footprint_.gpu, gpu)};
    }
  }
}

// Jobs that name their nodes choose first, and those that fill the machine last.
void Simulation::place_tenants() {
  const auto& nodes = machine_.network->nodes();
  const auto order = ordered(tenants_, [](const Workload& job) {
    return names_its_nodes(job.top()) ? 0 : job.copies() ? 1 : 2;
  });
  std::vector<NodeIndex> free(nodes.size());
  std::iota(free.begin(), free.end(), 0);
  for (Tenant* tenant : order) {
    const auto& settings = tenant->workload().top();
    tenant->place(names_its_nodes(settings) ? allowed_nodes(nodes, settings) : free, scenario_.seed);
    std::erase_if(free, [&](NodeIndex node) { return std::ranges::binary_search(tenant->nodes(), node); });
  }
}

// Each node serves its jobs in the order of their start times.
void Simulation::queue_tenants() {
  if (tenants_.size() == 1) return;
  const auto order = ordered(tenants_, [](const Workload& job) { return job.start(); });
  std::vector<Tenant*> latest_on(machine_.network->nodes().size());
  for (Tenant* tenant : order) {
    for (const NodeIndex node : tenant->nodes()) {
      if (Tenant* earlier = std::exchange(latest_on[node], tenant)) tenant->follow(*earlier);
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
  for (const auto& tenant : tenants_) {
    const auto& tree = tenant.workload().document().tree;
    digest.add(to_yaml(tree));
    // A trace is read and digested once for a whole study.
    if (const Node* trace = tree.find("trace")) digest.add(recordings_.digest(*trace));
    const auto& parts = tenant.workload().program().facts().read_from;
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
  for (const auto& tenant : tenants_) {
    jobs.children.push_back(tenant.workload().document().resolved());
    jobs.children.back().key = tenant.workload().name();
  }
  const bool has_jobs = workload_.find("jobs") != nullptr;
  all.set(has_jobs ? "workload.jobs" : "workload", has_jobs ? jobs : jobs.children.front());
  return all;
}

void Simulation::run_fabric() {
  // A run with a window may have to be repeated with a wider one, so it leaves room for that.
  constexpr double part_of_trial = 0.25;
  const EpochWindow* window = tenants_.front().workload().program().window();
  const bool is_trial = window != nullptr && !window->is_whole();
  machine_.fabric.run([&] {
    double sum = 0;
    for (const auto& tenant : tenants_) sum += tenant.progress();
    progress_ =
        std::max(progress_, (is_trial ? part_of_trial : 1) * sum / static_cast<double>(tenants_.size()));
    listener_.on_progress(progress_, machine_.fabric.elapsed());
  });
  for (const auto& tenant : tenants_) {
    for (const auto& copy : tenant.copies()) {
      if (!copy.lanes.empty()) require_no_deadlock(copy.lanes, copy.allocation);
    }
  }
}

// Each runs in a copy of this process. One that fails there fails again in the run itself, which reports it.
std::vector<std::string> Simulation::run_in_copies(std::size_t count,
                                                   const std::function<void(std::size_t)>& begin,
                                                   const std::function<std::string()>& report) {
  std::vector<std::string> reports(count);
  Children children(scenario_.processes);
  children.on_wait = [&] { listener_.on_progress(progress_, {}); };
  for (std::size_t at = 0; at < count; ++at) {
    const auto run_copy = [&] {
      listener_ = {};
      begin(at);
      run_fabric();
      return report();
    };
    children.start(run_copy, [&, at](const ChildEnd& end) {
      using enum ChildEnd::Cause;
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
    return fmt::format("{}",
                       std::ranges::max_element(tenants_, std::less(), &Tenant::ended)->ended().value());
  };
  std::vector<Seconds> times;
  for (const auto& report : run_in_copies(count, begin, end_time))
    times.emplace_back(parse_number(report).value_or(0));
  return times;
}

// For a run that cannot be repeated in this process. If a window runs out of GPU memory, only whole epochs
// show when.
void Simulation::settle_window_in_copies() {
  auto& tenant = tenants_.front();
  const auto try_window = [&](std::size_t) { tenant.submit(); };
  const auto describe_wider = [&] {
    const auto wider = wider_window(machine_, tenant);
    return wider ? fmt::format("{} {}", wider->warm_up, wider->rounds) : "settled";
  };
  for (EpochWindow* window = tenant.workload().program().window();
       window != nullptr && !window->is_whole();) {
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
  const auto is_unknown = [](const Tenant& tenant) {
    const auto& cpu = tenant.workload().recorded_cpu();
    return (cpu && cpu->has_unknown_share()) || tenant.copies().front().allocation.gpus.scales_kernels();
  };
  if (std::ranges::none_of(tenants_, is_unknown)) return std::nullopt;
  const auto times = times_in_copies(2, [&](std::size_t share) {
    for (auto& tenant : tenants_) {
      tenant.assume_memory_bound(static_cast<double>(share));
      tenant.submit();
    }
  });
  return Interval{std::ranges::min(times), std::ranges::max(times)};
}

Result Simulation::run() {
  const EpochWindow* window = first_job().workload().program().window();
  const bool can_run_again = !scenario_.exact && !platform_.simgrid_xml() && listener_.timeline == nullptr &&
                             (window == nullptr || !window->allocates);
  if (!can_run_again) settle_window_in_copies();
  const bool is_shared = workload_.find("jobs") != nullptr || tenants_.front().workload().copies() != 1;
  const auto alone =
      times_in_copies(is_shared ? tenants_.size() : 0, [&](std::size_t job) { tenants_[job].begin_alone(); });
  tenants_.front().may_skip = !is_shared && !scenario_.exact && listener_.timeline == nullptr;
  const auto bounds = compute_bounds();
  if (listener_.timeline != nullptr) {
    listener_.timeline->expect_ranks(machine_.ranks);
    machine_.fabric.record_in(*listener_.timeline);
  }
  for (auto& tenant : tenants_) tenant.submit();
  run_fabric();
  for (const auto& tenant : tenants_) {
    if (const auto wider = wider_window(machine_, tenant); wider && can_run_again)
      return run_again_with(*wider);
  }

  auto result = summarise(platform_, machine_, tenants_, alone);
  result.workload = workload_.find("name")->text;
  result.seed = scenario_.seed;
  result.exact = scenario_.exact;
  result.host_memory = footprint_.host;
  result.gpu_memory = std::max(footprint_.gpu, result.allocations.peak_live);
  if (bounds)
    result.compute_bounds = {std::min(bounds->low, result.time), std::max(bounds->high, result.time)};
  add_interval(result, platform_, tenants_);
  mark_outside_calibration(result, platform_, tenants_);
  if (footprint_.host > Bytes() && !machine_.network->nodes()[tenants_.front().nodes().front()].memory) {
    result.notes.push_back({"The platform has no memory size, so the footprint was not checked.", 1});
  }
  order_notes(result);
  for (auto late = early_warnings_.size(); late < result.warnings.size(); ++late) {
    listener_.on_warning(result.warnings[late]);
  }
  return result;
}

}  // namespace forerun
