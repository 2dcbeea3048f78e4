#include "model/cpu/recorded_cpu.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>

#include "config/yaml.hpp"
#include "core/error.hpp"
#include "core/io/files.hpp"
#include "platform/cpu_parts.hpp"
#include "platform/platform.hpp"

namespace forerun::model {
namespace {

constexpr std::string_view recorded_prefix = "recorded_on.";

constexpr Parameter<std::string> recorded_platform{
    "recorded_on.platform", no_default, "Platform whose first node the compute times were measured on"};
constexpr Parameter<int> ranks_per_node{"recorded_on.ranks_per_node", no_default,
                                        "Number of ranks that shared a node when the times were measured; by "
                                        "default as in the trace, or as in this run",
                                        Range{1, 1 << 16}};
constexpr Parameter<std::string> recorded_binding{
    "recorded_on.binding", no_default, "Binding of the ranks when the times were measured; even by default",
    binding_names};
constexpr Parameter<Node> memory_bound{
    "memory_bound", no_default,
    "Memory-bound share of the compute times, from 0 to 1, or a map from patterns of phase names to shares"};
constexpr Parameter<Bytes> working_set{
    "working_set", no_default,
    "Size of the data that a rank's timed compute passes over again and again, unless a step gives its own"};
constexpr Parameter<Node> anchored_on{
    "anchored_on", no_default,
    "The cpu, memory and ranks_per_node of a node on which a measured run has confirmed "
    "the compute times, as calibrate compute writes them"};
constexpr Parameter<int> ranks_on_anchor{"ranks_per_node", no_default, "", Range{1, max_ranks}};
constexpr Parameter<double> share{"memory_bound", no_default, "", Range{0, 1}};

// The recorded processor takes the keys of a platform's processor.
std::vector<Declaration> recorded_cpu_parameters() {
  static std::deque<std::string> texts;
  std::vector<Declaration> keys{recorded_platform, ranks_per_node, recorded_threads, recorded_binding};
  for (auto key : cpu_parameters()) {
    key.help = texts.emplace_back(
        fmt::format("The value of node.{} for the node on which the times were measured", key.name));
    key.name = texts.emplace_back(fmt::format("{}{}", recorded_prefix, key.name));
    key.fallback = no_default;
    keys.push_back(key);
  }
  keys.insert(keys.end(), {memory_bound, working_set, anchored_on});
  return keys;
}

std::vector<int> read_ranks_per_node(const Section& workload, const ProgramFacts& facts) {
  std::vector<int> sharers;
  if (workload.has(ranks_per_node)) {
    sharers.assign(facts.job.ranks, workload.get(ranks_per_node));
    return sharers;
  }
  std::map<int, int> ranks_on;
  for (const int host : facts.job.recorded_hosts) ++ranks_on[host];
  for (const int host : facts.job.recorded_hosts) sharers.push_back(ranks_on[host]);
  return sharers;
}

std::vector<std::optional<double>> read_memory_bound_shares(const Section& workload, const Phases& phases) {
  std::vector<std::optional<double>> shares(phases.names().size());
  const Node* setting = workload.find(memory_bound);
  if (setting == nullptr) return shares;
  if (!setting->is_map()) {
    shares.assign(shares.size(), workload.get(share));
    return shares;
  }
  std::ranges::transform(phases.entries_in(*setting), shares.begin(), [&](const Node* entry) {
    return entry != nullptr ? std::optional(workload.formula(share, *entry)()) : std::nullopt;
  });
  return shares;
}

Node values_of_platform(const Node& name) {
  const Platform platform(find_input(name.text, "platforms", name.where).string(), {});
  if (platform.simgrid_xml()) throw InputError(name.where, "recorded_on.platform must be a YAML platform");
  return describe_processor(platform, name.where);
}

// The keys beside a part or a platform replace its values.
void read_processor(const Section& workload, const Node& given, RecordedCpu& recorded) {
  auto values = Node::map(given.place());
  for (const auto* key : {"platform", "cpu.part"}) {
    const Node* name = given.find(key);
    if (name == nullptr) continue;
    if (!recorded.name.empty()) workload.refuse(recorded_platform, "cannot be combined with a cpu.part");
    recorded.name = name->text;
    values.merge(name == given.find("platform") ? values_of_platform(*name)
                                                : load_cpu_part(*name, given.find("cpu.sockets")));
  }
  values.merge(given);
  recorded.states_cores = values.find("cpu.cores") != nullptr;
  recorded.states_bandwidth = values.find("memory.bandwidth") != nullptr;
  recorded.states_memory_efficiency = values.find("memory.efficiency") != nullptr;
  recorded.states_core_bandwidth = values.find("memory.core_bandwidth") != nullptr;
  if (!recorded.states_cores) values.set("cpu.cores", Node::scalar("1"));
  recorded.cpu = read_cpu(workload.subsection(values, workload.path_of("recorded_on"), workload.scope()));
}

}  // namespace

const Schema recorded_cpu_schema{"recorded-on", "workload",
                                 "The processor on which the workload's compute times were measured",
                                 recorded_cpu_parameters()};

Node describe_processor(const Platform& platform, const Location& where) {
  auto values = Node::map(where);
  for (const auto& [key, value] : values_of(read_nodes(platform.top())[0].cpu))
    values.set(key, Node::scalar(value, where));
  return values;
}

bool describes_recorded_cpu(std::string_view key) {
  return key == recorded_platform.name || key.starts_with("recorded_on.cpu.") ||
         key.starts_with("recorded_on.memory.");
}

std::vector<RankCores> RecordedCpu::cores(const CpuSpec& simulated, int ranks) const {
  CpuSpec spec = cpu.value();
  if (!states_cores) spec.cores = ranks * threads;
  if (!states_memory_efficiency) spec.memory.efficiency = simulated.memory.efficiency;
  if (!states_core_bandwidth) spec.memory.per_core = simulated.memory.per_core;
  return cores_of({spec, binding, ranks, threads});
}

RecordedCpu read_recorded_cpu(const Section& workload, const ProgramFacts& facts) {
  const auto& keys = recorded_cpu_schema.parameters;
  const auto is_given = [&](const Declaration& key) { return workload.has(key); };
  if (const auto given = std::ranges::find_if(keys, is_given);
      given != keys.end() && !facts.has_recorded_compute && !facts.has_timed_compute)
    workload.fail(*given, "applies only to a workload that gives compute as time");
  RecordedCpu recorded{.sharers = read_ranks_per_node(workload, facts),
                       .threads = workload.get_if_given(recorded_threads).value_or(1),
                       .memory_bound = read_memory_bound_shares(workload, facts.phases),
                       .working_set = workload.get_if_given(working_set).value_or(Bytes())};
  if (workload.has(recorded_binding)) recorded.binding = workload.choice<Binding>(recorded_binding);
  if (std::ranges::any_of(
          keys, [&](const Declaration& key) { return is_given(key) && describes_recorded_cpu(key.name); }))
    read_processor(workload, *workload.node().find("recorded_on"), recorded);
  if (const Node* anchor = workload.find(anchored_on)) {
    const auto node = workload.subsection(*anchor, workload.path_of(anchored_on.name), workload.scope());
    recorded.anchor = read_cpu(node);
    recorded.ranks_on_anchor = node.get_if_given(ranks_on_anchor);
  }
  if (workload.has(memory_bound) && !recorded.states_bandwidth)
    workload.refuse(memory_bound, "needs recorded_on.memory.bandwidth or recorded_on.cpu.part");
  return recorded;
}

std::map<std::string, std::string> recorded_cpu_settings(const Section& workload,
                                                         const RecordedCpu& recorded) {
  std::map<std::string, std::string> values;
  const bool names_a_file = workload.has(recorded_platform);
  if (names_a_file) {
    for (const auto& [key, value] : values_of(recorded.cpu.value()))
      values.emplace(std::string(recorded_prefix) + key, value);
  }
  for (const auto& key : recorded_cpu_schema.parameters) {
    const Node* value = workload.find(key);
    if (value == nullptr || key.name == anchored_on.name ||
        (names_a_file && describes_recorded_cpu(key.name)))
      continue;
    values.emplace(key.name, value->is_map() ? to_yaml(*value)
                             : key.type == Declaration::Type::text
                                 ? value->text
                                 : fmt::format("{}", Expression(*value, workload.scope())()));
  }
  return values;
}

}  // namespace forerun::model
