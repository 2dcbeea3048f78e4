#include "workload/transformer/settings.hpp"

#include "core/text.hpp"
#include "workload/transformer/layout.hpp"

namespace forerun::workload::transformer {
namespace {

namespace training_key {
constexpr Parameter<Node> model{"model", required,
                                "The model: a shipped name, a file, a Hugging Face config.json, or its keys"};
constexpr Parameter<Node> framework{
    "framework", no_default, "The framework: a shipped name, a file, or its keys; megatron by default"};
constexpr Parameter<int> sequence{"sequence", required, "Number of tokens in a sequence", Range{1, 1 << 24}};
constexpr Parameter<int> global_batch{"batch.global", required,
                                      "Number of sequences in a step, over all replicas", Range{1, 1 << 24}};
constexpr Parameter<std::string> attention{
    "attention", "flash", "Kernels of attention: one fused kernel, or two products and a softmax",
    "flash unfused"};
constexpr Parameter<std::string> precision{
    "precision", "bf16", "Precision of the matrix products in the layers", "bf16 fp16 fp8 mxfp8 fp4 nvfp4"};
constexpr Parameter<double> imbalance{
    "routing_imbalance", "0.2",
    "Standard deviation of the tokens that an expert gets, relative to their mean; 0 is forced balance",
    Range{0, 4}};
constexpr Parameter<double> tokens{"tokens", no_default,
                                   "Number of tokens to train on, for the days to train", Range{1, 1e18}};
constexpr Parameter<double> price{"gpu_hour_price", no_default,
                                  "Price of one GPU for one hour, for the cost to train", Range{0, 1e6}};
constexpr Parameter<int> steps{
    "steps", no_default, "Number of steps in the run; by default 1, or those from one checkpoint to the next",
    positive};
constexpr Parameter<int> window{"window", "1", "Number of steps that are simulated to represent like steps",
                                positive};
constexpr Parameter<std::string> replicas{
    "replicas", "all",
    "Replicas that are simulated; a sample is faster, and leaves out the others' pipeline traffic",
    "all sample"};
constexpr Parameter<Bytes> sample{"data.sample", no_default,
                                  "Size of one sequence in the dataset; 4 bytes for each token by default",
                                  Range{1}};
constexpr Parameter<Seconds> sample_time{"data.time", no_default,
                                         "CPU time to prepare one sequence; 0 by default"};
constexpr Parameter<int> workers{"data.workers", no_default,
                                 "Number of loader workers of each rank that reads; 2 by default",
                                 Range{1, 256}};
constexpr Parameter<int> every{"checkpoint.every", no_default,
                               "Number of steps from one checkpoint to the next", positive};
constexpr Parameter<std::string> mode{"checkpoint.mode", no_default,
                                      "Whether training waits until a checkpoint is written, or only until "
                                      "it is in host memory; synchronous by default",
                                      "synchronous background"};
constexpr Parameter<Bytes> per_parameter{
    "checkpoint.per_parameter", no_default,
    "Size of a checkpoint for each parameter; by default 14 bytes, for the weights and Adam's state",
    Range{0.25, 1000}};

std::vector<Declaration> all() {
  std::vector<Declaration> keys{model, framework, sequence, global_batch};
  std::ranges::copy(layout_parameters(), std::back_inserter(keys));
  keys.insert(keys.end(), {attention, precision, imbalance, tokens, price, steps, window, replicas, sample,
                           sample_time, workers, every, mode, per_parameter});
  return keys;
}
}  // namespace training_key

void refuse_suffix(const Section& transformer, const Declaration& count) {
  const Node* given = transformer.find(count);
  if (given == nullptr || given->text.empty()) return;
  const auto text = lower_case(given->text);
  if (std::string_view("kmbt").find(text.back()) != std::string_view::npos &&
      parse_number(trimmed(text.substr(0, text.size() - 1))))
    transformer.refuse(count, "takes a number without a suffix",
                       "write 8192 for 8k, 300e9 for 300B, and 15e12 for 15T");
}

// The dataset is far larger than any cache, unless `files` gives its size.
Loading read_loading(const Section& transformer, const Setup& setup) {
  namespace key = training_key;
  Loading loading{transformer.get_if_given(key::sample).value_or(Bytes(4.0 * setup.sequence)),
                  transformer.get_if_given(key::sample_time).value_or(Seconds()),
                  transformer.get_if_given(key::workers).value_or(2)};
  loading.files.size = std::min(loading.sample * 1e9, Bytes(1e18));
  loading.files.stripe_count = FileSet::all_targets;
  return loading;
}

}  // namespace

const Schema transformer_schema{"transformer", "workload.transformer",
                                "The training of a transformer: its model, batch, layout and storage",
                                training_key::all()};

Setup read_setup(const Section& transformer, int gpus, const Nodes* nodes) {
  namespace key = training_key;
  transformer.get(key::model);
  for (const Declaration* count :
       std::initializer_list<const Declaration*>{&key::sequence, &key::global_batch, &key::tokens})
    refuse_suffix(transformer, *count);
  Setup setup;
  setup.framework = read_framework(transformer.child(key::framework.name));
  setup.model = read_architecture(transformer.child(key::model.name), setup.framework.usual_dropout);
  setup.gpus = gpus;
  setup.sequence = transformer.get(key::sequence);
  setup.global_batch = transformer.get(key::global_batch);
  const auto precision = transformer.get(key::precision);
  setup.precision = precision.ends_with("fp8")   ? Precision::fp8
                    : precision.ends_with("fp4") ? Precision::fp4
                                                 : Precision::fp16;
  if (const NodeType* type = nodes != nullptr ? nodes->first_with_gpus() : nullptr) {
    setup.domain_gpus = type->gpus * type->gpu.domain_nodes;
    const auto supported = type->gpu.datasheet.rated(setup.precision);
    if (supported == Precision::fp8 || supported == Precision::fp16) setup.precision = supported;
  }
  setup.scales_loss = precision == "fp16";
  setup.has_flash_attention = transformer.get(key::attention) == "flash";
  if (setup.model.experts.count > 0) setup.routing_imbalance = transformer.get(key::imbalance);
  return setup;
}

RunSettings read_run_settings(const Section& transformer, const Setup& setup) {
  namespace key = training_key;
  RunSettings settings{.where = transformer.node().place()};
  if (transformer.child("data").exists()) settings.loading = read_loading(transformer, setup);
  if (transformer.child("checkpoint").exists())
    settings.checkpoints = {transformer.get(key::every), transformer.get_if_given(key::mode) == "background",
                            transformer.get_if_given(key::per_parameter).value_or(Bytes(14))};
  if ((settings.loading || settings.checkpoints) && read_coverage(transformer) != Coverage::all)
    transformer.fail(key::replicas, "must be all in a run that loads data or writes checkpoints");
  settings.steps =
      transformer.get_if_given(key::steps).value_or(settings.checkpoints ? settings.checkpoints->every : 1);
  settings.window = {
      .steps = settings.checkpoints ? std::min(settings.checkpoints->every, settings.steps) : settings.steps,
      .rounds = transformer.get(key::window)};
  return settings;
}

TransformerFacts read_facts(const Section& transformer, const Setup& setup, const RunSettings& settings) {
  namespace key = training_key;
  if (transformer.has(key::price) && !transformer.has(key::tokens))
    transformer.refuse(key::price, "needs the number of tokens to train on",
                       "add tokens, as in tokens: 15e12");
  const double tokens = 1.0 * setup.global_batch * setup.sequence;
  return {.model_text = describe(setup.model),
          .parameters = setup.model.parameters(),
          .error = setup.model.experts.count > 0 ? 0.6 : 0.1,
          .steps = settings.steps,
          .tokens_per_step = tokens,
          .model_flops = setup.model.flops_per_token(setup.sequence) * tokens,
          .precision = setup.precision,
          .token_budget = transformer.get_if_given(key::tokens),
          .gpu_hour_price = transformer.get_if_given(key::price),
          .checkpoint_size =
              settings.checkpoints ? settings.checkpoints->per_parameter * setup.model.parameters() : Bytes(),
          .searches_all = transformer.node().find("search") != nullptr &&
                          lower_case(transformer.node().find("search")->text) == "all"};
}

Coverage read_coverage(const Section& transformer) {
  return transformer.choice<Coverage>(training_key::replicas);
}

}  // namespace forerun::workload::transformer
