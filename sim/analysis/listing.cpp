#include "analysis/listing.hpp"

#include <algorithm>

#include "config/expression.hpp"
#include "core/error.hpp"
#include "workload/jobs.hpp"

namespace forerun::analysis {
namespace {

// Stores each operation once its outcome is known, as a recorder would.
class RecordingStream : public OperationStream {
 public:
  RecordingStream(std::unique_ptr<OperationStream> source, traces::Spool& spool, Rank rank)
      : source_(std::move(source)), spool_(spool), rank_(rank) {}

  bool next(const Outcome& latest, Operation& operation) override {
    if (pending_ && resolve_outcome(pending_->action, latest)) spool_.append(rank_, *pending_);
    pending_ = source_->next(latest, operation) ? std::optional(operation) : std::nullopt;
    return pending_.has_value();
  }

  double progress() const override { return source_->progress(); }

 private:
  // Replaces wildcards with what they matched. Returns false for a poll that found nothing.
  static bool resolve_outcome(Operation::Action& action, const Outcome& outcome) {
    if (auto* wait = std::get_if<op::Wait>(&action)) return std::exchange(wait->blocks, true) || outcome.done;
    if (auto* probe = std::get_if<op::Probe>(&action)) {
      *probe = {probe->communicator, outcome.source, outcome.tag};
      return outcome.done;
    }
    if (auto* receive = std::get_if<op::Receive>(&action); receive != nullptr && receive->request == blocking)
      *receive = {receive->communicator, outcome.source, outcome.tag};
    return true;
  }

  std::unique_ptr<OperationStream> source_;
  traces::Spool& spool_;
  Rank rank_;
  std::optional<Operation> pending_;
};

void refuse_search(const workload::Workload& workload) {
  if (workload.program().layouts() != nullptr)
    throw InputError(workload.top().node().find("transformer.search")->place(),
                     "only a run can search for a layout",
                     "give the layout that forerun run prints, and set search: none");
}

}  // namespace

bool reacts_to_outcomes(const Node& node) {
  return (node.key == "queue" && node.is_map()) ||
         std::ranges::any_of(names_in(node.text),
                             [](std::string_view name) { return name.starts_with("last."); }) ||
         std::ranges::any_of(node.children, reacts_to_outcomes);
}

Listing::Listing(Scenario scenario, traces::Recordings loaded) : recordings_(std::move(loaded)) {
  auto tree = workload::load_workload(scenario.workload, scenario.overrides);
  if (const Node* jobs = tree.find("jobs"))
    throw InputError(jobs->place(), "a trace holds one job", "name one job's workload");
  const bool is_trace = tree.find("trace") != nullptr;
  const bool reacts = !is_trace && reacts_to_outcomes(tree);
  if (const Node* nodes = tree.find("nodes");
      nodes != nullptr && !is_trace && tree.find("ranks") == nullptr && scenario.platform.empty())
    throw InputError(nodes->place(), "how many ranks fill the nodes depends on the platform",
                     "add --ranks N, or --platform NAME");
  if (scenario.platform.empty()) {
    workload_.emplace(std::move(tree), scenario.seed, recordings_, nullptr);
    refuse_search(*workload_);
    if (!reacts) return;
    scenario.platform = "gpu-cluster";
    scenario.overrides.push_back({"platform.nodes", Node::scalar(std::to_string(workload_->job().ranks))});
  }
  simulation_.emplace(scenario, recordings_);
  refuse_search(workload());
  if (reacts) capture();
}

void Listing::capture() {
  auto facts = workload().program().facts();
  facts.warnings.push_back(
      "the workload reacts to what it receives, so these are its operations in a run on " +
      simulation_->platform.name() + "; --platform names another");
  if (facts.loader_workers > 0)
    throw InputError({}, "a training run that reacts to what it receives cannot be listed");
  auto recording = std::make_unique<traces::Recording>(traces::Pairing::Unpaired::keep);
  simulation_->jobs.front().tap = [&](Rank rank, std::unique_ptr<OperationStream> source) {
    return std::make_unique<RecordingStream>(std::move(source), recording->spool, rank);
  };
  predict(*simulation_);
  recording->phases = facts.phases;
  recording->finish(std::move(facts));
  captured_ = std::move(recording);
}

ProgramFacts Listing::facts() {
  auto combined = program().facts();
  combined.settings = workload().settings();
  if (workload().copies() != 1 || workload().start() > Seconds())
    combined.warnings.emplace_back("a trace holds one run from time 0, so copies and start are left out");
  return combined;
}

}  // namespace forerun::analysis
