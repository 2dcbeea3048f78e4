#include "platform/placement.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/arithmetic.hpp"
#include "core/error.hpp"
#include "core/files.hpp"
#include "core/random.hpp"
#include "core/text.hpp"
#include "platform/hostfile.hpp"

namespace forerun {
namespace {

constexpr Range some{1, 1 << 16};

constexpr Parameter<std::string> order{
    "placement", "block", "How ranks are dealt to nodes; a trace keeps its own", "block cyclic random"};
constexpr Parameter<std::string> hostfile{"hostfile", no_default, "A file that names each rank's node"};
constexpr Parameter<int> per_node{"ranks_per_node", no_default, "By default, as many as the cores hold",
                                  some};
constexpr Parameter<int> per_gpu{"ranks_per_gpu", no_default, "Sets ranks_per_node from the node's GPUs",
                                 some};
constexpr Parameter<int> threads_per_rank{"threads_per_rank", "1", "Cores that one rank computes on", some};
constexpr Parameter<std::string> node_type{"node_type", no_default, "Run on nodes of this type only"};
constexpr Parameter<bool> oversubscribe{"oversubscribe", "false",
                                        "Allow more threads on a node than it has cores"};

template <class T>
void shuffle(std::vector<T>& items, Random& random) {
  for (auto last = static_cast<int>(items.size()) - 1; last > 0; --last) {
    std::swap(items[last], items[random.below(last + 1)]);
  }
}

class Dealer {
 public:
  Dealer(const Nodes& nodes, const Job& job, const Section& workload)
      : nodes_(nodes), job_(job), workload_(workload), threads_(workload.get(threads_per_rank)) {
    for (const auto& type : nodes.types()) capacity_.push_back(is_eligible(type) ? capacity_of(type) : 0);
    for (NodeIndex node = 0; node < nodes.size(); ++node) {
      if (capacity(node) > 0) eligible_.push_back(node);
    }
    if (eligible_.empty()) refuse_node_type();
  }

  // Empty when the recorded nodes do not fit this machine.
  std::vector<NodeIndex> as_recorded() const {
    std::vector<NodeIndex> node_of_rank;
    std::vector<int> seated(eligible_.size());
    for (const int host : job_.recorded_hosts) {
      if (host >= std::ssize(eligible_) || ++seated[host] > capacity(eligible_[host])) return {};
      node_of_rank.push_back(eligible_[host]);
    }
    return node_of_rank;
  }

  std::vector<NodeIndex> deal(Random random) {
    const auto how = workload_.get(order);
    if (how == "random") shuffle(eligible_, random);
    keep_needed_nodes();
    std::vector<NodeIndex> node_of_rank;
    if (how == "cyclic") {
      for (int round = 0; std::ssize(node_of_rank) < job_.ranks; ++round) {
        for (const NodeIndex node : eligible_) {
          if (round < capacity(node)) node_of_rank.push_back(node);
        }
      }
    } else {
      for (const NodeIndex node : eligible_) node_of_rank.insert(node_of_rank.end(), capacity(node), node);
    }
    node_of_rank.resize(job_.ranks);
    if (how == "random") shuffle(node_of_rank, random);
    return node_of_rank;
  }

 private:
  int capacity(NodeIndex node) const { return capacity_[nodes_.type_index(node)]; }

  bool is_eligible(const NodeType& type) const {
    if ((job_.uses_gpus || workload_.has(per_gpu)) && type.gpus == 0) return false;
    return !workload_.has(node_type) || workload_.get(node_type) == type.name;
  }

  int capacity_of(const NodeType& type) const {
    const auto& chosen = workload_.has(per_node)  ? per_node
                         : workload_.has(per_gpu) ? per_gpu
                                                  : threads_per_rank;
    int ranks = std::max(1, type.cores / threads_);
    if (workload_.has(per_gpu)) ranks = workload_.get(per_gpu) * type.gpus;
    if (workload_.has(per_node)) {
      if (workload_.has(per_gpu) && workload_.get(per_node) > ranks) {
        workload_.fail(per_node, fmt::format("is more than the {} that ranks_per_gpu allows", ranks));
      }
      ranks = workload_.get(per_node);
    }
    if (workload_.get(oversubscribe)) {
      return &chosen == &threads_per_rank ? std::max(ranks, divide_up(job_.ranks, nodes_.size())) : ranks;
    }
    if (const auto needed = std::int64_t{std::min(ranks, job_.ranks)} * threads_; needed > type.cores) {
      workload_.fail(chosen,
                     fmt::format("needs {} in a node, which has {}", counted(needed, "core"), type.cores),
                     "to share cores, --set workload.oversubscribe=true");
    }
    return ranks;
  }

