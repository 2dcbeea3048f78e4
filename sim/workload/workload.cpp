#include "workload/workload.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "config/format_version.hpp"
#include "config/yaml.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "model/gpu/gpu_settings.hpp"
#include "model/model.hpp"
#include "model/table.hpp"
#include "ops/file_settings.hpp"
#include "traces/profiles/data_parallel.hpp"
#include "workload/passes/lowered.hpp"
#include "workload/passes/offload.hpp"
#include "workload/synthetic/synthetic.hpp"
#include "workload/transformer/transformer.hpp"

namespace forerun::workload {
namespace {

constexpr Parameter<std::string> title{"name", no_default,
                                       "Name of the workload in reports; the file's name by default"};
constexpr Parameter<Node> extends{
    "extends", no_default,
    "Workload files, or names of shipped workloads, whose settings this file starts from"};
constexpr Parameter<Node> params{"params", no_default, "Named values that expressions in this file can use"};
constexpr Parameter<int> ranks{
    "ranks", no_default,
    "Number of MPI ranks that run the steps, or to which a data-parallel profile is scaled",
    Range{1, max_ranks}};
constexpr Parameter<Node> trace{"trace", no_default,
                                "Path of a trace, or a list of its files, to replay in place of steps"};
constexpr Parameter<std::string> profiler_overhead{"profiler_overhead", no_default,
                                                   "Whether to drop the time that PyTorch's profiler added "
                                                   "to the host's work, or to keep it; drop by default",
                                                   "drop keep"};
constexpr Parameter<std::string> core_sharing{
    "core_sharing", no_default,
    "Whether to drop the time that recorded ranks lost to cold caches because they shared cores, or to keep "
    "it; drop by default",
    "drop keep"};
constexpr Parameter<std::string> fitted{
    "fitted_rows", no_default,
    "Fingerprints of the measurements that this workload was fitted to, which validation does not score"};
constexpr Parameter<Bytes> host_memory{"memory.host", "0", "Host memory that one rank needs"};
constexpr Parameter<Bytes> gpu_memory{"memory.gpu", "0", "GPU memory that one rank needs"};
constexpr Parameter<Seconds> start_time{"start", no_default,
                                        "Time at which the job is submitted; 0 by default", Range{0, 1e9}};
constexpr Parameter<int> copy_count{
    "copies", no_default,
    "Number of copies of the job that run at the same time, or fill for as many as fit; 1 by default",
    Range{1, Nodes::max_size}};

std::vector<const Schema*> model_schemas() {
  std::vector<const Schema*> schemas;
  for (const auto* type : model::model_types())
    std::ranges::copy(type->workload_schemas, std::back_inserter(schemas));
  return schemas;
}

// `ranks` scales a data-parallel trace. `nodes` alone fills its nodes if the trace is a data-parallel
// profile, and otherwise only spreads the recorded ranks.
std::shared_ptr<Program> read_trace_program(const Section& top, std::shared_ptr<Program> program,
                                            const Nodes* nodes) {
  for (const auto& parameter : synthetic_schema.parameters) {
    if (top.has(parameter)) top.refuse(parameter, "cannot be combined with a trace");
  }
  if (top.has(transformer_key)) top.refuse(transformer_key, "cannot be combined with a trace");
  for (const auto& key : {profiler_overhead, core_sharing})
    top.get_if_given(key);  // This refuses an unknown word.
  const auto& job = program->facts().job;
  const auto filling = program->facts().is_gpu_profile && job.uses_gpus && !top.has(ranks)
                           ? ranks_to_fill(nodes, top, true)
                           : std::nullopt;
  const int count = top.get_if_given(ranks).value_or(filling.value_or(job.ranks));
  if (count == job.ranks) return program;
  const auto refusal = fmt::format("cannot differ from the trace's {}", format_count(job.ranks, "rank"));
  if (!job.uses_gpus) top.fail(ranks, refusal);
  const traces::profiles::DataParallelTrace data_parallel(program);
  if (data_parallel.obstacle().empty()) return data_parallel.scaled_to(count);
  if (filling) return program;
  top.fail(ranks, fmt::format("{}, because {}", refusal, data_parallel.obstacle()),
           "only the profile of a data-parallel run, such as DDP or FSDP, can be scaled");
}

// An exported trace keeps the settings of its workload. If the user gives any key that decides how many ranks
// share a node, none of the trace's keys of that kind are used. A profile keeps one rank on each GPU if the
// user gives only `nodes`. A processor that the user describes replaces the trace's own as a whole.
Node with_settings_of_trace(Node tree, traces::Recordings& recordings) {
  const Node* files = tree.find(trace.name);
  if (files == nullptr || tree.find("steps") != nullptr) return tree;
  const auto where = files->where;
  const auto program = recordings.read(*files, read_options(tree));
  const auto is_given = [&](std::string_view key) { return tree.find(key) != nullptr; };
  constexpr std::array<std::string_view, 4> packing{"ranks_per_node", "ranks_per_gpu", "nodes", "hostfile"};
  const bool is_packed = std::ranges::any_of(packing, [&](std::string_view key) {
    return is_given(key) && !(key == "nodes" && program->facts().is_gpu_profile);
  });
  const bool names_processor = std::ranges::any_of(
      std::array{"recorded_on.platform", "recorded_on.cpu.part", "recorded_on.cpu.speed"}, is_given);
  for (const auto& [key, value] : program->facts().settings) {
    if (!is_given(key) && !(is_packed && std::ranges::count(packing, key) > 0) &&
        !(names_processor && model::describes_recorded_cpu(key)))
      tree.set(key, key == "memory_bound" ? parse_yaml(Source::keep({"the trace's memory_bound", value}))
                                          : Node::scalar(value, where));
  }
  return tree;
}

}  // namespace

const Schema workload_schema{"workload",
                             "workload",
                             "The top-level keys of a workload file",
                             {title, format_key, extends, params, ranks, trace, profiler_overhead,
                              core_sharing, host_memory, gpu_memory, start_time, copy_count, fitted}};

traces::ReadOptions read_options(const Node& tree) {
  const auto keeps = [&](const Declaration& key) {
    const Node* choice = tree.find(key.name);
    return choice != nullptr && lower_case(choice->text) == "keep";
  };
  return {keeps(profiler_overhead), keeps(core_sharing)};
}

Workload::Workload(Node tree, std::uint64_t seed, traces::Recordings& recordings, const Nodes* nodes)
    : document_{with_model_and_framework(with_settings_of_trace(std::move(tree), recordings)),
                Units::optional},
      top_(document_, scope_) {
  if (const Node* node = document_.tree.find("node")) {
    throw InputError(node->place(), "this is a platform, where a workload is expected",
                     "the platform comes first");
  }
  if (const Node* platform = document_.tree.find("platform"))
    throw InputError(platform->place(), "this is a study, where a workload is expected",
                     "run it with forerun sweep");
  auto schemas = model_schemas();
  schemas.insert(schemas.end(),
                 {&workload_schema, &placement_schema, &synthetic_schema, &transformer_key_schema,
                  &files_schema, &window_schema, &offload_key_schema});
  top_.expect(schemas);
  scope_.define("rank", &rank_);
  scope_.define("ranks", &rank_count_);
  scope_.define_all(top_.find(params));
  if (top_.has(ranks)) rank_count_ = *top_.find(ranks);

  if (top_.has(trace)) {
    const auto recorded =
        read_trace_program(top_, recordings.read(*top_.find(trace), read_options(document_.tree)), nodes);
    program_ = lowered(recorded, std::make_unique<WhatIfs>(top_, recorded->facts()));
  } else {
    if (top_.child("window").exists())
      top_.refuse(window_schema.parameters.front(), "is for a trace", "training.window does the same here");
    for (const auto& key : {profiler_overhead, core_sharing})
      if (top_.has(key)) top_.refuse(key, "is for a trace");
    read_steps(seed, nodes);
    program_ = lowered(program_, std::make_unique<WhatIfs>());
  }
  program_ = with_offload(program_, top_);
  job_ = program_->facts().job;
  rank_count_ = Node::scalar(std::to_string(job_.ranks));
  host_memory_ = top_.formula(host_memory);
  gpu_memory_ = top_.formula(gpu_memory);
  job_.uses_gpus |= !gpu_memory_.is_constant() || gpu_memory_() > Bytes();
  recorded_cpu_ = model::read_recorded_cpu(top_, program_->facts());
  model::read_gpu_settings(top_);  // This finds errors even if the workload is only checked.
  start_ = top_.get_if_given(start_time).value_or(Seconds());
  if (top_.has(copy_count))
    copies_ = top_.is_word(copy_count, "fill") ? std::nullopt : std::optional(top_.get(copy_count));
  if (copies_ != 1 && hostfile_of(top_)) top_.fail(copy_count, "cannot be combined with a host file");
}

// The steps determine which node type suits the job, but reading them needs the number of ranks. They may
// therefore be read twice.
void Workload::read_steps(std::uint64_t seed, const Nodes* nodes) {
  const auto read_for = [&](bool uses_gpus) {
    const auto ranks_that_fill = top_.has(ranks) ? std::nullopt : ranks_to_fill(nodes, top_, uses_gpus);
    const int count = ranks_that_fill ? *ranks_that_fill : top_.get(ranks);
    if (program_ && program_->facts().job.ranks == count) return;
    rank_count_ = Node::scalar(std::to_string(count));
    program_ = top_.has(transformer_key) ? read_transformer(top_, count, seed, nodes)
                                         : read_synthetic(top_, count, rank_, seed);
  };
  const bool declares_gpu_memory = top_.has(gpu_memory) && top_.find(gpu_memory)->text != "0";
  read_for(declares_gpu_memory || top_.has(transformer_key) || top_.has(offload_key));
  if (program_->facts().job.uses_gpus) read_for(true);
}

std::string Workload::name() const {
  return top_.get(title);
}

std::map<std::string, std::string> Workload::settings() {
  auto values = placement_settings(top_);
  values.merge(model::gpu_settings_of(top_));
  Footprint max_size;
  for (Rank rank = 0; rank < job_.ranks; ++rank) {
    const auto [host, gpu] = footprint(rank);
    max_size = {std::max(max_size.host, host), std::max(max_size.gpu, gpu)};
  }
  if (max_size.host > Bytes()) values.emplace(host_memory.name, fmt::format("{}", max_size.host.value()));
  if (max_size.gpu > Bytes()) values.emplace(gpu_memory.name, fmt::format("{}", max_size.gpu.value()));
  values.merge(model::recorded_cpu_settings(top_, recorded_cpu_));
  return values;
}

Footprint Workload::footprint(Rank rank) {
  rank_ = rank;
  return {host_memory_(), gpu_memory_()};
}

}  // namespace forerun::workload
