#include "platform/placement.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "core/arithmetic.hpp"
#include "core/error.hpp"
#include "core/io/files.hpp"
#include "core/random.hpp"
#include "core/text.hpp"
#include "platform/hostfile.hpp"
#include "platform/node_list.hpp"

namespace forerun::inline platform {
namespace {

constexpr Range count_range{1, 1 << 16};

constexpr Parameter<std::string> order{
    "placement", "block",
    "Order in which ranks are assigned to nodes; a trace keeps its recorded placement unless this is set",
    "block cyclic random"};
constexpr Parameter<std::string> hostfile{"hostfile", no_default,
                                          "Host file that names the node of each rank"};
constexpr Parameter<int> node_count{
    "nodes", no_default,
    "Number of nodes to spread the ranks over; if ranks is not set, the nodes are filled",
    Range{1, Nodes::max_size}};
constexpr Parameter<Node> node_list{"node_list", no_default,
                                    "Nodes that the job may use, as in 0-15,32-47; all nodes by default"};
constexpr Parameter<int> per_node{"ranks_per_node", no_default,
                                  "Number of ranks on each node; by default as many as the cores allow",
                                  count_range};
constexpr Parameter<int> per_gpu{"ranks_per_gpu", no_default,
                                 "Number of ranks on each GPU; sets ranks_per_node from the node's GPU count",
                                 count_range};
constexpr Parameter<std::string> fills{
    "fills", "cores",
    "Whether a GPU node takes one rank per core or per GPU, unless nodes or a ranks_per key is given",
    "cores gpus"};
constexpr Parameter<int> threads_per_rank{
    "threads_per_rank", "1",
    "Number of cores that one rank computes on; measured compute keeps its own number as far as cores allow",
    count_range};
constexpr Parameter<std::string> binding_key{
    "binding", "even",
    "How a node's ranks use its NUMA domains: in even blocks, filling one after another, or dealt in turn",
    binding_names};
constexpr Parameter<std::string> node_type{"node_type", no_default,
                                           "Node type that the job is restricted to; any type by default"};
constexpr Parameter<bool> oversubscribe{"oversubscribe", "false",
                                        "Whether a node may run more threads than it has cores"};

template <class T>
void shuffle(std::vector<T>& items, Random& random) {
  for (auto last = static_cast<int>(items.size()) - 1; last > 0; --last) {
    std::swap(items[last], items[random.below(last + 1)]);
  }
}

// Unless the workload sets a number, a rank keeps the threads that it was measured with, or as many of them
// as the requested ranks leave room for.
int threads_of(const Nodes& nodes, const JobShape& job, const Section& workload) {
  if (workload.has(threads_per_rank) || !workload.has(recorded_threads))
    return workload.get(threads_per_rank);
  int threads = workload.get(recorded_threads);
  for (const auto& type : nodes.types()) {
    if (workload.has(node_type) && workload.get(node_type) != type.name) continue;
    const int ranks = std::max(
        {workload.get_if_given(per_node).value_or(1), workload.get_if_given(per_gpu).value_or(0) * type.gpus,
         divide_up(job.ranks, workload.get_if_given(node_count).value_or(nodes.size()))});
    threads = std::clamp(type.cpu.cores / ranks, 1, threads);
  }
  return threads;
}

class NodeAssigner {
 public:
  NodeAssigner(const Nodes& nodes, const JobShape& job, const Section& workload,
               const std::vector<NodeIndex>& offered)
      : nodes_(nodes),
        job_(job),
        workload_(workload),
        threads_(threads_of(nodes, job, workload)),
        has_whole_machine_(std::ssize(offered) == nodes.size()) {
    for (const auto& type : nodes.types()) capacity_.push_back(is_eligible(type) ? capacity_of(type) : 0);
    if (std::ranges::max(capacity_) == 0) refuse_node_type();
    std::ranges::copy_if(offered, std::back_inserter(eligible_),
                         [&](NodeIndex node) { return capacity(node) > 0; });
  }

  // Keeps as many nodes as the workload requests, and returns their total capacity in ranks.
  std::int64_t keep_requested_nodes() {
    const int requested = workload_.get(node_count);
    if (requested > std::ssize(eligible_)) {
      workload_.fail(node_count,
                     fmt::format("is {}, and {}", requested,
                                 describe_capacity(format_count(std::ssize(eligible_), "suitable node"))),
                     remedy(requested));
    }
    eligible_.resize(requested);
    std::int64_t rank_counts = 0;
    for (const NodeIndex node : eligible_) rank_counts += capacity(node);
    return rank_counts;
  }

