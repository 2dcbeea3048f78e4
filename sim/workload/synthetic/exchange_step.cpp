// An exchange has a few message slots, each with a distance around the ring of ranks. In each slot, a hash of
// the rank's number decides whether the rank sends. The receiver computes the same hash, so every send has a
// receive and no rank needs a table.
#include "workload/synthetic/exchange_step.hpp"

#include <algorithm>
#include <cmath>

#include "core/arithmetic.hpp"

namespace forerun::workload::synthetic {
namespace {

constexpr int tag = (1 << 30) + 16;  // above the tags of the halo step

constexpr Parameter<double> degree{"degree", required,
                                   "Mean number of messages that a rank sends; must be the same on all ranks",
                                   Range{0, 1e7}};
constexpr Parameter<Bytes> bytes{"bytes", required, "Mean size of a message"};
constexpr Parameter<double> spread{
    "spread", "0", "Standard deviation of a log-normal factor on the message size", Range{0, 10}};
constexpr Parameter<double> near{
    "near", "1", "Smallest distance to a peer; distances round the ring of ranks are log-uniform"};
constexpr Parameter<double> far{"far", no_default,
                                "Largest distance to a peer; half the number of ranks by default"};
constexpr Parameter<int> seed{"seed", "0",
                              "Random seed; exchanges with the same seed have the same pairs of ranks"};

const Schema exchange_schema{"exchange",
                             "step",
                             "Exchange messages with random ranks",
                             {degree, bytes, spread, near, far, seed, in_group}};

class Exchange {
 public:
  Exchange(const Section& step, Context& context)
      : group_(&context.groups.find(step, in_group)),
        degree_(step.formula(degree)),
        bytes_(step.formula(bytes)),
        spread_(step.formula(spread)),
        near_(step.formula(near)),
        seed_(step.formula(seed)) {
    if (step.has(far)) far_ = step.formula(far);
  }

  // Yields all receives, then all sends, then one wait. An unused slot has MPI_PROC_NULL as its peer.
  bool operator()(RankState& state, std::int64_t part, Operation::Action& action) const {
    const Communicator* members = group_->of(state.rank);
    const double mean = degree_();
    const auto slots =
        2 * static_cast<std::int64_t>(std::ceil(0.6 * mean));  // slots come in pairs, and most are used
    if (members == nullptr || members->size() == 1 || slots == 0 || part > 2 * slots) return false;
    if (part == 2 * slots) {
      action = op::Wait{.requests = {&Context::own_label, 1}};
      return true;
    }
    const bool sends = part >= slots;
    const auto slot = part % slots;
    const int own_member = members->member_of(state.rank);
    const int distance = draw_distance(slot, slots, members->size());
    const int peer_member = wrap(own_member + (sends ? distance : -distance), members->size());
    const bool is_used = Random(key_of(seed_(), slot, sends ? own_member : peer_member)).uniform() *
                             static_cast<double>(slots) <
                         mean;
    const Rank peer = is_used ? members->rank_at(peer_member) : no_peer;

    if (sends) {
      action =
          op::Send{members, peer, tag, Bytes(std::round(bytes_().value() * state.random.factor(spread_()))),
                   Context::own_label};
    } else {
      action = op::Receive{members, peer, tag, Context::own_label};
    }
    return true;
  }

 private:
  // Each pair of slots samples one stratum of the distribution of distances, with one slot for each
  // direction.
  int draw_distance(std::int64_t slot, std::int64_t slots, int size) const {
    const double half = std::floor(size / 2.0);
    const double low = std::clamp(near_(), 1.0, half);
    const double high = std::clamp(far_ ? (*far_)() : half, low, half);
    const auto stratum = slot / 2;
    const double part = 2 * (static_cast<double>(stratum) + Random(key_of(seed_(), stratum)).uniform()) /
                        static_cast<double>(slots);
    return static_cast<int>(std::lround(low * std::pow(high / low, part))) * (slot % 2 == 0 ? 1 : -1);
  }

  const Group* group_;
  Formula<double> degree_;
  Formula<Bytes> bytes_;
  Formula<double> spread_;
  Formula<double> near_;
  std::optional<Formula<double>> far_;
  Formula<int> seed_;
};

}  // namespace

StepKind exchange_step() {
  return {"exchange", &exchange_schema,
          [](const Section& step, Context& context) { return Exchange(step, context); }};
}

}  // namespace forerun::workload::synthetic
