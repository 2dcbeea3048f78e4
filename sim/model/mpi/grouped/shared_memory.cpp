#include "model/mpi/grouped/shared_memory.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "result/remedy.hpp"

namespace forerun::model {
namespace {

int tree_depth(int members, int radix) {
  int depth = 0;
  for (int last = members - 1; last > 0; last = (last - 1) / radix) ++depth;
  return depth;
}

Resource cell_resource(Bandwidth rate) {
  const std::string path = "platform.mpi.cell_rate";
  return {path, subsystem::mpi, "a rank reads the shared buffer of a collective at " + to_string(rate),
          set_option(path, rate * 2)};
}

Resource flag_resource(Seconds latency) {
  const std::string path = "platform.mpi.flag_latency";
  return {path, subsystem::latency, "rank {} waits for the flags of collectives within its node",
          set_option(path, latency / 2)};
}

}  // namespace

SharedMemory::SharedMemory(FlowEngine& engine, Transport& transport, const SharedBuffer& buffer)
    : engine_(engine),
      transport_(transport),
      buffer_(buffer),
      reads_(engine.links().add_family("shared buffers", cell_resource(transport.protocol().cell_rate))),
      flags_(flag_resource(transport.protocol().flag_latency)) {}

double SharedMemory::cells_of(const PhaseState& state) const {
  return std::max(1.0, std::ceil(state.phase.member.data.length / buffer_.cell));
}

Seconds SharedMemory::time_per_cell(const PhaseState& state) const {
  return std::min(state.phase.member.data.length, buffer_.cell) / transport_.protocol().cell_rate;
}

// Returns the route on which data passes between each of the members and its parent in a tree.
Route SharedMemory::route_of_reads(const PhaseState& state, std::span<const int> members, int radix,
                                   Bandwidth rate) {
  const int root = state.phase.member.root;
  Path sum;
  for (const int member : members) {
    if (member == root) continue;
    const int parent = wrap((wrap(member - root, state.size()) - 1) / radix + root, state.size());
    state.find_path(transport_, state.rank_at(member), state.rank_at(parent), read_path_);
    sum.add(read_path_, 1);
  }
  sum.merge_repeated_links();
  Route route{.hops = std::move(sum.data.hops)};
  reads_.cap(route, rate / transport_.efficiency(true), state.rank_at(root));
  return route;
}

// All readers copy from the root's cells. A late reader finds the first flag already set.
void SharedMemory::broadcast(const PhaseState& state, std::span<const int> readers, Callback done) {
  const auto& protocol = transport_.protocol();
  const int root = state.phase.member.root;
  const Seconds first_flag = protocol.flag_latency * tree_depth(state.size(), buffer_.bcast_radix);
  const Seconds later_flags = protocol.flag_latency * (cells_of(state) - 1);
  const Seconds start = std::max(engine_.now(), state.entered_at[root] + time_per_cell(state) + first_flag);
  flags_.add(state.rank_at(readers.front()), std::min(first_flag, start - engine_.now()) + later_flags);
  transport_.copy(start + later_flags, route_of_reads(state, readers, state.size(), protocol.cell_rate),
                  state.phase.member.data.length, done);
}

void SharedMemory::reduce(const PhaseState& state, Callback done) {
  const auto& protocol = transport_.protocol();
  const Rank root = state.rank_at(state.phase.member.root);
  const Bytes length = state.phase.member.data.length;
  const int children = std::min(buffer_.reduce_radix, state.size() - 1);
  const int depth = tree_depth(state.size(), buffer_.reduce_radix);
  const Seconds flags = protocol.flag_latency * (depth + cells_of(state) - 1);
  const Seconds arithmetic =
      transport_.reduction_time(root, (length + std::min(length, buffer_.cell) * (depth - 1)) * children);
  flags_.add(root, flags);
  transport_.count_reduction(root, arithmetic);

  std::vector<int> members(state.size());
  std::iota(members.begin(), members.end(), 0);
  transport_.copy(engine_.now() + flags + arithmetic + time_per_cell(state) * (children * (depth - 1)),
                  route_of_reads(state, members, buffer_.reduce_radix, protocol.cell_rate / children), length,
                  done);
}

}  // namespace forerun::model
