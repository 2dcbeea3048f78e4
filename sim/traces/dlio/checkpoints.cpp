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
    const auto size = [&](const char* key, double otherwise) {
      return settings.number(std::string("model.transformer.") + key, otherwise, 1);
    };
    hidden = size("hidden_size", 2048);
    const double keys = std::floor(hidden / size("num_attention_heads", 32)) * size("num_kv_heads", 8);
    layer = hidden * (2 + 2 * hidden + 2 * keys + 3 * size("ffn_hidden_size", 8192));
    embedding = size("vocab_size", 32000) * hidden;
  }

  double weights(double layers) const { return layers * layer + 2 * embedding + hidden; }

  double hidden;
  double layer;
  double embedding;  // the output layer has the same number
};

double size_of_type(const Settings& settings, const std::string& path, const std::string& otherwise) {
  const auto type = settings.choice(path, otherwise, {"fp64", "fp32", "fp16", "bf16", "int8", "uint8"});
  return type == "fp64" ? 8 : type == "fp32" ? 4 : type.ends_with("16") ? 2 : 1;
}

// A listed optimization group is saved three times: as two states, and in their combined tensor.
double bytes_of_listed_groups(const Settings& settings) {
  return 3 * sum_of(settings.numbers("model.optimization_groups"));
}

// Up to version 2.0.0, each saving rank writes the whole model and optimizer. The first rank of each pipeline
// also writes every layer, and one more layer for each rank of a tensor-parallel group.
void size_as_old_version(const Settings& settings, const Parallelism& parallelism, Draft& draft) {
  const double layers = settings.number("model.num_layers", 1, -1);
  const double saved_layers = layers <= 0 ? 0 : layers + (parallelism.tensor > 1 ? parallelism.tensor : 0);
  const bool all_save =
      settings.choice("checkpoint.type", "rank_zero", {"rank_zero", "all_ranks"}) == "all_ranks";
  draft.param("model_bytes", settings.number("model.model_size_bytes", default_model_size));
  draft.param("optimizer_bytes", bytes_of_listed_groups(settings));
  draft.param("checkpoint_bytes",
              fmt::format("{} * ceil(model_bytes + optimizer_bytes + (rank % {} == 0) * {})",
                          all_save ? "1" : "(rank == 0)", parallelism.pipeline,
                          saved_layers * sum_of(settings.numbers("model.layer_parameters"))));
}

void require_valid(const Settings& settings, const Parallelism& parallelism, double layers, Draft& draft) {
  if (parallelism.pipeline > 1 && parallelism.zero_stage == 3)
    settings.refuse("model.parallelism.zero_stage", "is 3, which DLIO does not allow with a pipeline");
  if (layers > 0 && layers < parallelism.pipeline)
    settings.refuse("model.num_layers", "is less than model.parallelism.pipeline, which DLIO does not allow");
  if (parallelism.is_subset && parallelism.data <= 0)
    settings.refuse("checkpoint.mode", "is subset, which needs model.parallelism.data");
  if (const double all = parallelism.data * parallelism.model_ranks(); all > 0)
    draft.need(fmt::format("at most the {} ranks of its tensor, pipeline and data parallelism", all),
               fmt::format("ranks <= {}", all));
  if (!parallelism.is_subset && parallelism.model_ranks() > 1)
    draft.need(fmt::format("a multiple of the {} ranks of its tensor and pipeline parallelism",
                           parallelism.model_ranks()),
               fmt::format("ranks % {} == 0", parallelism.model_ranks()));
}

// Returns an expression for the bytes of layers that a rank of the first copy of the model holds. A
// pipeline's first stages get the layers that are left over. Its first stage also has the embedding, and its
// last the output.
std::string bytes_of_layers(const Settings& settings, const Parallelism& parallelism, double layers,
                            Draft& draft) {
  const auto stage = fmt::format("floor(rank / {}) % {}", parallelism.tensor, parallelism.pipeline);
  const auto own_layers = fmt::format("({} + ({} < {}))", std::floor(layers / parallelism.pipeline), stage,
                                      std::fmod(layers, parallelism.pipeline));
  if (const double listed = sum_of(settings.numbers("model.layer_parameters")); listed > 0) {
    // Listed layers are one tensor of bytes, which a file holds once however many layers refer to it.
    const bool has_file_per_layer = parallelism.pipeline > 1 && parallelism.zero_stage > 0;
    draft.param("model_bytes", listed);
    return fmt::format("{} * model_bytes / {}", has_file_per_layer ? own_layers : "1", parallelism.tensor);
  }
  const Transformer model(settings);
  const double weights = model.weights(layers);
  draft.param("model_bytes", weights * size_of_type(settings, "model.model_datatype", "fp16"));
  const auto share = parallelism.pipeline == 1
                         ? "1"
                         : fmt::format("({} * {} + ({} == 0) * {} + ({} == {}) * {}) / {}", own_layers,
                                       model.layer, stage, model.embedding, stage, parallelism.pipeline - 1,
                                       model.embedding + model.hidden, weights);
  return fmt::format("model_bytes * {} / {}{}", share, parallelism.tensor,
                     parallelism.zero_stage >= 3 ? " / data_parallelism" : "");
}

