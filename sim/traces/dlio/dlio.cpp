#include "traces/dlio/dlio.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "config/yaml.hpp"
#include "core/error.hpp"
#include "core/io/files.hpp"
#include "core/text.hpp"
#include "traces/dlio/checkpoints.hpp"
#include "traces/dlio/reader.hpp"

namespace forerun::traces {
namespace {

using namespace dlio;

// Returns the DLIO settings, which Hydra's own dumps nest under the key `workload`.
const Node* find_settings_node(const Node& tree) {
  const Node* inner = tree.find("workload");
  return inner != nullptr && inner->is_map() ? inner : &tree;
}

void refuse_what_is_not_modelled(const Settings& settings) {
  if (const auto storage = settings.word("storage.storage_type", "local_fs");
      storage != "local_fs" && storage != "parallel_fs")
    settings.refuse("storage.storage_type",
                    fmt::format("is {}, but forerun does not model an object store", storage),
                    "write local_fs to run the same workload on the platform's file system");
  for (const auto* path : {"reader.data_loader_classname", "reader.reader_classname",
                           "checkpoint.checkpoint_mechanism_classname"}) {
    if (settings.has(path))
      settings.refuse(path, "names a Python class, and forerun cannot know what that class reads or writes",
                      "remove the key to use DLIO's own class");
  }
}

// Evaluations follow the epoch `eval_after_epoch`, and then every `epochs_between_evals` epochs.
std::string evaluation_step(const Settings& settings, const Reader& reader, const Reader::Dataset& dataset,
                            WorkloadYaml& yaml) {
  yaml.add_note("Evaluation is simulated without loader workers.");
  const auto position =
      fmt::format("rank * floor({} * per_file / ranks) + at * {} + one", dataset.files, dataset.batch);
  return fmt::format(
      "    - {{ when: epoch + 1 >= {0} and (epoch + 1 - {0}) % {1} == 0, repeat: floor({2} * per_file / "
      "ranks / {3}), as: at, "
      "steps: [{{ repeat: {3}, as: one, steps: {4} }}, kernel: {{ time: {5} }}] }}\n",
      settings.number("evaluation.eval_after_epoch", 1),
      std::max(settings.number("evaluation.epochs_between_evals", 1), 1.0), dataset.files, dataset.batch,
      reader.load(dataset, position, "1"), settings.duration("evaluation.eval_time").mean);
}

// A barrier ends each step, so every rank waits for the longest draw of the computation time.
std::string training_step(const Settings& settings, WorkloadYaml& yaml) {
  const auto [mean, lag] = settings.duration("train.computation_time");
  yaml.add_param("step_time", mean);
  if (lag.empty()) return "[kernel: { time: step_time }, barrier]";
  yaml.add_param("step_lag", lag);
  yaml.add_note(
      "Each step takes its mean computation time, and then waits as long as the slowest rank is expected to "
      "lag.");
  return "[kernel: { time: step_time }, sleep: { time: step_lag }, barrier]";
}

// Each rank has an equal contiguous range of the dataset's samples. An epoch uses the start of that range,
// and is cut short by `total_training_steps`.
std::string training_section(const Settings& settings, bool saves_checkpoints, WorkloadYaml& yaml) {
  const Reader reader(settings, yaml);
  const Reader::Dataset train{"train", "files", "batch", fmt::format("{}", std::max(reader.workers(), 1.0))};
  yaml.add_param("files", settings.number("dataset.num_files_train", 8, 1));
  yaml.add_param("batch", settings.number("reader.batch_size", 1, 1));
  yaml.add_param("epochs", settings.number("train.epochs", 1, 1));
  const double max_steps = settings.number("train.total_training_steps", -1, -1);
  yaml.add_param("samples", max_steps > 0
                                ? fmt::format("min(files * per_file, {} * batch * ranks)", max_steps)
                                : "files * per_file");
  yaml.add_param("epoch_steps", "floor(samples / batch / ranks)");
  yaml.add_param("together", reader.is_streamed() ? "if(per_file >= batch, batch, 1)" : "1");
  std::string position = "sample * together";
  if (max_steps > 0) {
    yaml.add_param("unused_samples", "floor(files * per_file / ranks) - epoch_steps * batch");
    position += " + floor(sample * together / epoch_steps / batch) * unused_samples";
  }
  const auto load = reader.load(train, position, "together");
  yaml.add_constraint("at least one batch of samples for each rank", "epoch_steps >= 1");

  auto files = reader.declaration(train);
  auto after_epoch = saves_checkpoints ? checkpoints_after_epoch(settings, yaml) : "";
  if (const double count =
          settings.flag("workflow.evaluation", false) ? settings.number("dataset.num_files_eval", 0) : 0;
      count > 0) {
    const Reader::Dataset validation{"valid", fmt::format("{}", count),
                                     fmt::format("{}", settings.number("reader.batch_size_eval", 1, 1)),
                                     train.workers};
    files += reader.declaration(validation);
    after_epoch += evaluation_step(settings, reader, validation, yaml);
  }
  const auto step = training_step(settings, yaml);
  return fmt::format(
      R"(ranks_per_gpu: 1
{}training:
  samples: epoch_steps * batch * ranks / together
  batch: batch / together
  epochs: epochs
  workers: {}
  prefetch: {}
  shuffle: {}
  window: ceil(2e5 / ranks / epochs / batch)
  load: {}
  step: {}
{})",
      files.empty() ? "" : "files:\n" + files, reader.workers(), reader.prefetched_batches(),
      reader.is_shuffled(), load, step, after_epoch.empty() ? "" : "  after_epoch:\n" + after_epoch);
}

std::string workload_yaml_text(const Node& tree) {
  const Settings settings(tree);
  WorkloadYaml yaml;
  refuse_what_is_not_modelled(settings);
  const bool saves_checkpoints = settings.flag("workflow.checkpoint", false);
  const bool lacks_data =
      saves_checkpoints && !settings.has("dataset") && settings.has("checkpoint.num_checkpoints_write");
  const bool trains = settings.flag("workflow.train", true) && !lacks_data;
  if (lacks_data && settings.flag("workflow.train", true))
    yaml.add_note("The file describes no data to train on, so only its checkpoints are simulated.");
  if (!trains && !saves_checkpoints)
    throw InputError(tree.where, "this workflow neither trains nor saves checkpoints",
                     "generating data is not simulated");
  if (settings.flag("workflow.generate_data", false)) yaml.add_note("Generating the data is not simulated.");
  yaml.add_note("A DLIO file does not give the number of ranks; set it with --ranks N.");
  const double ranks = default_ranks(settings);
  if (saves_checkpoints) define_checkpoint_size(settings, yaml);
  const auto body = trains ? training_section(settings, saves_checkpoints, yaml)
                           : "fills: gpus\nsteps:\n" + checkpoint_only_steps(settings, yaml);
  if (const auto unused = settings.unused(); !unused.empty())
    yaml.add_note(fmt::format("These keys do not change the prediction: {}.", join_words(unused)));
  return fmt::format("ranks: {}\nparams:\n{}{}{}notes:\n{}{}", ranks, yaml.params,
                     yaml.needs.empty() ? "" : "needs:\n", yaml.needs, yaml.notes, body);
}

}  // namespace

bool is_dlio(const Node& tree) {
  const Node& settings = *find_settings_node(tree);
  return settings.find("workflow") != nullptr || settings.find("framework") != nullptr ||
         settings.find("dataset.num_files_train") != nullptr;
}

Node from_dlio(const std::filesystem::path& path) {
  const auto tree = parse_yaml(read_source(path));
  if (!tree.is_map() || !is_dlio(tree)) return {};
  return parse_yaml(
      Source::keep({path.string() + " (as a workload)", workload_yaml_text(*find_settings_node(tree))}));
}

}  // namespace forerun::traces