  // Returns the recorded node of each rank, or nothing if the recorded placement does not fit this machine.
  std::vector<NodeIndex> as_recorded() const {
    std::vector<NodeIndex> node_of_rank;
    std::vector<int> placed(eligible_.size());
    for (const int host : job_.recorded_hosts) {
      if (host >= std::ssize(eligible_) || ++placed[host] > capacity(eligible_[host])) return {};
      node_of_rank.push_back(eligible_[host]);
    }
    return node_of_rank;
  }

  std::vector<NodeIndex> assign(Random random) {
    const auto policy = workload_.get(order);
    if (policy == "random") shuffle(eligible_, random);
    const auto rank_counts = workload_.has(node_count) ? spread_over_requested_nodes() : fill_needed_nodes();
    std::vector<NodeIndex> node_of_rank;
    if (policy == "cyclic") {
      for (int round = 0; std::ssize(node_of_rank) < job_.ranks; ++round) {
        for (std::size_t i = 0; i < rank_counts.size(); ++i) {
          if (round < rank_counts[i]) node_of_rank.push_back(eligible_[i]);
        }
      }
    } else {
      for (std::size_t i = 0; i < rank_counts.size(); ++i)
        node_of_rank.insert(node_of_rank.end(), rank_counts[i], eligible_[i]);
    }
    node_of_rank.resize(job_.ranks);
    if (policy == "random") shuffle(node_of_rank, random);
    return node_of_rank;
  }

 private:
  int capacity(NodeIndex node) const { return capacity_[nodes_.type_index(node)]; }

  bool is_eligible(const NodeType& type) const {
    if ((job_.uses_gpus || workload_.has(per_gpu)) && type.gpus == 0) return false;
    return !workload_.has(node_type) || workload_.get(node_type) == type.name;
  }

  int capacity_of(const NodeType& type) const {
    const auto& deciding_key = workload_.has(per_node)  ? per_node
                               : workload_.has(per_gpu) ? per_gpu
                                                        : threads_per_rank;
    int ranks = std::max(1, type.cpu.cores / threads_);
    if (workload_.get(fills) == "gpus" && type.gpus > 0 && !workload_.has(node_count))
      ranks = std::min(ranks, type.gpus);
    if (workload_.has(per_gpu)) ranks = workload_.get(per_gpu) * type.gpus;
    if (workload_.has(per_node)) {
      if (workload_.has(per_gpu) && workload_.get(per_node) > ranks) {
        workload_.fail(per_node, fmt::format("is more than the {} that ranks_per_gpu allows", ranks));
      }
      ranks = workload_.get(per_node);
    }
    if (workload_.get(oversubscribe)) {
      return &deciding_key == &threads_per_rank ? std::max(ranks, divide_up(job_.ranks, nodes_.size()))
                                                : ranks;
    }
    if (const auto needed = std::int64_t{std::min(ranks, job_.ranks)} * threads_; needed > type.cpu.cores) {
      workload_.fail(
          deciding_key,
          fmt::format("needs {} in a node, which has {}", format_count(needed, "core"), type.cpu.cores),
          "to share cores, --set workload.oversubscribe=true");
    }
    return ranks;
  }

  [[noreturn]] void refuse_node_type() const {
    if (!workload_.has(node_type)) {
      throw Conflict(workload_.node().where, "the workload needs GPUs, and the platform has none");
    }
    std::vector<std::string> known;
    for (const auto& type : nodes_.types()) known.push_back(type.name);
    const auto requested_type = workload_.get(node_type);
    if (std::ranges::count(known, requested_type) > 0) {
      workload_.fail(node_type, "has no nodes with what the workload needs");
    }
    workload_.fail(node_type, "cannot be " + requested_type, suggest(requested_type, known));
  }

