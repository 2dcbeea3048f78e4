#include "workload/transformer/framework.hpp"

#include "config/document.hpp"
#include "model/gpu/gpu_software.hpp"

namespace forerun::workload::transformer {
namespace {

namespace framework_key {
constexpr Parameter<std::string> name{"name", "custom", "Name of the framework in reports"};
constexpr Parameter<Node> extends{"extends", no_default,
                                  "Shipped framework or file that the other keys change"};
constexpr Parameter<Node> defaults{"defaults", no_default,
                                   "Values for the keys that `transformer` leaves out"};
constexpr Parameter<Node> searches{"searches", no_default,
                                   "Keys of the layout that `search: all` varies; all of them by default"};
constexpr Parameter<std::string> tensor_overlap{
    "overlap.tensor", "none",
    "Tensor-parallel calls that run beside products: those in the backward pass of a column-parallel layer, "
    "or with sequence parallelism all",
    "none backward all"};
constexpr Parameter<std::string> data_overlap{
    "overlap.data", "none",
    "Data-parallel calls that run beside the kernels: none, those without ZeRO, or all",
    "none unsharded all"};
constexpr Parameter<bool> always_allreduces{
    "always_allreduces", "false", "Whether ZeRO 1 allreduces all gradients, instead of scattering them"};
constexpr Parameter<double> bucket{
    "bucket.parameters", "40e6", "Number of parameters from which gradients are reduced together", positive};
constexpr Parameter<double> bucket_per_replica{
    "bucket.per_replica", "0", "Number of parameters for each replica that a bucket holds at least"};
constexpr Parameter<bool> fuses_elementwise{
    "fused.elementwise", "true",
    "Whether one kernel each does an MLP's activation, and a residual's bias and dropout"};
constexpr Parameter<bool> fuses_accumulation{
    "fused.accumulation", "true",
    "Whether the product for a weight's gradient adds to the accumulated gradient"};
constexpr Parameter<bool> dropout{"dropout", "false",
                                  "Whether a model without a gated MLP usually has dropout"};
constexpr Parameter<Bytes> logit_traffic{"loss.traffic", "10 B",
                                         "Memory traffic of the loss and its gradient, for each logit"};
constexpr Parameter<Bytes> logit_memory{"loss.memory", "6 B", "Peak memory of the loss, for each logit"};
constexpr Parameter<bool> fp32_gradients{
    "fp32_gradients", "true",
    "Whether gradients are accumulated and reduced in FP32, unless training is in fp16"};
constexpr Parameter<bool> bf16_weights{"bf16_weights", "true",
                                       "Whether training in fp8 or fp4 also keeps the weights in 16 bits"};
constexpr Parameter<std::string> stages{
    "pipeline.stages", "layers",
    "What the pipeline stages have equal amounts of: layers, or cost, which counts the output layer too",
    "layers cost"};
constexpr Parameter<bool> scatters{
    "pipeline.scatters", "false",
    "Whether each tensor-parallel rank sends only its part of the activations to the next stage"};
constexpr Parameter<bool> short_micro_batch{"short_micro_batch", "false",
                                            "Whether the last micro-batch of a step may be smaller"};
constexpr Parameter<Seconds> per_micro_batch{
    "host.micro_batch", "0", "Host time before each micro-batch, such as for moving its tokens",
    Range{0, 100}};
constexpr Parameter<Seconds> per_expert_layer{
    "host.expert_layer", "0",
    "Host time for the routing and the many small launches in each pass through a layer of experts",
    Range{0, 100}};
constexpr Parameter<bool> once_per_node{
    "experts.once_per_node", "false",
    "Whether a token crosses the network once for all its experts in a node, as with DeepEP"};
constexpr Parameter<Seconds> per_step{"host.step", "0", "Host time in each step while the GPU is idle",
                                      Range{0, 100}};
constexpr Parameter<std::string> fitted{
    "fitted_rows", no_default,
    "Fingerprints of the measurements that the costs were fitted to, which validation does not score"};

std::vector<Declaration> all() {
  std::vector<Declaration> keys{name,
                                extends,
                                defaults,
                                searches,
                                tensor_overlap,
                                data_overlap,
                                always_allreduces,
                                bucket,
                                bucket_per_replica,
                                fuses_elementwise,
                                fuses_accumulation,
                                dropout,
                                logit_traffic,
                                logit_memory,
                                fp32_gradients,
                                bf16_weights,
                                stages,
                                scatters,
                                short_micro_batch,
                                once_per_node,
                                per_micro_batch,
                                per_expert_layer,
                                per_step,
                                fitted};
  std::ranges::copy(model::gpu_software_parameters(), std::back_inserter(keys));
  return keys;
}
}  // namespace framework_key

}  // namespace

const Schema framework_schema{"framework", "workload.transformer.framework",
                              "The behaviour and the costs of a training framework", framework_key::all()};

Node load_framework(std::string_view name, const Location& named_at) {
  return load_document(
      name, {"framework", shipped_frameworks, [](const auto&, const auto&) { return Node(); }}, named_at);
}

Framework read_framework(const Section& framework) {
  namespace key = framework_key;
  framework.expect({&framework_schema}).child(key::defaults.name);
  return {.name = framework.get(key::name),
          .tensor_overlap = framework.choice<Framework::TensorOverlap>(key::tensor_overlap),
          .data_overlap = framework.choice<Framework::DataOverlap>(key::data_overlap),
          .always_allreduces = framework.get(key::always_allreduces),
          .bucket = framework.get(key::bucket),
          .bucket_per_replica = framework.get(key::bucket_per_replica),
          .fuses_elementwise = framework.get(key::fuses_elementwise),
          .fuses_accumulation = framework.get(key::fuses_accumulation),
          .usual_dropout = framework.get(key::dropout),
          .logit_traffic = framework.get(key::logit_traffic),
          .logit_memory = framework.get(key::logit_memory),
          .has_fp32_gradients = framework.get(key::fp32_gradients),
          .keeps_bf16_weights = framework.get(key::bf16_weights),
          .sends_once_per_node = framework.get(key::once_per_node),
          .stages = framework.choice<Framework::Stages>(key::stages),
          .scatters_activations = framework.get(key::scatters),
          .allows_short_micro_batch = framework.get(key::short_micro_batch),
          .host_per_micro_batch = framework.get(key::per_micro_batch),
          .host_per_expert_layer = framework.get(key::per_expert_layer),
          .host_per_step = framework.get(key::per_step),
          .is_fitted = framework.has(key::fitted)};
}

}  // namespace forerun::workload::transformer