  [[noreturn]] void refuse_node_type() const {
    if (!workload_.has(node_type)) {
      throw InputError(workload_.node().where, "the workload needs GPUs, and the platform has none");
    }
    std::vector<std::string> known;
    for (const auto& type : nodes_.types()) known.push_back(type.name);
    const auto wanted = workload_.get(node_type);
    if (std::ranges::count(known, wanted) > 0) {
      workload_.fail(node_type, "has no nodes with what the workload needs");
    }
    workload_.fail(node_type, "cannot be " + wanted, suggest(wanted, known));
  }

  void keep_needed_nodes() {
    std::int64_t seats = 0;
    for (std::size_t used = 0; used < eligible_.size(); ++used) {
      seats += capacity(eligible_[used]);
      if (seats >= job_.ranks) return eligible_.resize(used + 1);
    }
    const Node* ranks = workload_.node().find("ranks");
    const bool is_uniform = nodes_.names().empty() && nodes_.types().front().path == NodeType().path;
    throw InputError(
        (ranks != nullptr ? *ranks : workload_.node()).where,
        fmt::format("{} do not fit: the platform has room for {} on {}", counted(job_.ranks, "rank"), seats,
                    counted(std::ssize(eligible_), "node")),
        is_uniform
            ? fmt::format("--set platform.nodes={}", divide_up(job_.ranks, capacity(eligible_.front())))
            : "use a larger platform, or share cores with --set workload.oversubscribe=true");
  }

  const Nodes& nodes_;
  const Job& job_;
  const Section& workload_;
  int threads_;
  std::vector<int> capacity_;  // ranks on a node, for each type
  std::vector<NodeIndex> eligible_;
};

std::vector<NodeIndex> choose_nodes(const Nodes& nodes, const Job& job, const Section& workload,
                                    Random random, std::vector<std::string>& warnings) {
  if (const Node* file = workload.find(hostfile)) {
    auto chosen =
        read_hostfile(resolve_path(workload.get(hostfile), file->where), file->where, nodes, job.ranks);
    if (job.uses_gpus && std::ranges::any_of(chosen, [&](NodeIndex node) { return nodes[node].gpus == 0; })) {
      workload.fail(hostfile, "names a node without GPUs, and the workload needs them");
    }
    if (workload.has(order) || workload.has(per_node)) {
      warnings.emplace_back("the host file overrides placement and ranks_per_node");
    }
    return chosen;
  }
  Dealer dealer(nodes, job, workload);
  if (!job.recorded_hosts.empty() && !workload.has(order) && !workload.has(per_node) &&
      !workload.has(per_gpu)) {
    if (auto recorded = dealer.as_recorded(); !recorded.empty()) return recorded;
    warnings.emplace_back("the recorded placement does not fit this platform, so ranks are placed in blocks");
  }
  return dealer.deal(random);
}

}  // namespace

const Schema placement_schema{
    "placement",
    "workload",
    "Where the ranks run",
    {order, hostfile, per_node, per_gpu, threads_per_rank, node_type, oversubscribe}};

void check_placement_settings(const Section& workload) {
  workload.get_if_given(order);
  workload.get_if_given(oversubscribe);
  for (const auto& count : {per_node, per_gpu, threads_per_rank}) workload.get_if_given(count);
}

Placement::Placement(const Nodes& nodes, const Job& job, const Section& workload, std::uint64_t seed)
    : threads_(workload.get(threads_per_rank)), ranks_on_(nodes.size()) {
  check_placement_settings(workload);
  const auto node_of_rank = choose_nodes(nodes, job, workload, Random(seed, most_ranks), warnings_);
  for (const NodeIndex node : node_of_rank) ++ranks_on_[node];

  // A node's GPUs and adapters are divided evenly, and in order, among its ranks.
  const int gpu_sharers = workload.get_if_given(per_gpu).value_or(0);
  std::vector<std::int64_t> seated(nodes.size());
  for (const NodeIndex node : node_of_rank) {
    const auto& type = nodes[node];
    const auto slot = seated[node]++;
    const auto share = [&](std::int64_t at, int things) {
      return static_cast<int>(at * things / ranks_on_[node]);
    };
    const int first_nic = share(slot, type.nics);
    const int nics = std::max(1, share(slot + 1, type.nics) - first_nic);
    Seat seat{.endpoint = {node, static_cast<std::int16_t>(first_nic), static_cast<std::int16_t>(nics)}};
    if (type.gpus > 0) {
      seat.gpu = gpu_sharers > 0 ? static_cast<int>(slot / gpu_sharers % type.gpus) : share(slot, type.gpus);
    }
    seats_.push_back(seat);
  }
}

}  // namespace forerun
