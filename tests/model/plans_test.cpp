#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <deque>
#include <map>
#include <numeric>

#include "core/random.hpp"
#include "model/mpi/algorithms/node_aware.hpp"
#include "model/mpi/algorithms/stages.hpp"
#include "support/sandbox.hpp"

namespace forerun::test {
namespace {

using namespace model::collective;
using enum CollectiveKind;

// The members whose data is in one cell, as bits.
using Origins = std::uint64_t;
using Cells = std::vector<Origins>;

// Full nodes of four, or of three and perhaps one that is not full.
std::vector<int> nodes_of(int size) {
  std::vector<int> nodes(size);
  for (int member = 0; member < size; ++member) nodes[member] = 100 - member / (size % 4 == 0 ? 4 : 3);
  return nodes;
}

// Runs the plans of all members on data that remembers where it came from, without a clock. A send completes
// only once its receive is posted, so a plan that needs buffering gets stuck.
class DryRun {
 public:
  DryRun(CollectiveKind kind, Planner planner, int size, int root)
      : kind_(kind), size_(size), members_(size), groups_(nodes_of(size)) {
    // A vector has enough cells for halves, for powers of two and for one piece for each member.
    cells_ = has_one_vector(kind) ? std::lcm(std::lcm(size, 12), static_cast<int>(groups_.members.size())) *
                                        2 * static_cast<int>(std::bit_floor(static_cast<unsigned>(size)))
                                  : size;
    for (int me = 0; me < size; ++me) {
      members_[me].plan = planner({size, me, root, &library_, &groups_});
      members_[me].data.assign(cells_, 0);
      const bool has_all = kind == bcast || kind == scatter || kind == scatterv
                               ? me == root
                               : !name_of(kind).ends_with("gather") && !name_of(kind).ends_with("gatherv");
      if (has_all) members_[me].data.assign(cells_, bit(me));
      if (name_of(kind).find("gather") != std::string_view::npos) members_[me].data[me] = bit(me);
    }
    for (bool moved = true; moved;) {
      moved = false;
      for (int me = 0; me < size; ++me) moved |= advance(me);
    }
  }

  static Origins bit(int member) { return Origins{1} << static_cast<unsigned>(member); }
  const Cells& data(int member) const { return members_[member].data; }
  bool has_ended() const {
    return std::ranges::all_of(members_,
                               [](const State& state) { return state.has_ended && state.pending == 0; });
  }

 private:
  struct State {
    Plan plan;
    Cells data;
    int pending = 0;
    bool has_ended = false;
    std::vector<std::pair<Step, Cells>> received;
  };

  struct Channel {
    std::deque<std::pair<Step, Cells>> sends;
    std::deque<Step> receives;
  };

  bool moves_data() const { return kind_ == alltoall || kind_ == alltoallv; }

  bool advance(int me) {
    auto& state = members_[me];
    if (state.pending > 0 || (state.has_ended && state.received.empty())) return false;
    for (const auto& [step, cells] : state.received) take(state.data, step, cells);
    state.received.clear();
    while (!state.has_ended) {
      const Step* step = state.plan.next();
      state.has_ended = step == nullptr;
      if (state.has_ended || step->kind == Step::Kind::wait) break;
      post(me, *step);
    }
    return true;
  }

  void post(int me, const Step& step) {
    REQUIRE((step.peer >= 0 && step.peer < size_ && step.peer != me));
    const bool sends = step.kind == Step::Kind::send;
    const int from = sends ? me : step.peer;
    const int to = sends ? step.peer : me;
    auto& channel = channels_[{from, to}];
    ++members_[me].pending;
    if (sends) channel.sends.emplace_back(step, pack(me, step.pieces));
    if (!sends) channel.receives.push_back(step);
    if (channel.sends.empty() || channel.receives.empty()) return;

    const Pieces sent = channel.sends.front().first.pieces;
    const Pieces wanted = channel.receives.front().pieces;
    REQUIRE((sent.first == wanted.first && sent.count == wanted.count && sent.of == wanted.of));
    members_[to].received.emplace_back(channel.receives.front(), channel.sends.front().second);
    channel.sends.pop_front();
    channel.receives.pop_front();
    --members_[from].pending;
    --members_[to].pending;
  }

  // In an alltoall a cell is a destination, data leaves its sender, and the message is as large as what it
  // carries.
  Cells pack(int me, Pieces pieces) {
    Cells packed(cells_);
    int blocks = 0;
    for (int cell = 0; cell < cells_; ++cell) {
      const bool is_sent = pieces.bit != 0
                               ? (wrap(cell - me, size_) & pieces.bit) != 0
                               : wrap(cell / (cells_ / pieces.of) - pieces.first, pieces.of) < pieces.count;
      if (is_sent) {
        packed[cell] = moves_data() ? std::exchange(members_[me].data[cell], 0) : members_[me].data[cell];
      }
      blocks += std::popcount(packed[cell]);
    }
    if (moves_data()) REQUIRE(blocks == pieces.count);
    return packed;
  }

