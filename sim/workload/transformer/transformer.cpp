#include "workload/transformer/transformer.hpp"

#include <fmt/format.h>

#include "config/document.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "model/gpu/gpu_settings.hpp"
#include "workload/passes/file_sets.hpp"
#include "workload/synthetic/synthetic.hpp"
#include "workload/transformer/hugging_face.hpp"
#include "workload/transformer/layout.hpp"
#include "workload/transformer/lower_bound.hpp"
#include "workload/transformer/memory.hpp"
#include "workload/transformer/settings.hpp"

namespace forerun::workload {
namespace transformer {
namespace {

Node load_model(std::string_view name, const Location& named_at) {
  return load_document(name, {"model", shipped_models, from_hugging_face}, named_at);
}

// `given` is a name, or a map that may extend one.
Node with_named_base(const Node& given, std::string_view kind, decltype(load_model)* load) {
  const Node* base = given.is_map() ? given.find("extends") : &given;
  if (base == nullptr) return given;
  if (!base->is_scalar())
    throw InputError(base->where, fmt::format("a {} is one name, one file or a map of keys", kind));
  Node tree = load(base->text, base->where);
  if (given.is_map()) tree.merge(given);
  tree.erase("extends");
  require_complete(tree);
  return tree;
}

void add_missing(Node& tree, const Node& defaults) {
  for (const auto& child : defaults.children) {
    if (tree.find(child.key) == nullptr) {
      tree.erase(child.key);
      tree.children.push_back(child);
    } else if (auto& own = *std::ranges::find(tree.children, child.key, &Node::key); own.is_map()) {
      add_missing(own, child);
    }
  }
}

// A search leaves a margin, because real runs slow down or fail when memory is nearly full.
Bytes memory_with_margin(const Setup& setup) {
  constexpr double margin = 1.05;
  return std::ranges::max(memory_of_stages(setup), {}, &MemoryUse::total).total() * margin +
         MemoryUse::runtime;
}

class TransformerProgram final : public Program, public LayoutChoices {
 public:
  TransformerProgram(const Section& workload, int ranks, std::uint64_t seed, const Nodes* nodes)
      : section_(workload.child(transformer_key.name).expect({&transformer_schema})),
        setup_(read_setup(section_, ranks, nodes)),
        layouts_(read_layout(section_, setup_)),
        settings_(read_run_settings(section_, setup_)),
        gpu_settings_(model::read_gpu_settings(workload)),
        coverage_(read_coverage(section_)),
        seed_(seed),
        described_(std::make_shared<TransformerFacts>(read_facts(section_, setup_, settings_))) {
    facts_.job = {.ranks = ranks, .uses_gpus = true};
    facts_.transformer = described_;
    add_files(workload);
    add_notes(workload);
    for (const auto& layout : layouts_) memory_.push_back(memory_with_margin(with(layout)));
    // Until a search has run, the layout is the one that needs the least memory.
    if (!layouts_.empty()) setup_.layout() = layouts_[std::ranges::min_element(memory_) - memory_.begin()];
    prepare();
  }

  std::vector<std::unique_ptr<OperationStream>> open(Rank rank, int instance) override {
    return run().open(rank, instance);
  }

  bool outline(Rank rank, Outline& outline) override {
    return coverage_ == Coverage::all && run().outline(rank, outline);
  }

  EpochWindow* window() override { return &settings_.window; }
  LayoutChoices* layouts() override { return layouts_.empty() ? nullptr : this; }

  std::size_t count() const override { return layouts_.size(); }

  std::vector<Candidate> candidates(const Hardware& hardware) const override {
    constexpr double per_virtual_stage = 0.0005;
    StepBound bound(hardware, gpu_settings_);
    // The smallest layout is known to fit, although perhaps without the margin.
    const Bytes limit = std::max(hardware.gpu.memory, std::ranges::min(memory_));
    std::vector<Candidate> fitting;
    for (std::size_t number = 0; number < layouts_.size(); ++number) {
      if (memory_[number] > limit) continue;
      const auto setup = with(layouts_[number]);
      fitting.push_back(
          {number, describe(setup), bound.of(setup), 1 + per_virtual_stage * (setup.virtual_stages - 1)});
    }
    return fitting;
  }

  void choose_for_trial(std::size_t number, Coverage coverage) override {
    trial_settings_ = RunSettings{.where = settings_.where};
    coverage_ = coverage;
    if (coverage == Coverage::one_pipeline) setup_.routing_imbalance = 0;
    choose(number, {});
  }

  void choose(std::size_t number, std::string outcome) override {
    setup_.layout() = layouts_.at(number);
    described_->search_outcome = std::move(outcome);
    prepare();
  }

 private:
  Setup with(const Layout& layout) const {
    Setup setup = setup_;
    setup.layout() = layout;
    return setup;
  }