  // This function and the next return the number of ranks on each of the first eligible nodes.
  std::vector<int> fill_needed_nodes() const {
    std::vector<int> rank_counts;
    std::int64_t total = 0;
    for (const NodeIndex node : eligible_) {
      total += rank_counts.emplace_back(capacity(node));
      if (total >= job_.ranks) return rank_counts;
    }
    const Node* ranks = workload_.node().find("ranks");
    throw Conflict((ranks != nullptr ? *ranks : workload_.node()).where,
                   fmt::format("{} do not fit: {}", format_count(job_.ranks, "rank"),
                               describe_capacity(fmt::format("room for {} on {}", total,
                                                             format_count(std::ssize(eligible_), "node")))),
                   remedy(divide_up(job_.ranks, std::ranges::max(capacity_))));
  }

  std::vector<int> spread_over_requested_nodes() {
    if (const auto total = keep_requested_nodes(); total < job_.ranks || std::ssize(eligible_) > job_.ranks) {
      workload_.fail(node_count, fmt::format("is {}, which hold from {} to {} ranks, and there are {}",
                                             eligible_.size(), eligible_.size(), total, job_.ranks));
    }
    std::vector<int> rank_counts(eligible_.size());
    for (int left = job_.ranks; left > 0;) {
      for (std::size_t i = 0; i < rank_counts.size() && left > 0; ++i) {
        if (rank_counts[i] == capacity(eligible_[i])) continue;
        ++rank_counts[i];
        --left;
      }
    }
    return rank_counts;
  }

  std::string describe_capacity(const std::string& capacity_text) const {
    return (has_whole_machine_         ? "the platform has "
            : workload_.has(node_list) ? "node_list leaves "
                                       : "other jobs leave ") +
           capacity_text;
  }

  std::string remedy(int needed) const {
    if (workload_.has(node_list)) return {};
    if (!has_whole_machine_)
      return "to let jobs take turns on the same nodes, name those nodes in each job's node_list";
    const bool is_uniform = nodes_.names().empty() && nodes_.types().front().path == NodeType().path;
    return is_uniform ? fmt::format("--set platform.nodes={}", needed)
                      : "use a larger platform, or share cores with --set workload.oversubscribe=true";
  }

