#include "analysis/overridden.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/text.hpp"

namespace forerun::analysis {
namespace {

// What the rules ask of one job's run.
struct JobRun {
  const Result& result;
  const Platform& platform;
  const engine::JobContext& job;
  const workload::Workload& workload;

  // Whether a category, or the limit with that parameter, takes enough of the time to be worth a warning.
  bool spends_on(const auto& part) const { return result.share_of(part) >= 0.05; }
  bool communicates_by(std::string_view prefix) const {
    return spends_on(Category::communication) && job.activity.has(prefix);
  }
  bool states(std::string_view key) const { return platform.document().tree.find(key) != nullptr; }
  std::string word_at(std::string_view key) const {
    const Node* value = platform.document().tree.find(key);
    return value != nullptr ? lower_case(value->text) : "";
  }
  // In base units, with the default where the platform states none.
  double number_at(std::string_view key) const {
    const Node* stated = platform.document().tree.find(key);
    const Node* value = stated != nullptr ? stated : platform.document().defaults.find(key);
    return value != nullptr ? Expression(*value, platform.top().scope())() : 0;
  }
  bool spans_nodes() const { return job.placement.nodes().size() > 1; }
  bool shares_nodes() const { return job.placement.ranks() > std::ssize(job.placement.nodes()); }
  const NodeType& node() const { return job.machine.network->nodes()[job.placement.nodes().front()]; }
};

constexpr std::string_view until_gpu_is_named = "unless workload.recorded_on.gpu is given";

// What a rule requires of the overriding key in the platform.
enum class OtherKey : std::uint8_t { either, stated, absent };

struct Rule {
  std::string_view key;  // or a section, with its final dot
  std::string_view by;   // a whole path, or a phrase
  std::string_view where;
  bool (*condition)(const JobRun& run);
  OtherKey other_key = OtherKey::either;
};

std::string_view within_platform(std::string_view path) {
  return path.substr(path.find('.') + 1);
}

bool applies(const Rule& rule, const JobRun& run) {
  if (!rule.condition(run)) return false;
  return rule.other_key == OtherKey::either ||
         run.states(within_platform(rule.by)) == (rule.other_key == OtherKey::stated);
}

bool any_run(const JobRun& /*run*/) {
  return true;
}
bool uses_files(const JobRun& run) {
  return run.spends_on(Category::io);
}
bool uses_mpi(const JobRun& run) {
  return run.communicates_by("mpi.");
}
bool uses_mpi_in_a_node(const JobRun& run) {
  return uses_mpi(run) && run.shares_nodes();
}
bool uses_mpi_in_one_node(const JobRun& run) {
  return uses_mpi(run) && !run.spans_nodes();
}
bool uses_nccl(const JobRun& run) {
  return run.communicates_by("nccl.");
}
bool uses_nccl_in_a_node(const JobRun& run) {
  return uses_nccl(run) && run.shares_nodes();
}
bool uses_nccl_between_nodes(const JobRun& run) {
  return uses_nccl(run) && run.spans_nodes();
}
bool sends_by_nccl(const JobRun& run) {
  return run.spans_nodes() && (run.communicates_by("nccl.messages") || run.communicates_by("nccl.alltoall"));
}
bool forces_protocol(const JobRun& run) {
  return uses_nccl(run) && run.job.machine.nccl.forced_protocol;
}
bool forces_algorithm(const JobRun& run) {
  return uses_nccl(run) && run.job.machine.nccl.forced_algorithm;
}
bool lacks_switch_reduction(const JobRun& run) {
  return uses_nccl(run) && !run.node().gpu.has_switch_reduction;
}
bool forces_missing_switch(const JobRun& run) {
  return lacks_switch_reduction(run) && run.word_at("nccl.algorithm") == "switch";
}
bool has_mesh(const JobRun& run) {
  return uses_nccl(run) && run.node().gpu.is_mesh;
}
bool lacks_gpus(const JobRun& run) {
  return run.node().gpus == 0;
}
bool has_one_socket(const JobRun& run) {
  return uses_mpi(run) && run.node().sockets == 1;
}
bool has_fixed_stripes(const JobRun& run) {
  const auto model = run.word_at("storage.model");
  return uses_files(run) && !model.empty() && model != "lustre";
}
bool has_own_stripe_counts(const JobRun& run) {
  return uses_files(run) &&
         std::ranges::any_of(run.workload.program().facts().files, [](const FileSet* files) {
           return files->stripe_count != 0 || !files->components.empty();
         });
}
bool has_own_stripe_sizes(const JobRun& run) {
  return uses_files(run) &&
         std::ranges::any_of(run.workload.program().facts().files, [](const FileSet* files) {
           return files->stripe_size > Bytes() || !files->components.empty();
         });
}
bool keeps_recorded_compute(const JobRun& run) {
  return run.spends_on("workload.compute") && !run.workload.recorded_cpu();
}
bool keeps_timed_kernels(const JobRun& run) {
  return run.spends_on("workload.kernel") && run.job.gpus.replayed().all == Seconds();
}
bool replays_kernels(const JobRun& run) {
  return run.job.gpus.replayed().all > Seconds();
}
bool keeps_recorded_kernels(const JobRun& run) {
  return replays_kernels(run) && !run.workload.gpu_settings().recorded_on;
}

bool has_no_socket_link(const JobRun& run) {
  return !run.node().between_sockets;
}
bool is_star(const JobRun& run) {
  const auto topology = run.word_at("network.topology");
  return topology.empty() || topology == "star";
}
bool has_spare_local_links(const JobRun& run) {
  return run.word_at("network.routing") != "static" && run.word_at("network.topology") == "dragonfly" &&
         run.number_at("network.routers_per_group") >=
             2 * run.number_at("network.nodes_per_router") * run.node().nics;
}
bool has_spare_server_links(const JobRun& run) {
  const double link = run.number_at(run.states("storage.link.bandwidth") ? "storage.link.bandwidth"
                                                                         : "network.link.bandwidth");
  return uses_files(run) &&
         run.number_at("storage.targets_per_server") *
                 std::max(run.number_at("storage.target.read"), run.number_at("storage.target.write")) <=
             link;
}
bool has_single_stripes(const JobRun& run) {
  const auto count = run.word_at("storage.stripe.count");
  return uses_files(run) && !has_fixed_stripes(run) && !has_own_stripe_counts(run) &&
         (count.empty() || count == "1");
}
bool gathers_by_stripe(const JobRun& run) {
  return run.job.activity.has("io.mpiio") && run.job.machine.mpiio.is_by_stripe;
}
bool keeps_trees_to_ll(const JobRun& run) {
  const auto& nccl = run.job.machine.nccl;
  return uses_nccl(run) && nccl.tree_limit && nccl.tree_limit <= nccl.protocols.front().limit;
}

constexpr std::array rules{
    Rule{"node.cpu.sockets", "platform.node.memory.between_sockets", "for as long as it is not given",
         has_no_socket_link},
    Rule{"nccl.", "platform.node.gpus", "in a node without GPUs", lacks_gpus},
    Rule{"nccl.ll128.tree_hop", "platform.nccl.tree_limit", "where it leaves trees only to LL",
         keeps_trees_to_ll},
    Rule{"nccl.simple.tree_hop", "platform.nccl.tree_limit", "where it leaves trees only to LL",
         keeps_trees_to_ll},
    Rule{"network.routing", "platform.network.topology", "in a star, which has one path", is_star},
    Rule{"network.local_links", "platform.network.routing",
         "where it spreads traffic over more links than the adapters can fill", has_spare_local_links},
    Rule{"storage.nics", "platform.storage.target", "where a server's targets cannot fill one link",
         has_spare_server_links},
    Rule{"storage.stripe.size", "platform.storage.stripe.count", "where a file has one stripe",
         has_single_stripes},
    Rule{"mpiio.buffer", "platform.mpiio.by_stripe", "where aggregators move whole stripes",
         gathers_by_stripe},
    Rule{"mpi.overhead", "platform.mpi.shared_memory_overhead", "within a node", uses_mpi_in_a_node,
         OtherKey::stated},
    Rule{"mpi.eager_limit", "platform.mpi.shared_memory_eager_limit", "within a node", uses_mpi_in_one_node},
    Rule{"mpi.link_efficiency", "platform.mpi.memory_efficiency", "within a node", uses_mpi_in_one_node},
    Rule{"mpi.link_efficiency", "platform.nccl.link_efficiency", "for NCCL", uses_nccl_between_nodes},
    Rule{"mpi.library", "platform.mpi.collectives", "for the collectives that it lists", uses_mpi,
         OtherKey::stated},
    Rule{"mpi.library", "platform.mpi.overhead", "for the cost of a message", uses_mpi, OtherKey::stated},
    Rule{"mpi.library", "platform.mpi.eager_limit", "for the choice of protocol", uses_mpi, OtherKey::stated},
    Rule{"network.message_rate", "platform.nccl.messages.overhead", "for NCCL", uses_nccl_between_nodes},
    Rule{"node.memory.between_sockets", "platform.node.cpu.sockets", "with one socket", has_one_socket},
    Rule{"node.gpu_link.efficiency", "platform.nccl.gpu_link_efficiency", "for NCCL", uses_nccl_in_a_node},
    Rule{"node.gpu_link.latency", "platform.nccl.ll.hop", "for NCCL, as do the other protocols' hops",
         uses_nccl_in_a_node},
    Rule{"node.gpu_link.reduces", "platform.node.gpu_link.topology", "in a mesh", has_mesh},
    Rule{"node.host_link.efficiency", "platform.nccl.link_efficiency", "for NCCL", uses_nccl_between_nodes},
    Rule{"node.gpu.", "platform.node.gpus", "in a node without GPUs", lacks_gpus},
    Rule{"node.gpu_link.", "platform.node.gpus", "in a node without GPUs", lacks_gpus},
    Rule{"node.host_link.", "platform.node.gpus", "in a node without GPUs", lacks_gpus},
    Rule{"node.gpu.efficiency.", "workload.trace", "for recorded kernels, which keep their own efficiency",
         replays_kernels},
    Rule{"node.gpu.", "the kernels' recorded duration", until_gpu_is_named, keeps_recorded_kernels},
    Rule{"node.gpu.part", "the kernels' stated duration", until_gpu_is_named, keeps_timed_kernels},
    Rule{"node.gpu.speed", "the kernels' stated duration", until_gpu_is_named, keeps_timed_kernels},
    Rule{"node.cpu.speed", "the recorded or stated duration of compute",
         "unless workload.recorded_on.cpu.speed is given", keeps_recorded_compute},
    Rule{"nccl.link_efficiency", "platform.nccl.messages.link_efficiency", "for sends and alltoalls",
         sends_by_nccl, OtherKey::stated},
    Rule{"nccl.messages.overhead", "platform.nccl.messages.small_overhead", "for small messages",
         sends_by_nccl, OtherKey::stated},
    Rule{"nccl.messages.small_limit", "platform.nccl.messages.small_overhead",
         "for as long as it is not given", sends_by_nccl, OtherKey::absent},
    Rule{"nccl.ll.", "platform.nccl.protocol", "where it forces another protocol", forces_protocol},
    Rule{"nccl.ll128.", "platform.nccl.protocol", "where it forces another protocol", forces_protocol},
    Rule{"nccl.simple.", "platform.nccl.protocol", "where it forces another protocol", forces_protocol},
    Rule{"nccl.tree_limit", "platform.nccl.algorithm", "where it forces an algorithm", forces_algorithm},
    Rule{"nccl.switch.", "platform.node.gpu_link.reduces", "where no switch reduces", lacks_switch_reduction},
    Rule{"nccl.algorithm", "platform.node.gpu_link.reduces", "where no switch reduces",
         forces_missing_switch},
    Rule{"network.link.bandwidth", "platform.storage.link.bandwidth", "for the servers' links", uses_files,
         OtherKey::stated},
    Rule{"network.link.latency", "platform.storage.link.latency", "for the servers' links", uses_files,
         OtherKey::stated},
    Rule{"storage.metadata.rate", "platform.storage.metadata.change_rate", "for creates and removes",
         uses_files, OtherKey::stated},
    Rule{"storage.stripe.count", "platform.storage.model", "where every file lies on all targets",
         has_fixed_stripes},
    Rule{"storage.stripe.count", "workload.files", "for files with stripes of their own",
         has_own_stripe_counts},
    Rule{"storage.stripe.size", "workload.files", "for files with stripes of their own",
         has_own_stripe_sizes},
    Rule{"storage.stripe.", "platform.storage.layout", "for components with stripes of their own", uses_files,
         OtherKey::stated},
    Rule{"storage.slow.speed", "platform.storage.slow.targets", "for as long as it is not given", any_run,
         OtherKey::absent},
    Rule{"storage.client.cached_rate", "platform.storage.client.cache", "for as long as it is not given",
         uses_files, OtherKey::absent},
};

// A key of the job's node type reads as one of `node`. Those of other types have no place among the rules.
std::string as_node_key(const std::string& path, const NodeType& type) {
  const auto prefix = std::string(within_platform(type.path)) + ".";
  return path.starts_with(prefix) ? "node." + path.substr(prefix.size()) : path;
}

void warn_of_overridden(std::vector<std::string>& warnings, const JobRun& run) {
  const auto& changed = run.platform.changed();
  for (const auto& [path, layer] : changed) {
    const auto key = as_node_key(path, run.node());
    if (const auto general = changed.find(key);
        general != changed.end() && general->second > layer && run.states(path))
      warnings.push_back(fmt::format("platform.{} overrides platform.{} for this node type", path, key));
    for (const auto& rule : rules) {
      const bool is_meant = rule.key.ends_with('.') ? key.starts_with(rule.key) : key == rule.key;
      // Whoever sets the other key as well, or afterwards, knows of it.
      const auto by = within_platform(rule.by);
      const bool knows = rule.by.starts_with("platform.") &&
                         std::ranges::any_of(changed, [&, own = layer](const auto& other) {
                           return other.first.starts_with(by) && other.second >= own;
                         });
      if (is_meant && !knows && run.states(path) && applies(rule, run))
        warnings.push_back(fmt::format("{} overrides platform.{} {}", rule.by, path, rule.where));
    }
  }
}

// A platform that changes several node types does not expect every job to use them all.
void warn_of_unused_types(std::vector<std::string>& warnings, const Platform& platform,
                          const std::deque<engine::Job>& jobs) {
  std::set<std::string> used;
  for (const auto& job : jobs) {
    const auto& nodes = job.copies().front().allocation.machine.network->nodes();
    for (const NodeIndex node : job.nodes()) used.insert(nodes[node].name);
  }
  std::vector<std::string> unused;
  for (const auto& [path, layer] : platform.changed()) {
    if (!path.starts_with("node_types.") || path.ends_with(".count")) continue;
    const auto is_of = [&key = path](const std::string& type) {
      return key.starts_with("node_types." + type + ".");
    };
    if (std::ranges::any_of(used, is_of)) return;
    unused.push_back("platform." + path);
  }
  if (!unused.empty())
    warnings.push_back(fmt::format("workload.node_type overrides {} as the job runs only on nodes of type {}",
                                   listed(unused) + ",", listed({used.begin(), used.end()})));
}

}  // namespace

void warn_of_overridden_settings(Result& result, const Platform& platform,
                                 const std::deque<engine::Job>& jobs) {
  warn_of_unused_types(result.warnings, platform, jobs);
  for (const auto& job : jobs)
    warn_of_overridden(result.warnings, {result, platform, job.copies().front().allocation, job.workload()});
}

}  // namespace forerun::analysis