  void prepare() {
    run_.reset();
    described_->layout = setup_.layout();
    described_->replicas = setup_.replicas();
    described_->recompute = name_of(setup_.recompute);
    described_->layout_text = describe(setup_);
    if (const auto layers = layers_of_chunks(setup_); std::ranges::min(layers) != std::ranges::max(layers))
      described_->layout_text +=
          fmt::format("; the first {} has {} and the last {}, where others have up to {}",
                      setup_.virtual_stages > 1 ? "chunk" : "stage", format_count(layers.front(), "layer"),
                      layers.back(), std::ranges::max(layers));
    described_->memory = memory_of_stages(setup_);
  }

  // The plan is made only for a layout that runs.
  const Run& run() {
    if (!run_)
      described_->communicators =
          run_.emplace(setup_, trial_settings_ ? *trial_settings_ : settings_, coverage_, seed_)
              .groups()
              .parallelism_by_id;
    return *run_;
  }

  void add_files(const Section& workload) {
    std::vector<FileSet*> sets;
    if (settings_.loading) sets.push_back(&settings_.loading->files);
    if (settings_.checkpoints) sets.push_back(&settings_.checkpoints->files);
    apply_file_settings(workload, sets, facts_);
    for (const FileSet* set : sets) {
      if (set->access.is_collective || set->access.is_shared || set->access.alignment > 1)
        throw InputError(set->where,
                         "'collective', 'shared' and 'alignment' do not apply to a transformer's files");
    }
  }

  void add_notes(const Section& workload) {
    add_stated_notes(workload, facts_);
    facts_.details.push_back(
        setup_.framework.is_fitted
            ? fmt::format("The costs of the framework {} were fitted to measured runs.",
                          setup_.framework.name)
            : fmt::format("The costs of the framework {} are estimates.", setup_.framework.name));
    if (setup_.model.experts.count > 0)
      facts_.notes.emplace_back(
          "Published runs of expert models differ by a factor of two or more between software releases, and "
          "predictions for them are much less accurate than for dense models.");
    if (const Node* asked = section_.node().find("precision");
        asked != nullptr && setup_.precision != Precision::fp4) {
      const auto name = lower_case(asked->text);
      if (name.ends_with("fp4") || (name.ends_with("fp8") && setup_.precision == Precision::fp16))
        facts_.warnings.push_back(fmt::format("the GPU has no {}, so the model trains in {}", name,
                                              setup_.precision == Precision::fp8 ? "fp8" : "bf16"));
    }
    if (coverage_ == Coverage::sample)
      facts_.notes.emplace_back(
          "Only a sample of the replicas is simulated, so the other replicas' messages between stages are "
          "missing.");
    if (settings_.checkpoints && settings_.steps < settings_.checkpoints->every)
      facts_.warnings.emplace_back(
          "the run ends before its first checkpoint; leave transformer.steps out to include one");
  }

  Section section_;
  Setup setup_;
  std::vector<Layout> layouts_;
  std::vector<Bytes> memory_;  // that each layout needs
  RunSettings settings_;
  // A trial leaves `settings_` alone, because the facts point to its files.
  std::optional<RunSettings> trial_settings_;
  model::GpuSettings gpu_settings_;
  Coverage coverage_;
  std::uint64_t seed_;
  std::shared_ptr<TransformerFacts> described_;
  std::optional<Run> run_;
};

}  // namespace
}  // namespace transformer

const Schema transformer_key_schema{
    "transformer-workload", "workload", "A workload that trains a transformer", {transformer_key}};

std::vector<const Schema*> transformer_schemas() {
  return {&transformer_key_schema, &transformer::transformer_schema, &transformer::architecture_schema,
          &transformer::framework_schema};
}

Node with_model_and_framework(Node workload) {
  const Node* given = workload.find(transformer_key.name);
  if (given == nullptr || !given->is_map()) return workload;
  Node section = *given;
  const auto replace = [&](std::string_view key, const Node& name, auto* load) {
    Node tree = transformer::with_named_base(name, key, load);
    tree.key = key;
    tree.key_where = name.place();
    section.erase(key);
    section.children.push_back(std::move(tree));
  };
  const Node* framework = given->find("framework");
  replace("framework", framework != nullptr ? *framework : Node::scalar("megatron", given->where),
          transformer::load_framework);
  if (const Node* model = given->find("model")) replace("model", *model, transformer::load_model);

  auto defaults = Node::map();
  if (const Node* keys = section.find("framework.defaults")) defaults.set(transformer_key.name, *keys);
  if (const Node* software = section.find("framework.gpu_software")) defaults.set("gpu_software", *software);
  if (workload.find("ranks_per_node") == nullptr && workload.find("hostfile") == nullptr)
    defaults.set("ranks_per_gpu", Node::scalar("1", given->where));
  *std::ranges::find(workload.children, transformer_key.name, &Node::key) = section;
  transformer::add_missing(workload, defaults);
  return workload;
}

std::unique_ptr<Program> read_transformer(const Section& workload, int ranks, std::uint64_t seed,
                                          const Nodes* nodes) {
  for (const auto& parameter : synthetic_schema.parameters) {
    if (workload.has(parameter) && parameter.name != "notes")
      workload.refuse(parameter, "cannot be combined with a transformer", "run them as two jobs");
  }
  return std::make_unique<transformer::TransformerProgram>(workload, ranks, seed, nodes);
}

}  // namespace forerun::workload
