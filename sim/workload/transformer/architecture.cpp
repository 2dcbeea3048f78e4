#include "workload/transformer/architecture.hpp"

#include <fmt/core.h>

#include "core/text.hpp"

namespace forerun::workload::transformer {
namespace {

namespace model_key {
constexpr Range widths{1, 1 << 20};
constexpr Range head_sizes{1, 4096};
constexpr Parameter<std::string> name{"name", no_default, "Name of the model"};
constexpr Parameter<Node> extends{
    "extends", no_default,
    "Shipped model, model file or Hugging Face config.json that the other keys change"};
constexpr Parameter<int> layers{"layers", required, "Number of transformer layers", Range{1, 1024}};
constexpr Parameter<int> hidden{"hidden", required, "Width of the residual stream", widths};
constexpr Parameter<int> ffn{"ffn", no_default, "Inner width of a dense MLP; 4 times hidden by default",
                             widths};
constexpr Parameter<bool> gated{"gated", "false", "Whether an MLP has three matrices, as with SwiGLU"};
constexpr Parameter<int> heads{"heads", required, "Number of query heads", head_sizes};
constexpr Parameter<int> kv_heads{
    "kv_heads", no_default, "Number of key and value heads; as many as query heads by default", head_sizes};
constexpr Parameter<int> head_dim{"head_dim", no_default,
                                  "Size of a query or key head; hidden / heads by default", head_sizes};
constexpr Parameter<int> vocab{"vocab", "50257", "Number of tokens in the vocabulary", Range{1, 1 << 24}};
constexpr Parameter<bool> tied{
    "tied", no_default, "Whether the output layer shares the embedding's weights; by default, unless gated"};
constexpr Parameter<bool> rotary{"rotary", no_default,
                                 "Whether queries and keys have rotary positions; by default, if gated"};
constexpr Parameter<bool> dropout{
    "dropout", no_default,
    "Whether training uses dropout; by default, if the framework does and gated is false"};
constexpr Parameter<int> window{"window.size", no_default, "Number of keys in a sliding window of attention",
                                positive};
constexpr Parameter<int> full_every{"window.full_every", no_default,
                                    "Distance between the layers that attend to all keys; none do by default",
                                    positive};
constexpr Parameter<int> experts{"experts.count", no_default, "Number of routed experts in a layer",
                                 Range{1, 1 << 16}};
constexpr Parameter<int> active{"experts.active", no_default, "Number of experts that a token is routed to",
                                Range{1, 256}};
constexpr Parameter<int> expert_ffn{"experts.ffn", no_default, "Inner width of one expert; ffn by default",
                                    widths};
constexpr Parameter<int> shared_ffn{"experts.shared_ffn", no_default,
                                    "Total inner width of the experts that every token passes; 0 by default",
                                    Range{0, widths.high}};
constexpr Parameter<int> dense_layers{"experts.dense_layers", no_default,
                                      "Number of first layers that have a dense MLP; 0 by default"};
constexpr Parameter<int> kv_rank{"latent.kv_rank", no_default,
                                 "Width to which latent attention compresses keys and values", widths};
constexpr Parameter<int> query_rank{"latent.query_rank", no_default,
                                    "Width to which latent attention compresses queries; none by default",
                                    widths};
constexpr Parameter<int> rotary_dim{"latent.rotary_dim", no_default,
                                    "Part of head_dim that has rotary positions in latent attention",
                                    head_sizes};
constexpr Parameter<int> value_dim{"latent.value_dim", no_default, "Size of a value head in latent attention",
                                   head_sizes};
}  // namespace model_key

Architecture::Experts read_experts(const Section& model, int ffn) {
  namespace key = model_key;
  if (!model.child("experts").exists()) return {};
  const Architecture::Experts experts{
      model.get(key::experts), model.get(key::active), model.get_if_given(key::expert_ffn).value_or(ffn),
      model.get_if_given(key::shared_ffn).value_or(0), model.get_if_given(key::dense_layers).value_or(0)};
  if (experts.active > experts.count)
    model.fail(key::active, fmt::format("exceeds the {} experts of a layer", experts.count));
  return experts;
}

Architecture::Latent read_latent(const Section& model, int head_dim) {
  namespace key = model_key;
  if (!model.child("latent").exists()) return {};
  const Architecture::Latent latent{model.get_if_given(key::query_rank).value_or(0), model.get(key::kv_rank),
                                    model.get(key::rotary_dim), model.get(key::value_dim)};
  if (latent.rotary_dim > head_dim)
    model.fail(key::rotary_dim, fmt::format("exceeds head_dim, {}", head_dim));
  return latent;
}

double total_size(const std::vector<Matrix>& matrices) {
  double size = 0;
  for (const auto& matrix : matrices) size += matrix.size();
  return size;
}

}  // namespace

const Schema architecture_schema{
    "transformer-model",
    "workload.transformer.model",
    "The shape of a transformer",
    {model_key::name,     model_key::extends,    model_key::layers,     model_key::hidden,
     model_key::ffn,      model_key::gated,      model_key::heads,      model_key::kv_heads,
     model_key::head_dim, model_key::vocab,      model_key::tied,       model_key::rotary,
     model_key::dropout,  model_key::window,     model_key::full_every, model_key::experts,
     model_key::active,   model_key::expert_ffn, model_key::shared_ffn, model_key::dense_layers,
     model_key::kv_rank,  model_key::query_rank, model_key::rotary_dim, model_key::value_dim}};

Architecture read_architecture(const Section& model, bool usual_dropout) {
  namespace key = model_key;
  model.expect({&architecture_schema});
  Architecture shape{.layers = model.get(key::layers), .hidden = model.get(key::hidden)};
  shape.ffn = model.get_if_given(key::ffn).value_or(4 * shape.hidden);
  shape.heads = model.get(key::heads);
  shape.kv_heads = model.get_if_given(key::kv_heads).value_or(shape.heads);
  if (shape.heads % shape.kv_heads != 0)
    model.fail(key::kv_heads, fmt::format("does not divide the {} query heads", shape.heads));
  if (!model.has(key::head_dim) && shape.hidden % shape.heads != 0)
    model.fail(key::heads, fmt::format("does not divide hidden, {}", shape.hidden), "or give head_dim");
  shape.head_dim = model.get_if_given(key::head_dim).value_or(shape.hidden / shape.heads);
  shape.vocab = model.get(key::vocab);
  shape.is_gated = model.get(key::gated);
  shape.is_tied = model.get_if_given(key::tied).value_or(!shape.is_gated);
  shape.has_rotary = model.get_if_given(key::rotary).value_or(shape.is_gated);
  shape.has_dropout = model.get_if_given(key::dropout).value_or(usual_dropout && !shape.is_gated);
  if (model.child("window").exists()) shape.window = model.get(key::window);
  shape.full_attention_every = model.get_if_given(key::full_every).value_or(0);
  shape.experts = read_experts(model, shape.ffn);
  shape.latent = read_latent(model, shape.head_dim);
  if (shape.latent.kv_rank > 0) shape.kv_heads = shape.heads;
  return shape;
}

LayerType Architecture::type_of(int layer) const {
  const bool is_full = full_attention_every > 0 && (layer + 1) % full_attention_every == 0;
  return {experts.count > 0 && layer >= experts.dense_layers, window > 0 && !is_full};
}

std::vector<Matrix> Architecture::attention_inputs(int tensor) const {
  using enum Matrix::Split;
  if (latent.kv_rank == 0) return {{hidden, (heads + 2 * std::max(kv_heads, tensor)) * head_dim, columns}};
  std::vector<Matrix> matrices{
      {hidden, latent.kv_rank + latent.rotary_dim, none},
      {latent.kv_rank, heads * (head_dim - latent.rotary_dim + latent.value_dim), columns}};
  if (latent.query_rank > 0) matrices.push_back({hidden, latent.query_rank, none});
  matrices.push_back({latent.query_rank > 0 ? latent.query_rank : hidden, heads * head_dim, columns});
  return matrices;
}

std::vector<Matrix> Architecture::dense_matrices(LayerType type, int tensor) const {
  auto matrices = attention_inputs(tensor);
  matrices.push_back(attention_output());
  if (const int width = dense_ffn(type); width > 0)
    matrices.insert(matrices.end(), {mlp_input(width), mlp_output(width)});
  if (type.has_experts) matrices.push_back({hidden, experts.count});
  return matrices;
}

double Architecture::keys_seen(LayerType type, int sequence) const {
  const double reach = type.has_window ? std::min(window, sequence) : sequence;
  return reach - reach * (reach - 1) / 2 / sequence;
}

double Architecture::parameters() const {
  double count = (is_tied ? 1.0 : 2.0) * vocab * hidden;
  for (int layer = 0; layer < layers; ++layer) {
    const auto type = type_of(layer);
    count +=
        total_size(dense_matrices(type)) + (type.has_experts ? experts.count * mlp_size(experts.ffn) : 0);
  }
  return count;
}

// Each multiplication comes with an addition, and the backward pass has twice the work of the forward pass.
Flops Architecture::flops_per_token(int sequence) const {
  double multiplications = 1.0 * vocab * hidden;
  for (int layer = 0; layer < layers; ++layer) {
    const auto type = type_of(layer);
    multiplications += total_size(dense_matrices(type)) +
                       (type.has_experts ? experts.active * mlp_size(experts.ffn) : 0) +
                       keys_seen(type, sequence) * heads * (head_dim + value_dim());
  }
  return Flops(6 * multiplications);
}

std::string describe(const Architecture& model) {
  auto text = fmt::format("{:.4g} billion parameters in {}, with {} MLPs", model.parameters() / 1e9,
                          format_count(model.layers, "layer"), model.is_gated ? "gated" : "plain");
  if (const auto& experts = model.experts; experts.count > 0) {
    auto active = model;
    active.experts.count = experts.active;
    text += fmt::format("; a token passes {} of {} experts and {:.3g} billion parameters", experts.active,
                        experts.count, active.parameters() / 1e9);
  }
  return text;
}

}  // namespace forerun::workload::transformer