std::string access(const Settings& settings, std::string_view verb, std::string_view number) {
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

// Without ZeRO, only the first copy of the model saves. From stage 1 every rank saves its part of the
// optimizer's three states, and from stage 3 its part of the layers too. Any model with `num_layers` counts
// as a transformer; one of another `type` also saves `model_size_bytes` on each saving rank.
void size_checkpoints(const Settings& settings, Draft& draft) {
  const Parallelism parallelism(settings);
  if (settings.is_for_old_version()) return size_as_old_version(settings, parallelism, draft);
  const double layers = settings.number("model.num_layers", -1, -1);
  require_valid(settings, parallelism, layers, draft);
  draft.param("data_parallelism", parallelism.data > 0
                                      ? fmt::format("{}", parallelism.data)
                                      : fmt::format("ranks / {}", parallelism.model_ranks()));

  const auto is_in_first_copy = fmt::format("(rank < {})", parallelism.model_ranks());
  const bool is_transformer = settings.word("model.type") == "transformer";
  const double plain = is_transformer
                           ? 0
                           : settings.number("model.model_size_bytes",
                                             settings.has("model.transformer") ? 0 : default_model_size);
  std::string own = "model_bytes";
  if (layers > 0) {
    own = fmt::format("{} + {} * {}", plain, parallelism.zero_stage >= 3 ? "1" : is_in_first_copy,
                      bytes_of_layers(settings, parallelism, layers, draft));
  } else {
    draft.param("model_bytes", plain);
  }

  if (const double listed = bytes_of_listed_groups(settings); listed > 0 || layers <= 0) {
    draft.param("optimizer_bytes", listed);
    own += " + optimizer_bytes";
  } else {
    draft.param("optimizer_bytes", 3 * Transformer(settings).weights(layers) *
                                       size_of_type(settings, "model.optimizer_datatype", "fp32"));
    own += fmt::format(" + optimizer_bytes / {}{}", parallelism.model_ranks(),
                       parallelism.zero_stage > 0 ? " / data_parallelism" : "");
  }
  draft.param("checkpoint_bytes",
              fmt::format("{} * round({})", parallelism.zero_stage > 0 ? "1" : is_in_first_copy, own));
}

// The default pause is -1, and DLIO sleeps for its absolute value.
std::string steps_of_checkpoints_alone(const Settings& settings, Draft& draft) {
  const double writes = std::max(settings.number("checkpoint.num_checkpoints_write", -1, -HUGE_VAL), 0.0);
  const double reads = std::max(settings.number("checkpoint.num_checkpoints_read", -1, -HUGE_VAL), 0.0);
  if (writes + reads == 0)
    settings.refuse("checkpoint.num_checkpoints_write",
                    "or num_checkpoints_read must be positive when nothing is trained");
  if (writes > 0 && reads > writes)
    settings.refuse("checkpoint.num_checkpoints_read",
                    "is more than num_checkpoints_write, which DLIO does not allow");
  draft.param("writes", writes);
  draft.param("reads", reads);
  draft.param("pause", settings.duration("checkpoint.time_between_checkpoints", -1).mean);
  const std::string_view sync = settings.flag("checkpoint.rank_sync", false) ? ", barrier" : "";
  std::string steps;
  for (const std::string_view verb : {"write", "read"})
    steps +=
        fmt::format("  - {{ repeat: {}s, as: number, steps: [sleep: {{ time: pause }}, barrier, {}{}] }}\n",
                    verb, access(settings, verb, "number"), sync);
  return steps;
}

std::string checkpoints_after_epoch(const Settings& settings, Draft& draft) {
  if (const double between = settings.number("checkpoint.steps_between_checkpoints", -1, -HUGE_VAL);
      between >= 0) {
    if (between == 0) return {};
    draft.note("Checkpoints that DLIO takes between steps are simulated at the end of their epoch.");
    return fmt::format("    - {{ repeat: floor(epoch_steps / {}), as: number, steps: [{}, barrier] }}\n",
                       between, access(settings, "write", "epoch * epoch_steps + number"));
  }
  // With no epochs between them, the first checkpoint is the only one.
  const double first = settings.number("checkpoint.checkpoint_after_epoch", 1);
  const double between = settings.number("checkpoint.epochs_between_checkpoints", 1);
  if (first < 1) return {};
  const auto when = between > 0
                        ? fmt::format("epoch + 1 >= {0} and (epoch + 1 - {0}) % {1} == 0", first, between)
                        : fmt::format("epoch + 1 == {}", first);
  return fmt::format("    - {{ when: {}, steps: [{}, barrier] }}\n", when,
                     access(settings, "write", "epoch"));
}

}  // namespace forerun::traces::dlio
