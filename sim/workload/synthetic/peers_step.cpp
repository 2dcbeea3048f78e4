// Defines the step that exchanges messages along the edges of a PeerGraph.
#include <boost/math/distributions/normal.hpp>
#include <cmath>
#include <numeric>

#include "core/error.hpp"
#include "ops/peer_graph.hpp"
#include "workload/synthetic/step.hpp"

namespace forerun::workload::synthetic {
namespace {

constexpr int peers_tag = (1 << 30) + 17;  // above the tags of the halo and exchange steps

constexpr Parameter<std::string> peer_layout{"layout", required,
                                             "Which ranks are peers: neighbours in a partitioned mesh or on "
                                             "a periodic grid, all ranks in turn, rank 0 "
                                             "as the receiver, as the sender or as both, or each rank itself",
                                             PeerGraph::layout_names};
constexpr Parameter<int> peer_dims{"dims", "3", "Number of dimensions of the mesh or the grid", Range{1, 3}};
constexpr Parameter<double> peer_count{"degree", "6", "Mean number of neighbours in the mesh or the grid",
                                       Range{0, 1000}};
constexpr Parameter<double> message_count{
    "messages", no_default, "Mean number of messages that a rank sends; one to each of its peers by default",
    Range{0, 1e7}};
constexpr Parameter<double> turn{
    "turn", "0",
    "Position of this call in a loop that takes the peers in turn, from 0; the same on all ranks",
    Range{0, 1e12}};
constexpr Parameter<Bytes> message_size{"bytes", required, "Mean size of a message"};
constexpr Parameter<double> size_spread{
    "spread", "0", "Standard deviation of the sizes, relative to their mean", Range{0, 2}};
constexpr Parameter<std::string> transport{
    "via", "mpi", "Kind of the messages: MPI's, NCCL's, or one-sided accesses that end with a flush",
    "put get accumulate get_accumulate fetch_and_op compare_and_swap mpi nccl"};

const Schema peers_schema{"peers",
                          "step",
                          "Exchange messages with neighbours, with all ranks or with one",
                          {peer_layout, peer_dims, peer_count, message_count, turn, message_size, size_spread,
                           transport, buffers, in_group, as_request}};

// Returns the quantiles of a log-normal factor with a mean of 1, in a mixed order. Consecutive edges take
// them in turn, so that the total of the sizes is kept.
std::vector<double> size_factors(double spread) {
  constexpr int count = 13;
  const double sigma = std::sqrt(std::log1p(spread * spread));
  std::vector<double> factors(count);
  for (int i = 0; i < count; ++i)
    factors[5 * i % count] =
        std::exp(sigma * boost::math::quantile(boost::math::normal(), (i + 0.5) / count));
  const double mean = std::accumulate(factors.begin(), factors.end(), 0.0) / count;
  for (double& factor : factors) factor /= mean;
  return factors;
}

class PeersStep {
 public:
  PeersStep(const Section& step, Context& context)
      : group_(&context.groups.find(step, in_group)),
        layout_(step.choice<PeerGraph::Layout>(peer_layout)),
        dimensions_(step.get(peer_dims)),
        degree_(step.get(peer_count)),
        turn_(step.formula(turn)),
        bytes_(step.formula(message_size)),
        factors_(size_factors(step.get(size_spread))),
        is_nccl_(step.get(transport) == "nccl"),
        is_on_gpu_(read_buffers(step, context)),
        request_(read_request(step, context, false)) {
    if (step.has(message_count)) messages_ = step.get(message_count);
    context.uses_gpus |= is_nccl_;
    if (step.get(transport) == "mpi") return;
    if (step.has(as_request)) step.refuse(as_request, "needs via: mpi");
    if (is_nccl_) return;
    access_ = step.choice<AccessKind>(transport);
    group_ = &context.groups.named_duplicate(*group_, "window ");
  }

  // Yields all receives, then all sends, and then the wait.
  bool operator()(RankState& state, std::int64_t part, Operation::Action& action) {
    const Communicator* members = group_->of(state.rank);
    if (members == nullptr) return false;
    if (part == 0) list_messages(*members, state);
    const Label label = request_ == blocking ? Context::own_label : request_;
    const auto count = std::ssize(state.extras().numbers);
    if (part >= count) {
      action = access_ ? Operation::Action(op::WindowSync{members, WindowAction::flush})
                       : op::Wait{{&Context::own_label, 1}};
      return part > 0 && part == count && request_ == blocking && !is_nccl_;
    }
    const Rank peer = members->rank_at(static_cast<int>(state.extras().numbers[part]));
    const Bytes size = state.extras().blocks[part];
    const bool sends = size >= Bytes();
    if (access_) {
      action = op::RemoteAccess::of(*access_, *members, peer, size, is_on_gpu_);
    } else if (is_nccl_) {
      action = op::GpuMessage{members, sends ? size : bytes_(), peer, no_stream, sends, part + 1 < count};
    } else if (sends) {
      action = op::Send{members, peer, peers_tag, size, label, SendMode::standard, false, is_on_gpu_};
    } else {
      action = op::Receive{members, peer, peers_tag, label};
    }
    return true;
  }

 private:
  // Stores the peer and the size of each message. A receive has a negative size.
  void list_messages(const Communicator& members, RankState& state) {
    const auto& graph =
        graphs_.try_emplace(members.size(), layout_, members.size(), dimensions_, degree_).first->second;
    const double per_call = messages_ ? *messages_ * members.size() : static_cast<double>(graph.edges());
    const double calls = std::floor(turn_());
    const Bytes mean = bytes_();
    state.extras().numbers.clear();
    state.extras().blocks.clear();
    for (const bool sends : {false, true}) {
      if (access_ && !sends) continue;
      for (const auto& [edge, peer] :
           graph.links_of(members.member_of(state.rank), sends, std::llround(calls * per_call),
                          std::llround((calls + 1) * per_call))) {
        state.extras().numbers.push_back(peer);
        state.extras().blocks.push_back(sends ? mean * factors_[edge % std::ssize(factors_)] : Bytes(-1));
      }
    }
  }

  const Group* group_;
  PeerGraph::Layout layout_;
  int dimensions_;
  double degree_;
  std::optional<double> messages_;
  Formula<double> turn_;
  Formula<Bytes> bytes_;
  std::vector<double> factors_;
  bool is_nccl_;
  std::optional<AccessKind> access_;
  bool is_on_gpu_;
  Label request_;
  std::map<int, PeerGraph> graphs_;  // by the size of the communicator
};

}  // namespace

std::vector<StepKind> peers_steps() {
  return {{"peers", &peers_schema,
           [](const Section& step, Context& context) { return PeersStep(step, context); }}};
}

}  // namespace forerun::workload::synthetic