  void take(Cells& data, const Step& step, const Cells& cells) const {
    const bool adds = step.kind == Step::Kind::combine || moves_data();
    Origins counted_twice = 0;
    for (int cell = 0; cell < cells_; ++cell) {
      if (cells[cell] == 0) continue;
      if (adds && kind_ != barrier) counted_twice |= data[cell] & cells[cell];
      data[cell] = adds ? data[cell] | cells[cell] : cells[cell];
    }
    REQUIRE(counted_twice == 0);
  }

  CollectiveKind kind_;
  int size_;
  int cells_;
  std::vector<State> members_;
  NodeGroups groups_;
  std::map<std::pair<int, int>, Channel> channels_;
  std::function<Planner(CollectiveKind)> library_ = [](CollectiveKind kind) {
    return algorithms_for(kind).back().plan;
  };
};

// What a cell must hold at the end; 0 where it does not matter.
Origins expected(CollectiveKind kind, int size, int root, int me, int cell) {
  const Origins everyone = DryRun::bit(size) - 1;
  switch (kind) {
    case barrier:
    case allreduce: return everyone;
    case bcast: return DryRun::bit(root);
    case reduce: return me == root ? everyone : 0;
    case gather:
    case gatherv: return me == root ? DryRun::bit(cell) : 0;
    case scatter:
    case scatterv: return cell == me ? DryRun::bit(root) : 0;
    case allgather:
    case allgatherv: return DryRun::bit(cell);
    case scan:
    case exscan: return DryRun::bit(me + 1) - 1;
    default: return cell == me ? everyone : 0;
  }
}

int wrong_cells(const DryRun& rehearsal, CollectiveKind kind, int size, int root) {
  int wrong = 0;
  for (int me = 0; me < size; ++me) {
    for (int cell = 0; cell < std::ssize(rehearsal.data(me)); ++cell) {
      const Origins wanted = expected(kind, size, root, me, cell);
      if (wanted != 0 && rehearsal.data(me)[cell] != wanted) ++wrong;
    }
  }
  return wrong;
}

TEST_CASE("each collective algorithm delivers every block exactly once, at 1 to 33 ranks") {
  Random random(1);
  for (int number = 0; number < collective_kinds; ++number) {
    const auto kind = static_cast<CollectiveKind>(number);
    for (const auto& algorithm : algorithms_for(kind)) {
      for (int size = 1; size <= 33; ++size) {
        const int root = has_root(kind) ? random.below(size) : 0;
        INFO(fmt::format("{} by {}, {} ranks, root {}", name_of(kind), algorithm.name, size, root));
        const DryRun rehearsal(kind, algorithm.plan, size, root);
        REQUIRE(rehearsal.has_ended());
        REQUIRE(wrong_cells(rehearsal, kind, size, root) == 0);
      }
    }
  }
}

// Each send with its round, its peer and how much it carries.
std::vector<std::array<int, 3>> sends_of(Plan plan) {
  std::vector<std::array<int, 3>> sends;
  int round = 0;
  while (const Step* step = plan.next()) {
    if (step->kind == Step::Kind::wait) ++round;
    if (step->kind == Step::Kind::send) sends.push_back({round, step->peer, step->pieces.count});
  }
  return sends;
}

TEST_CASE("where an algorithm claims a symmetry, every member's plan follows from the first one's") {
  for (int number = 0; number < collective_kinds; ++number) {
    for (const auto& algorithm : algorithms_for(static_cast<CollectiveKind>(number))) {
      for (const int size : {2, 7, 12, 64}) {
        const auto symmetry = algorithm.symmetry(size);
        for (int me = 0; me < size && symmetry != Symmetry::none; ++me) {
          auto expected = sends_of(algorithm.plan({size, 0, 0}));
          for (auto& send : expected) send[1] = peer_of(symmetry, size, me, send[1]);
          INFO(fmt::format("{}, member {} of {}", algorithm.name, me, size));
          REQUIRE(sends_of(algorithm.plan({size, me, 0})) == expected);
        }
      }
    }
  }
}

TEST_CASE("the rehearsal catches a plan that delivers too little") {
  CHECK(wrong_cells(DryRun(allreduce, algorithms_for(reduce).front().plan, 5, 0), allreduce, 5, 0) > 0);
}

TEST_CASE("a collective of gigabytes costs no more to simulate than one of megabytes") {
  // Plans never see a size, so even an exabyte is over at once: cut into segments, it would never end.
  const auto time = [](std::string_view size) {
    return predict(plain_platform(16),
                   steps(16, fmt::format("allreduce: {{ bytes: {0} }}, bcast: {{ bytes: {0} }}", size)),
                   "--set platform.mpi.library=openmpi")
        .time();
  };
  CHECK(time("1 EB") == about(time("1 GB") * 1e9, 0.001));
}

}  // namespace
}  // namespace forerun::test
