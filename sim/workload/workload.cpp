#include "workload/workload.hpp"

#include <fmt/core.h>

#include "core/error.hpp"
#include "core/files.hpp"
#include "core/text.hpp"
#include "workload/import/formats.hpp"
#include "workload/synthetic/synthetic.hpp"

namespace forerun {
namespace {

constexpr Parameter<std::string> title{"name", no_default, "For reports; the file's name by default"};
constexpr Parameter<Node> extends{"extends", no_default, "Files or shipped names to start from"};
constexpr Parameter<Node> params{"params", no_default, "Named values for use in expressions"};
constexpr Parameter<int> ranks{"ranks", no_default, "How many ranks run the steps", Range{1, most_ranks}};
constexpr Parameter<Node> trace{"trace", no_default, "A trace, or its files in a list, in place of steps"};
constexpr Parameter<FlopRate> recorded_core_speed{
    "recorded_on.cpu.speed", no_default, "Speed of one core under the trace; scales its compute", positive};
constexpr Parameter<Bytes> host_memory{"memory.host", "0", "Host memory that one rank needs"};
constexpr Parameter<Bytes> gpu_memory{"memory.gpu", "0", "GPU memory that one rank needs"};

Node wrap_trace(const std::filesystem::path& path, const Location& named_at) {
  if (!is_trace(path, named_at)) return {};
  const auto where = Location::whole_file(path);
  auto tree = Node::map(where);
  tree.set(trace.name, Node::scalar(path.filename().empty() ? "." : path.filename(), where));
  if (path.filename() == "traces.otf2") {  // Score-P calls them all that
    tree.set(title.name, Node::scalar(std::filesystem::canonical(path).parent_path().filename()));
  }
  return tree;
}

std::unique_ptr<Program> read_trace_of(const Section& top) {
  for (const auto& parameter : synthetic_schema.parameters) {
    if (top.has(parameter)) top.fail(parameter, "cannot be combined with a trace");
  }
  std::vector<std::filesystem::path> files;
  for (const Node* file : top.find(trace)->items()) {
    if (!file->is_scalar()) top.fail(trace, "takes a file, or a list of files");
    files.push_back(resolve_path(file->text, file->where));
  }
  if (files.empty()) top.fail(trace, "names no file");
  auto program = read_trace(files, top.find(trace)->where);
  if (const int recorded = program->facts().job.ranks;
      top.get_if_given(ranks).value_or(recorded) != recorded) {
    top.fail(ranks, fmt::format("cannot differ from the trace's {}", counted(recorded, "rank")));
  }
  return program;
}

}  // namespace

const Schema workload_schema{
    "workload",
    "workload",
    "The top of a workload file",
    {title, extends, params, ranks, trace, recorded_core_speed, host_memory, gpu_memory}};

Workload::Workload(std::string_view name, const std::vector<Override>& overrides, std::uint64_t seed)
    : document_{load_document(name, {"workload", "workloads", wrap_trace}, overrides), Units::optional},
      top_(document_, scope_) {
  if (const Node* node = document_.tree.find("node")) {
    throw InputError(node->place(), "this is a platform, where a workload is expected",
                     "the platform comes first");
  }
  top_.expect({&workload_schema, &placement_schema, &synthetic_schema});
  scope_.define("rank", &rank_);
  scope_.define("ranks", &rank_count_);
  scope_.define_all(top_.find(params));
  if (top_.has(ranks)) rank_count_ = *top_.find(ranks);

  program_ = top_.has(trace) ? read_trace_of(top_) : read_synthetic(top_, top_.get(ranks), rank_, seed);
  job_ = program_->facts().job;
  rank_count_ = Node::scalar(std::to_string(job_.ranks));
  host_memory_ = top_.formula(host_memory);
  gpu_memory_ = top_.formula(gpu_memory);
  job_.uses_gpus |= !gpu_memory_.is_constant() || gpu_memory_() > Bytes();
  recorded_speed_ = top_.get_if_given(recorded_core_speed);
  if (recorded_speed_ && !program_->facts().has_recorded_compute) {
    top_.fail(recorded_core_speed, "applies only to a trace that records compute as time");
  }
}

std::string Workload::name() const {
  return top_.get(title);
}

Footprint Workload::footprint(Rank rank) {
  rank_ = rank;
  return {host_memory_(), gpu_memory_()};
}

}  // namespace forerun
