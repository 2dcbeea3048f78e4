#include "traces/dlio/checkpoints.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace forerun::traces::dlio {
namespace {

constexpr double default_model_size = 10240;

double sum_of(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0);
}

struct Parallelism {
  explicit Parallelism(const Settings& settings)
      : tensor(settings.number("model.parallelism.tensor", 1, 1)),
        pipeline(settings.number("model.parallelism.pipeline", 1, 1)),
        data(settings.number("model.parallelism.data", -1, -1)),
        zero_stage(settings.number("model.parallelism.zero_stage", 0, -1)),
        is_subset(settings.choice("checkpoint.mode", "default", {"default", "subset"}) == "subset") {}

  double model_ranks() const { return tensor * pipeline; }

  double tensor;
  double pipeline;
  double data;  // not positive if it follows from the number of ranks
  double zero_stage;
  bool is_subset;  // only the first ranks of a larger job run
};

// The numbers of weights in a transformer with gated feed-forward layers.
struct Transformer {
  explicit Transformer(const Settings& settings) {
    const auto size = [&](const char* key, double default_value) {
      return settings.number(std::string("model.transformer.") + key, default_value, 1);
    };
    hidden = size("hidden_size", 2048);
    const double key_value_width =
        std::floor(hidden / size("num_attention_heads", 32)) * size("num_kv_heads", 8);
    layer = hidden * (2 + 2 * hidden + 2 * key_value_width + 3 * size("ffn_hidden_size", 8192));
    embedding = size("vocab_size", 32000) * hidden;
  }

  double weights(double layers) const { return layers * layer + 2 * embedding + hidden; }

  double hidden;
  double layer;
  double embedding;  // weights of the embedding, and also of the output layer
};

double size_of_type(const Settings& settings, const std::string& path, const std::string& default_value) {
  const auto type = settings.choice(path, default_value, {"fp64", "fp32", "fp16", "bf16", "int8", "uint8"});
  return type == "fp64" ? 8 : type == "fp32" ? 4 : type.ends_with("16") ? 2 : 1;
}

// DLIO saves each group in `optimization_groups` three times: as two optimizer states, and again in a tensor
// that combines all groups.
double bytes_of_listed_groups(const Settings& settings) {
  return 3 * sum_of(settings.numbers("model.optimization_groups"));
}

// Up to version 2.0.0, each saving rank writes the whole model and optimizer. The first rank of each pipeline
// also writes every layer, and one more layer for each rank of a tensor-parallel group.
void define_sizes_for_version_2(const Settings& settings, const Parallelism& parallelism,
                                WorkloadYaml& yaml) {
  const double layers = settings.number("model.num_layers", 1, -1);
  const double saved_layers = layers <= 0 ? 0 : layers + (parallelism.tensor > 1 ? parallelism.tensor : 0);
  const bool all_ranks_save =
      settings.choice("checkpoint.type", "rank_zero", {"rank_zero", "all_ranks"}) == "all_ranks";
  yaml.add_param("model_bytes", settings.number("model.model_size_bytes", default_model_size));
  yaml.add_param("optimizer_bytes", bytes_of_listed_groups(settings));
  yaml.add_param("checkpoint_bytes",
                 fmt::format("{} * ceil(model_bytes + optimizer_bytes + (rank % {} == 0) * {})",
                             all_ranks_save ? "1" : "(rank == 0)", parallelism.pipeline,
                             saved_layers * sum_of(settings.numbers("model.layer_parameters"))));
}

void validate_parallelism(const Settings& settings, const Parallelism& parallelism, double layers,
                          WorkloadYaml& yaml) {
  if (parallelism.pipeline > 1 && parallelism.zero_stage == 3)
    settings.refuse("model.parallelism.zero_stage", "is 3, which DLIO does not allow with a pipeline");
  if (layers > 0 && layers < parallelism.pipeline)
    settings.refuse("model.num_layers", "is less than model.parallelism.pipeline, which DLIO does not allow");
  if (parallelism.is_subset && parallelism.data <= 0)
    settings.refuse("checkpoint.mode", "is subset, which needs model.parallelism.data");
  if (const double parallel_ranks = parallelism.data * parallelism.model_ranks(); parallel_ranks > 0)
    yaml.add_constraint(
        fmt::format("at most the {} ranks of its tensor, pipeline and data parallelism", parallel_ranks),
        fmt::format("ranks <= {}", parallel_ranks));
  if (!parallelism.is_subset && parallelism.model_ranks() > 1)
    yaml.add_constraint(fmt::format("a multiple of the {} ranks of its tensor and pipeline parallelism",
                                    parallelism.model_ranks()),
                        fmt::format("ranks % {} == 0", parallelism.model_ranks()));
}

