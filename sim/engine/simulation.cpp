#include "engine/simulation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "config/yaml.hpp"
#include "core/io/digest.hpp"
#include "core/io/input_files.hpp"
#include "core/version.hpp"
#include "engine/fast_forward/window_sizing.hpp"
#include "engine/host_memory_check.hpp"
#include "workload/jobs.hpp"

namespace forerun::engine {
namespace {

// Adds a file to the digest. For a YAML file, comments and layout are ignored.
void add_content(Digest& digest, const std::filesystem::path& file) {
  if (const Node* parsed = parsed_before(file)) {
    digest.add(to_yaml(*parsed));
  } else {
    digest.add_file(file);
  }
}

}  // namespace

Simulation::Simulation(Scenario description, traces::Recordings& traces, Listener observer,
                       const SchedulerFactory& make_scheduler)
    : scenario(std::move(description)),
      recordings(traces),
      listener(std::move(observer)),
      first_input(inputs_read().size()),
      platform(scenario.platform, scenario.overrides),
      machine(platform, scenario.exact ? Solver::exact : Solver::fast),
      workload_(workload::load_workload(scenario.workload, scenario.overrides)) {
  for (auto& job : workload::jobs_of(workload_))
    jobs.emplace_back(machine, std::move(job), scenario.seed, recordings);
  require_host_memory(jobs, machine);
  scheduler_ = make_scheduler(machine, jobs);
  drop_unsafe_windows(machine, jobs);
  // These warnings may explain a failure, so they cannot wait for the result.
  for (const auto& warning : input_warnings()) listener.on_warning(warning);
  for (auto& job : jobs) job.check_memory();
}

std::vector<std::string> Simulation::input_warnings() const {
  auto warnings = machine.network->warnings();
  std::set<std::string> seen;
  for (const auto& job : jobs) {
    std::ranges::copy(job.workload().program().facts().warnings, std::back_inserter(warnings));
    constexpr int many_steps = 50;
    if (const auto& transformer = job.workload().program().facts().transformer;
        transformer && transformer->steps > many_steps && jobs.size() > 1)
      warnings.push_back(
          fmt::format("beside other jobs, all {} steps of {} are simulated, which is slow; lower "
                      "transformer.steps or checkpoint.every",
                      transformer->steps, job.workload().name()));
    for (const auto& copy : job.copies())
      std::ranges::copy(copy.placement.warnings(), std::back_inserter(warnings));
  }
  std::erase_if(warnings, [&](const std::string& warning) { return !seen.insert(warning).second; });
  return warnings;
}

std::string Simulation::fingerprint() const {
  Digest digest;
  digest.add(build_version()).add(simgrid_version());
  digest.add(scenario.exact ? "exact" : scenario.folds ? "fast" : "unfolded");
  digest.add(to_yaml(platform.document().tree)).add(to_yaml(workload_));
  const std::vector files(inputs_read().begin() + static_cast<std::ptrdiff_t>(first_input),
                          inputs_read().end());
  std::set<std::filesystem::path> covered;
  for (const auto& job : jobs) {
    const auto& tree = job.workload().document().tree;
    digest.add(to_yaml(tree));
    // A trace is read and digested once for a whole study.
    if (const Node* trace = tree.find("trace"))
      digest.add(recordings.digest(*trace, workload::read_options(tree)));
    const auto& parts = job.workload().program().facts().read_from;
    covered.insert(parts.begin(), parts.end());
  }
  for (const auto& file : files) {
    if (covered.insert(file).second) add_content(digest, file);
  }
  return digest.hex();
}

Node Simulation::resolved() const {
  auto inputs = Node::map();
  inputs.set("platform", platform.document().resolved());
  auto by_name = Node::map();
  for (const auto& job : jobs) {
    by_name.children.push_back(job.workload().document().resolved());
    by_name.children.back().key = job.workload().name();
  }
  const bool has_jobs = workload_.find("jobs") != nullptr;
  inputs.set(has_jobs ? "workload.jobs" : "workload", has_jobs ? by_name : by_name.children.front());
  return inputs;
}

void Simulation::submit_jobs() {
  for (auto& job : jobs) {
    job.on_end = [this, &job] { scheduler_->release(job); };
    machine.engine.at(job.workload().start(), Callback::to<&Scheduler::submit>(scheduler_.get(), job));
  }
}

void Simulation::run() {
  // A run with a window may have to be repeated with a wider one, so it fills only a part of the progress
  // bar.
  constexpr double share_of_first_attempt = 0.25;
  const EpochWindow* window = jobs.front().workload().program().window();
  const double share = window != nullptr && !window->is_whole() ? share_of_first_attempt : 1;
  machine.engine.run([&] {
    double sum = 0;
    for (const auto& job : jobs) sum += job.progress();
    progress_ = std::max(progress_, share * sum / static_cast<double>(jobs.size()));
    listener.on_progress(progress_, machine.engine.elapsed());
  });
  for (const auto& job : jobs) {
    for (const auto& copy : job.copies()) {
      if (!copy.threads.empty() && !job.was_cancelled()) copy.require_no_deadlock();
    }
  }
}

}  // namespace forerun::engine
