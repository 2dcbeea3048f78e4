#include "workload/synthetic/synthetic.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "ops/file_settings.hpp"
#include "workload/passes/offload.hpp"
#include "workload/passes/settings.hpp"
#include "workload/passes/what_ifs.hpp"
#include "workload/synthetic/file_steps.hpp"
#include "workload/synthetic/rank_constraints.hpp"
#include "workload/synthetic/script_outline.hpp"
#include "workload/synthetic/script_stream.hpp"
#include "workload/synthetic/training.hpp"
#include "workload/synthetic/work_queue.hpp"

namespace forerun::workload {
namespace {

using namespace synthetic;

constexpr Parameter<Node> top_steps{"steps", no_default, "Steps that every rank runs, in order"};
constexpr Parameter<Node> groups{"groups", no_default, "Named groups of ranks"};
constexpr Parameter<Node> notes{"notes", no_default,
                                "Assumptions of the workload, which every report repeats"};
constexpr Parameter<Node> needs{"needs", no_default,
                                "Constraints on the number of ranks: a map from descriptions to conditions"};
constexpr Parameter<Node> training{"training", no_default,
                                   "Training loop with data loading, which runs after the steps"};
constexpr Parameter<std::string> self_check{
    "self_check", no_default, "Result of a learned model's self-check: passed, or how the check failed"};

constexpr Parameter<double> scaling_error{
    "scaling_error", no_default,
    "Relative error of a learned model's time at this size, by which a prediction's interval widens"};

class SyntheticProgram : public Program {
 public:
  SyntheticProgram(const Section& workload, int ranks, double& rank_variable, std::uint64_t seed)
      : context_(workload, ranks, rank_variable), seed_(seed) {
    read_datasets(workload, context_);
    if (workload.has(top_steps) || !workload.has(training))
      script_ = compile_script(workload, workload.get(top_steps), context_, variables_);
    if (workload.has(training)) training_.emplace(workload, context_, variables_, facts_);
    if (script_.empty() && !training_) workload.fail(top_steps, "is empty");
    is_known_in_advance_ = !training_ && is_known_in_advance(workload.get(top_steps), workload.scope());
    finish_files(workload, context_, facts_);
    add_stated_notes(workload, facts_);
    facts_.job = {.ranks = ranks, .uses_gpus = context_.uses_gpus};
    facts_.has_timed_compute = context_.has_timed_compute;
    facts_.has_counters_throughout = !context_.has_uncounted_compute;
    facts_.phases = context_.phases;
    read_learned_model_facts(workload);
  }

  std::vector<std::unique_ptr<OperationStream>> open(Rank rank, int instance) override {
    const auto seed = instance == 0 ? seed_ : mix(seed_) + instance;
    if (training_) return training_->open(script_, rank, seed);
    std::vector<std::unique_ptr<OperationStream>> threads;
    threads.push_back(std::make_unique<ScriptStream>(script_, context_, variables_, rank, seed));
    return threads;
  }

  bool outline(Rank rank, Outline& outline) override {
    return is_known_in_advance_ && outline_script(script_, context_, variables_, rank, outline);
  }

  EpochWindow* window() override { return training_ ? &training_->window : nullptr; }

 private:
  // The compute times of a learned model come from recordings. A learned model has the key `self_check`, but
  // the models that release 0.1.0 stored are recognised only by their first note.
  void read_learned_model_facts(const Section& workload) {
    const bool is_learned_by_release_0_1 =
        !facts_.notes.empty() && facts_.notes.front().starts_with("This model was learned from traces");
    facts_.is_learned = workload.has(self_check) || is_learned_by_release_0_1;
    facts_.has_recorded_compute = facts_.is_learned && context_.has_timed_compute;
    facts_.scaling_error = workload.get_if_given(scaling_error);
    if (workload.has(self_check) && !workload.is_word(self_check, "passed"))
      facts_.failed_self_check = workload.get(self_check);
  }

  Context context_;
  Variables variables_;
  std::vector<Statement> script_;
  std::optional<Training> training_;
  std::uint64_t seed_;
  bool is_known_in_advance_ = false;
};

}  // namespace

const Schema synthetic_schema{"synthetic",
                              "workload",
                              "A program written as steps",
                              {top_steps, groups, training, needs, notes, self_check, scaling_error}};

std::unique_ptr<Program> read_synthetic(const Section& workload, int ranks, double& rank_variable,
                                        std::uint64_t seed) {
  if (workload.has(needs))
    require_rank_constraints(*workload.find(needs), workload.node().find("params"), ranks);
  return std::make_unique<SyntheticProgram>(workload, ranks, rank_variable, seed);
}

void add_stated_notes(const Section& workload, ProgramFacts& facts) {
  if (!workload.has(notes)) return;
  for (const Node* note : workload.find(notes)->items()) {
    if (!note->is_scalar())
      throw InputError(note->where, "a note must be a single string", "put it in quotes");
    facts.notes.push_back(note->text);
  }
}

std::vector<const Schema*> synthetic_step_schemas() {
  std::vector<const Schema*> schemas{&group_schema,       &files_schema,   &file_settings_schema,
                                     &dataset_schema,     &what_if_schema, &window_schema,
                                     &offload_key_schema, &offload_schema, &training_schema,
                                     &statement_schema,   &queue_schema};
  for (const auto& kind : step_kinds()) {
    if (std::ranges::count(schemas, kind.schema) == 0) schemas.push_back(kind.schema);
  }
  return schemas;
}

const Schema* schema_of_step(std::string_view name) {
  const auto found = std::ranges::find(step_kinds(), name, &StepKind::name);
  return found == step_kinds().end() ? nullptr : found->schema;
}

}  // namespace forerun::workload