// Defines the param `model_bytes`, and returns an expression for the bytes of layers on a rank of the first
// data-parallel replica. If the layers do not divide evenly, the first pipeline stages get one more. The
// first stage also holds the embedding, and the last stage holds the output layer.
std::string define_layer_bytes(const Settings& settings, const Parallelism& parallelism, double layers,
                               WorkloadYaml& yaml) {
  const auto stage = fmt::format("floor(rank / {}) % {}", parallelism.tensor, parallelism.pipeline);
  const auto own_layers = fmt::format("({} + ({} < {}))", std::floor(layers / parallelism.pipeline), stage,
                                      std::fmod(layers, parallelism.pipeline));
  if (const double listed_bytes = sum_of(settings.numbers("model.layer_parameters")); listed_bytes > 0) {
    // All layers in `layer_parameters` refer to one tensor of bytes, and a file stores that tensor only once.
    const bool has_file_per_layer = parallelism.pipeline > 1 && parallelism.zero_stage > 0;
    yaml.add_param("model_bytes", listed_bytes);
    return fmt::format("{} * model_bytes / {}", has_file_per_layer ? own_layers : "1", parallelism.tensor);
  }
  const Transformer model(settings);
  const double weights = model.weights(layers);
  yaml.add_param("model_bytes", weights * size_of_type(settings, "model.model_datatype", "fp16"));
  const auto share = parallelism.pipeline == 1
                         ? "1"
                         : fmt::format("({} * {} + ({} == 0) * {} + ({} == {}) * {}) / {}", own_layers,
                                       model.layer, stage, model.embedding, stage, parallelism.pipeline - 1,
                                       model.embedding + model.hidden, weights);
  return fmt::format("model_bytes * {} / {}{}", share, parallelism.tensor,
                     parallelism.zero_stage >= 3 ? " / data_parallelism" : "");
}

// Returns the YAML step that reads or writes a rank's file of the checkpoint with the given number.
std::string checkpoint_io_step(const Settings& settings, std::string_view verb, std::string_view number) {
  const auto file = fmt::format("file: checkpoint, index: '({}) * ranks + rank'", number);
  const bool syncs = settings.flag("checkpoint.fsync", false) && verb == "write";
  return fmt::format(
      "{{ when: checkpoint_bytes > 0, steps: [{}: {{ {}, bytes: checkpoint_bytes }}, {}close: {{ {} }}] }}",
      verb, file, syncs ? fmt::format("sync: {{ {} }}, ", file) : "", file);
}

}  // namespace

double default_ranks(const Settings& settings) {
  const Parallelism parallelism(settings);
  return parallelism.model_ranks() * (parallelism.is_subset ? 1 : std::max(parallelism.data, 1.0));
}

