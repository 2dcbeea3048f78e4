#include "workload/transformer/hugging_face.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "config/yaml.hpp"
#include "core/error.hpp"
#include "core/io/files.hpp"
#include "core/text.hpp"

namespace forerun::workload::transformer {
namespace {

// The keys that a config.json does not give, each with the name that it should have had.
constexpr std::string_view missing_key = "missing_in_config";

class ConfigReader {
 public:
  explicit ConfigReader(const Node& config) : config_(config), model_(Node::map(config.where)) {}

  Node read() {
    refuse_other_architectures();
    require("layers", {"num_hidden_layers", "n_layer", "n_layers", "num_layers"});
    require("hidden", {"hidden_size", "n_embd", "n_embed", "d_model"});
    require("heads", {"num_attention_heads", "n_head", "n_heads", "num_heads"});
    require("vocab", {"vocab_size", "padded_vocab_size"});
    copy("ffn", {"intermediate_size", "n_inner", "ffn_dim", "ffn_hidden_size"});
    copy("head_dim", {"head_dim", "kv_channels"});
    if (!copy("tied", {"tie_word_embeddings"})) put("tied", "true");
    read_key_heads();
    read_mlp_and_positions();
    read_window();
    read_experts();
    read_latent_attention();
    model_.set(missing_key, missing_);
    return model_;
  }

 private:
  using Names = std::initializer_list<std::string_view>;

  const Node* find(Names names) const {
    for (const auto name : names) {
      if (const Node* value = config_.find(name)) return value;
    }
    return nullptr;
  }

  std::string text(Names names) const {
    const Node* value = find(names);
    return value != nullptr ? lower_case(value->text) : "";
  }

  double number(Names names) const {
    const Node* value = find(names);
    if (value == nullptr) return 0;
    if (const auto parsed = parse_number(value->text)) return *parsed;
    throw InputError(value->place(), value->key + " must be one number");
  }

  bool copy(std::string_view key, Names names) {
    const Node* value = find(names);
    if (value != nullptr) model_.set(key, *value);
    return value != nullptr;
  }

  void lacks(std::string_view key, std::string_view name) {
    auto& entry = missing_.children.emplace_back(Node::scalar(std::string(name), config_.where));
    entry.key = key;
  }

  void require(std::string_view key, Names names) {
    if (!copy(key, names)) lacks(key, *names.begin());
  }

  void put(std::string_view key, const auto& value) {
    model_.set(key, Node::scalar(fmt::format("{}", value), config_.where));
  }

  [[noreturn]] static void refuse(const Node& key, std::string_view what) {
    throw InputError(key.place(), fmt::format("this model has {}, which forerun does not model", what),
                     "to approximate it, give the nearest shape under transformer.model");
  }

  void refuse_other_architectures() const {
    for (const auto& entry : config_.children) {
      const auto& key = entry.key;
      const auto value = lower_case(entry.text);
      if (entry.is_null() || value == "false") continue;
      if (key == "is_encoder_decoder" || (key == "model_type" && value.ends_with("bert")))
        refuse(entry, "an encoder");
      if (key.starts_with("mamba_") || key.starts_with("ssm_") || key.starts_with("linear_") ||
          key == "state_size" || key == "hybrid_override_pattern" ||
          (key == "attn_type_list" && std::ranges::count(entry.children, "0", &Node::text) > 0))
        refuse(entry, "state-space or linear-attention layers");
      if (key == "attention_chunk_size" || key == "index_topk") refuse(entry, "chunked or sparse attention");
      if (key == "block_configs") refuse(entry, "layers of different shapes");
      if ((key == "decoder_sparse_step" || key == "moe_layer_freq" || key == "interleave_moe_layer_step" ||
           key == "moe_layer_interval") &&
          value != "1")
        refuse(entry, "experts in alternating layers");
    }
  }

  // Falcon's `num_kv_heads` applies only to its newer decoder.
  void read_key_heads() {
    if (text({"multi_query"}) == "true" && text({"new_decoder_architecture"}) != "true")
      return put("kv_heads", 1);
    copy("kv_heads", {"num_key_value_heads", "num_kv_heads", "n_head_kv", "multi_query_group_num",
                      "attn_config.kv_n_heads"});
  }