  const Nodes& nodes_;
  const JobShape& job_;
  const Section& workload_;
  int threads_;
  bool has_whole_machine_;
  std::vector<int> capacity_;  // ranks per node, for each node type
  std::vector<NodeIndex> eligible_;
};

std::vector<NodeIndex> choose_nodes(const Nodes& nodes, const JobShape& job, const Section& workload,
                                    const std::vector<NodeIndex>& offered, Random random,
                                    std::vector<std::string>& warnings) {
  if (const Node* file = workload.find(hostfile)) {
    for (const auto& other : std::initializer_list<Declaration>{node_count, node_list}) {
      if (workload.has(other)) workload.refuse(other, "cannot be combined with a host file");
    }
    auto host_nodes = read_hostfile(hostfile_of(workload).value(), file->where, nodes, job.ranks);
    if (job.uses_gpus &&
        std::ranges::any_of(host_nodes, [&](NodeIndex node) { return nodes[node].gpus == 0; })) {
      workload.fail(hostfile, "names a node without GPUs, and the workload needs them");
    }
    if (workload.has(order) || workload.has(per_node)) {
      warnings.emplace_back("the host file overrides placement and ranks_per_node");
    }
    if (workload.has(node_type)) warnings.emplace_back("the host file overrides node_type");
    return host_nodes;
  }
  NodeAssigner assigner(nodes, job, workload, offered);
  if (!job.recorded_hosts.empty() && !workload.has(order) && !workload.has(per_node) &&
      !workload.has(per_gpu) && !workload.has(node_count)) {
    if (auto recorded = assigner.as_recorded(); !recorded.empty()) return recorded;
    warnings.emplace_back("the recorded placement does not fit this platform, so ranks are placed in blocks");
  }
  return assigner.assign(random);
}

}  // namespace

const Schema placement_schema{"placement",
                              "workload",
                              "Assignment of ranks to nodes, cores and GPUs",
                              {order, hostfile, node_count, node_list, per_node, per_gpu, fills,
                               threads_per_rank, binding_key, node_type, oversubscribe}};

void check_placement_settings(const Section& workload) {
  workload.get_if_given(order);
  workload.get_if_given(fills);
  workload.get_if_given(binding_key);
  workload.get_if_given(oversubscribe);
  for (const auto& count : {node_count, per_node, per_gpu, threads_per_rank}) workload.get_if_given(count);
}

std::map<std::string, std::string> placement_settings(const Section& workload) {
  std::map<std::string, std::string> settings;
  for (const auto& count : {node_count, per_node, per_gpu, threads_per_rank}) {
    if (workload.has(count)) settings.emplace(count.name, std::to_string(workload.get(count)));
  }
  for (const auto& word :
       std::initializer_list<Declaration>{order, fills, binding_key, node_type, oversubscribe}) {
    if (workload.has(word)) settings.emplace(word.name, workload.find(word)->text);
  }
  return settings;
}

bool names_its_nodes(const Section& workload) {
  return workload.has(hostfile) || workload.has(node_list);
}

std::vector<NodeIndex> allowed_nodes(const Nodes& nodes, const Section& workload) {
  if (const Node* list = workload.find(node_list)) return parse_node_list(*list, nodes.size());
  std::vector<NodeIndex> node_numbers(nodes.size());
  std::iota(node_numbers.begin(), node_numbers.end(), 0);
  return node_numbers;
}

std::optional<std::filesystem::path> hostfile_of(const Section& workload) {
  if (!workload.has(hostfile)) return std::nullopt;
  return resolve_path(workload.get(hostfile), workload.find(hostfile)->where);
}

std::optional<int> ranks_to_fill(const Nodes* nodes, const Section& workload, bool uses_gpus) {
  if (!workload.has(node_count)) return std::nullopt;
  const JobShape job{.ranks = 1, .uses_gpus = uses_gpus};
  const auto ranks =
      nodes != nullptr
          ? NodeAssigner(*nodes, job, workload, allowed_nodes(*nodes, workload)).keep_requested_nodes()
          : std::int64_t{workload.get(node_count)} * workload.get_if_given(per_node).value_or(1);
  if (ranks > max_ranks)
    workload.fail(node_count, "holds more than the limit of " + format_count(max_ranks, "rank"));
  return static_cast<int>(ranks);
}

Placement::Placement(const Nodes& nodes, const JobShape& job, const Section& workload, std::uint64_t seed)
    : Placement(nodes, job, workload, seed, allowed_nodes(nodes, workload)) {}

Placement::Placement(const Nodes& nodes, const JobShape& job, const Section& workload, std::uint64_t seed,
                     const std::vector<NodeIndex>& offered)
    : threads_(threads_of(nodes, job, workload)), binding_(workload.choice<Binding>(binding_key)) {
  check_placement_settings(workload);
  node_of_rank_ = choose_nodes(nodes, job, workload, offered, Random(seed, max_ranks), warnings_);
  std::ranges::unique_copy(node_of_rank_, std::back_inserter(nodes_));
  std::ranges::sort(nodes_);
  nodes_.erase(std::unique(nodes_.begin(), nodes_.end()), nodes_.end());
  nodes_.shrink_to_fit();
  ranks_on_.resize(position_of(nodes_.back()) + 1);
  for (const NodeIndex node : node_of_rank_) ++ranks_on_[position_of(node)];

  // A node's GPUs and adapters are divided evenly, and in order, among its ranks.
  const int gpu_sharers = workload.get_if_given(per_gpu).value_or(0);
  std::vector<int> placed(ranks_on_.size());
  placements_.reserve(node_of_rank_.size());
  for (const NodeIndex node : node_of_rank_) {
    const auto& type = nodes[node];
    const int slot = placed[position_of(node)]++;
    const auto share = [&](std::int64_t pos, int devices) {
      return static_cast<int>(pos * devices / ranks_on(node));
    };
    const int first_nic = share(slot, type.nics);
    const int nics = std::max(1, share(slot + 1, type.nics) - first_nic);
    const int socket = NodeBinding{type.cpu, binding_, ranks_on(node), threads_}.socket_of(slot);
    RankPlacement placement{.endpoint = {node, static_cast<std::int16_t>(first_nic),
                                         static_cast<std::int16_t>(nics), static_cast<std::int16_t>(socket)},
                            .slot = slot};
    if (type.gpus > 0) {
      placement.gpu = gpu_sharers > 0 ? slot / gpu_sharers % type.gpus : share(slot, type.gpus);
    }
    placements_.push_back(placement);
  }
}

}  // namespace forerun::inline platform