// Without ZeRO, only the first data-parallel replica saves. From ZeRO stage 1, every rank saves its shard of
// the optimizer's three states, and from stage 3 also its shard of the layers. Any model with `num_layers` is
// sized as a transformer. If its `type` is not "transformer", each saving rank also writes
// `model_size_bytes`.
void define_checkpoint_size(const Settings& settings, WorkloadYaml& yaml) {
  const Parallelism parallelism(settings);
  if (settings.is_for_old_version()) return define_sizes_for_version_2(settings, parallelism, yaml);
  const double layers = settings.number("model.num_layers", -1, -1);
  validate_parallelism(settings, parallelism, layers, yaml);
  yaml.add_param("data_parallelism", parallelism.data > 0
                                         ? fmt::format("{}", parallelism.data)
                                         : fmt::format("ranks / {}", parallelism.model_ranks()));

  const auto is_in_first_copy = fmt::format("(rank < {})", parallelism.model_ranks());
  const bool is_transformer = settings.word("model.type") == "transformer";
  const double extra_model_bytes =
      is_transformer ? 0
                     : settings.number("model.model_size_bytes",
                                       settings.has("model.transformer") ? 0 : default_model_size);
  std::string bytes_per_rank = "model_bytes";
  if (layers > 0) {
    bytes_per_rank =
        fmt::format("{} + {} * {}", extra_model_bytes, parallelism.zero_stage >= 3 ? "1" : is_in_first_copy,
                    define_layer_bytes(settings, parallelism, layers, yaml));
  } else {
    yaml.add_param("model_bytes", extra_model_bytes);
  }

  if (const double listed_bytes = bytes_of_listed_groups(settings); listed_bytes > 0 || layers <= 0) {
    yaml.add_param("optimizer_bytes", listed_bytes);
    bytes_per_rank += " + optimizer_bytes";
  } else {
    yaml.add_param("optimizer_bytes", 3 * Transformer(settings).weights(layers) *
                                          size_of_type(settings, "model.optimizer_datatype", "fp32"));
    bytes_per_rank += fmt::format(" + optimizer_bytes / {}{}", parallelism.model_ranks(),
                                  parallelism.zero_stage > 0 ? " / data_parallelism" : "");
  }
  yaml.add_param(
      "checkpoint_bytes",
      fmt::format("{} * round({})", parallelism.zero_stage > 0 ? "1" : is_in_first_copy, bytes_per_rank));
}

// The default pause is -1, and DLIO sleeps for its absolute value.
std::string checkpoint_only_steps(const Settings& settings, WorkloadYaml& yaml) {
  const double writes = std::max(settings.number("checkpoint.num_checkpoints_write", -1, -HUGE_VAL), 0.0);
  const double reads = std::max(settings.number("checkpoint.num_checkpoints_read", -1, -HUGE_VAL), 0.0);
  if (writes + reads == 0)
    settings.refuse("checkpoint.num_checkpoints_write",
                    "or num_checkpoints_read must be positive when nothing is trained");
  if (writes > 0 && reads > writes)
    settings.refuse("checkpoint.num_checkpoints_read",
                    "is more than num_checkpoints_write, which DLIO does not allow");
  yaml.add_param("writes", writes);
  yaml.add_param("reads", reads);
  yaml.add_param("pause", settings.duration("checkpoint.time_between_checkpoints", -1).mean);
  const std::string_view sync = settings.flag("checkpoint.rank_sync", false) ? ", barrier" : "";
  std::string steps;
  for (const std::string_view verb : {"write", "read"})
    steps +=
        fmt::format("  - {{ repeat: {}s, as: number, steps: [sleep: {{ time: pause }}, barrier, {}{}] }}\n",
                    verb, checkpoint_io_step(settings, verb, "number"), sync);
  return steps;
}

std::string checkpoints_after_epoch(const Settings& settings, WorkloadYaml& yaml) {
  if (const double interval = settings.number("checkpoint.steps_between_checkpoints", -1, -HUGE_VAL);
      interval >= 0) {
    if (interval == 0) return {};
    yaml.add_note("Checkpoints that DLIO takes between steps are simulated at the end of their epoch.");
    return fmt::format("    - {{ repeat: floor(epoch_steps / {}), as: number, steps: [{}, barrier] }}\n",
                       interval, checkpoint_io_step(settings, "write", "epoch * epoch_steps + number"));
  }
  // If `epochs_between_checkpoints` is 0, only the first checkpoint is written.
  const double first_epoch = settings.number("checkpoint.checkpoint_after_epoch", 1);
  const double interval = settings.number("checkpoint.epochs_between_checkpoints", 1);
  if (first_epoch < 1) return {};
  const auto when =
      interval > 0 ? fmt::format("epoch + 1 >= {0} and (epoch + 1 - {0}) % {1} == 0", first_epoch, interval)
                   : fmt::format("epoch + 1 == {}", first_epoch);
  return fmt::format("    - {{ when: {}, steps: [{}, barrier] }}\n", when,
                     checkpoint_io_step(settings, "write", "epoch"));
}

}  // namespace forerun::traces::dlio