  // No key says whether the MLP is gated. It is in the models that use SiLU, and in Gemma.
  void read_mlp_and_positions() {
    const auto activation =
        text({"hidden_act", "hidden_activation", "activation_function", "ffn_config.ffn_act_fn.name"});
    const auto type = text({"model_type"});
    const auto is_one_of = [&](Names types) { return std::ranges::count(types, type) > 0; };
    const bool is_gated = activation == "silu" || activation == "swish" || activation.ends_with("glu") ||
                          type.starts_with("gemma") || is_one_of({"chatglm", "baichuan", "qwen"});
    if (is_gated || !activation.empty() ||
        is_one_of({"gpt2", "gpt_bigcode", "opt", "mpt", "bloom", "falcon"})) {
      put("gated", is_gated);
    } else {
      lacks("gated", "hidden_act, which shows whether its MLP is gated");
    }
    // The first Qwen counts both inputs of its gate.
    if (type == "qwen") put("ffn", number({"intermediate_size"}) / 2);
    if (find({"rope_theta", "rope_parameters", "rotary_pct", "rotary_dim"}) != nullptr) put("rotary", true);
    put("dropout", number({"resid_pdrop", "hidden_dropout", "dropout", "attention_dropout"}) > 0);
    if (const double ratio = number({"expansion_ratio"}); ratio > 0) put("ffn", ratio * number({"d_model"}));
  }

  void read_window() {
    if (number({"sliding_window"}) == 0 || text({"use_sliding_window"}) == "false") return;
    copy("window.size", {"sliding_window"});
    if (const Node* types = find({"layer_types"})) {
      const auto full = std::ranges::count(types->children, "full_attention", &Node::text);
      if (full > 0) put("window.full_every", std::ssize(types->children) / full);
    } else if (!copy("window.full_every", {"sliding_window_pattern"}) &&
               text({"model_type"}).starts_with("gemma")) {
      put("window.full_every", text({"model_type"}) == "gemma2" ? 2 : 6);
    }
  }

  void read_experts() {
    const Names count{"num_local_experts", "num_experts", "n_routed_experts", "moe_num_experts",
                      "ffn_config.moe_num_experts"};
    if (number(count) <= 1) return;
    copy("experts.count", count);
    require("experts.active", {"num_experts_per_tok", "experts_per_token", "top_k_experts", "moe_top_k",
                               "moe_k", "ffn_config.moe_top_k"});
    copy("experts.ffn", {"moe_intermediate_size", "ffn_config.ffn_hidden_size"});
    copy("experts.dense_layers", {"first_k_dense_replace", "moe_layer_start_index"});
    if (!copy("experts.shared_ffn", {"shared_expert_intermediate_size", "shared_intermediate_size"}))
      put("experts.shared_ffn", number({"n_shared_experts", "num_shared_experts", "moe_num_shared_experts"}) *
                                    number({"moe_intermediate_size", "intermediate_size"}));
  }

  void read_latent_attention() {
    if (!copy("latent.kv_rank", {"kv_lora_rank"})) return;
    copy("latent.query_rank", {"q_lora_rank"});
    require("latent.rotary_dim", {"qk_rope_head_dim"});
    require("latent.value_dim", {"v_head_dim"});
    put("head_dim", number({"qk_nope_head_dim"}) + number({"qk_rope_head_dim"}));
  }

  const Node& config_;
  Node model_;
  Node missing_{.kind = Node::Kind::list};
};

}  // namespace

Node from_hugging_face(const std::filesystem::path& path, const Location& named_at) {
  const bool is_folder = std::filesystem::is_directory(path);
  if (!is_folder && lower_case(path.extension().string()) != ".json") return {};
  const Node config = parse_yaml(read_source(is_folder ? path / "config.json" : path, named_at));
  // A model that also takes images has its language model in a section.
  const Node* language = config.find("text_config");
  if (language == nullptr) return ConfigReader(config).read();
  Node merged = config;
  merged.merge(*language);
  return ConfigReader(merged).read();
}

void require_complete(Node& model) {
  if (const Node* missing = model.find(missing_key)) {
    for (const auto& entry : missing->children) {
      if (model.find(entry.key) == nullptr)
        throw InputError(
            entry.where, fmt::format("this config.json has no {}", entry.text),
            fmt::format("state it, as in model: {{ extends: config.json, {}: ... }}", entry.key));
    }
  }
  model.erase(missing_key);
}

}  // namespace forerun::workload::transformer
