#include "analysis/comparison.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/listing.hpp"
#include "core/error.hpp"
#include "core/process_pool.hpp"
#include "core/text.hpp"
#include "workload/jobs.hpp"

namespace forerun::analysis {
namespace {

constexpr const char* default_platform = "gpu-cluster";

bool has_override(const Scenario& scenario, std::string_view path) {
  return std::ranges::count(scenario.overrides, path, &Override::path) > 0;
}

// Runs the body in a child process. If the body throws, this throws an error with the same exit status.
std::string run_in_child(const std::function<std::string()>& body) {
  constexpr char done = '+';
  constexpr char failed = '!';
  std::string answer;
  ProcessPool child(1);
  const auto guarded = [&]() -> std::string {
    try {
      return done + body();
    } catch (const ProgramFailure& failure) {
      return failed + std::string(failure.what());
    }
  };
  child.start(guarded, [&](const ChildResult& end) {
    if (end.cause == ChildResult::Cause::out_of_memory) throw std::bad_alloc();
    if (end.cause != ChildResult::Cause::returned) throw InputError::relayed(end.text);
    answer = end.text;
  });
  child.finish();
  if (answer.front() == failed) throw ProgramFailure(answer.substr(1));
  return answer.substr(1);
}

class ComparedWorkload {
 public:
  explicit ComparedWorkload(Scenario scenario)
      : scenario_(std::move(scenario)),
        is_trace_(workload::load_workload(scenario_.workload, {}).find("trace") != nullptr) {
    if (is_trace_)
      std::erase_if(scenario_.overrides,
                    [](const Override& entry) { return entry.path.starts_with("workload.params."); });
  }

  bool is_trace() const { return is_trace_; }

  void default_to_ranks(int ranks) {
    if (!is_trace_ && !has_override(scenario_, "workload.ranks") &&
        !has_override(scenario_, "workload.nodes"))
      scenario_.overrides.push_back({"workload.ranks", Node::scalar(std::to_string(ranks))});
  }

  // A trace is read here once, for both child processes. A workload that fills nodes has no rank count
  // without a platform.
  void read(std::string& name, int& ranks, std::vector<std::string>& warnings) {
    auto tree = workload::load_workload(scenario_.workload, scenario_.overrides);
    if (const Node* jobs = tree.find("jobs"))
      throw InputError(jobs->place(), "a comparison takes one job on each side", "name one job's workload");
    if (!is_trace_ && tree.find("ranks") == nullptr && tree.find("nodes") != nullptr)
      throw InputError(tree.find("nodes")->place(), "a comparison needs the number of ranks",
                       "add --ranks N");
    const workload::Workload workload(std::move(tree), scenario_.seed, recordings_, nullptr);
    name = workload.name();
    ranks = workload.job().ranks;
    for (const auto& warning : workload.program().facts().warnings)
      warnings.push_back(fmt::format("{}: {}", name, warning));
  }

  // The default platform gets enough nodes, and keeps the recorded durations, so that the noise in each
  // recording's measurement of its host is not compared.
  void run_on(const std::string& platform, int nodes) {
    scenario_.platform = platform.empty() ? default_platform : platform;
    if (platform.empty())
      scenario_.overrides.insert(scenario_.overrides.begin(),
                                 {{"platform.nodes", Node::scalar(std::to_string(nodes))},
                                  {"platform.node.cpu.as_recorded", Node::scalar("true")}});
  }

  // With `is_uniform`, all ranks are equally far apart, so that no worker gets more jobs from a queue because
  // it is near the leader.
  Profile profile(bool is_uniform) const {
    auto scenario = scenario_;
    if (is_uniform && !is_trace_)
      scenario.overrides.insert(scenario.overrides.begin(),
                                {{"platform.network.topology", Node::scalar("star")},
                                 {"workload.ranks_per_node", Node::scalar("1")}});
    return Profile(run_in_child(
        [&] { return Profile(OperationCounts(Listing(scenario, recordings_).program())).packed(); }));
  }

  double seconds() {
    return std::stod(run_in_child(
        [&] { return fmt::format("{}", analysis::predict(scenario_, recordings_).time.value()); }));
  }

 private:
  Scenario scenario_;
  bool is_trace_;
  traces::Recordings recordings_;
};

}  // namespace

const Metric& Contrast::worst() const {
  return *std::ranges::max_element(metrics, {},
                                   [](const Metric& entry) { return std::abs(entry.difference); });
}

const Metric* Contrast::find(std::string_view name) const {
  const auto found = std::ranges::find(metrics, name, &Metric::name);
  return found != metrics.end() ? &*found : nullptr;
}

Seconds compared_time(const Scenario& scenario, int ranks) {
  ComparedWorkload workload(scenario);
  workload.run_on(scenario.platform, ranks);
  return Seconds(workload.seconds());
}

Contrast compare_workloads(Scenario reference, const std::string& other) {
  Contrast result{.platform = reference.platform.empty() ? default_platform : reference.platform};
  ComparedWorkload a(reference);
  reference.workload = other;
  ComparedWorkload b(reference);
  const std::array sides{&a, &b};
  const std::size_t first = b.is_trace() && !a.is_trace() ? 1 : 0;
  for (const std::size_t i : {first, 1 - first}) {
    if (i != first && sides.at(first)->is_trace()) sides.at(i)->default_to_ranks(result.ranks.at(first));
    sides.at(i)->read(result.names.at(i), result.ranks.at(i), result.warnings);
  }
  if (result.ranks[0] != result.ranks[1])
    result.warnings.push_back(fmt::format("one has {} and the other {}",
                                          format_count(result.ranks[0], "rank"),
                                          format_integer(result.ranks[1])));
  // One node per rank is enough for any placement.
  for (ComparedWorkload* side : sides) side->run_on(reference.platform, std::ranges::max(result.ranks));
  result.metrics =
      a.profile(reference.platform.empty()).differences_to(b.profile(reference.platform.empty()));
  result.metrics.push_back(
      metric_of("time_s", "Predicted time", Metric::Kind::seconds, a.seconds(), b.seconds()));
  return result;
}

}  // namespace forerun::analysis
