// The algorithms of each collective, under the names that rules use.
#include <array>
#include <bit>

#include "model/mpi/algorithms/butterfly.hpp"
#include "model/mpi/algorithms/exchange.hpp"
#include "model/mpi/algorithms/node_aware.hpp"
#include "model/mpi/algorithms/rooted.hpp"

namespace forerun::model::collective {
namespace {

using enum Shape;
using enum Pace;

template <Planner First, Planner Second>
Plan two_phases(Member m) {
  return in_sequence(First(m), Second(m));
}

// Uses the algorithm that the library would choose for the collective `Kind`, on all of the data.
template <CollectiveKind Kind>
Plan library_choice(Member m) {
  return (*m.library)(Kind)(m);
}

template <int Batch>
Plan batches_of(Member m) {
  return alltoall_in_batches(m, Batch);
}

Plan empty_plan(Member /*m*/) {
  co_return;
}

// A node-aware algorithm: to the node leaders, among the leaders, and back.
template <Planner Up, Planner Across, Planner Down, bool HasBlocks = false>
Plan by_node(Member m) {
  return in_sequence(in_sequence(in_node(m, Up, HasBlocks), among_leaders(m, Across, HasBlocks)),
                     in_node(m, Down, false));
}

Symmetry shift_symmetry(int /*size*/) {
  return Symmetry::shift;
}

template <Symmetry Otherwise>
Symmetry xor_symmetry_or(int size) {
  return std::has_single_bit(static_cast<unsigned>(size)) ? Symmetry::exclusive_or : Otherwise;
}

Symmetry mirror_or_shift_symmetry(int size) {
  return size % 2 == 0 ? Symmetry::mirror : Symmetry::shift;
}

constexpr auto xor_symmetry = xor_symmetry_or<Symmetry::none>;
constexpr auto xor_or_shift_symmetry = xor_symmetry_or<Symmetry::shift>;

constexpr Planner flat_reduce = on_tree<reduce_up, flat>;
constexpr Planner flat_bcast = on_tree<bcast_down, flat>;
constexpr Planner binomial_reduce = on_tree<reduce_up, binomial, in_order>;
constexpr Planner binomial_bcast = on_tree<bcast_down, binomial, in_order>;
constexpr Planner binomial_scatter = on_tree<scatter_down, binomial, in_order>;
constexpr Planner binomial_gather = on_tree<gather_up, binomial, in_order>;
constexpr Planner sequential_gather = on_tree<gather_up, flat, in_order>;

constexpr auto barrier = std::to_array<Algorithm>({
    {"linear", two_phases<flat_reduce, flat_bcast>},
    {"tree", two_phases<binomial_reduce, binomial_bcast>},
    {"recursive_doubling", allreduce_recursive_doubling, xor_symmetry},
    {"dissemination", barrier_dissemination, shift_symmetry},
    {"node_aware", by_node<binomial_reduce, barrier_dissemination, binomial_bcast>},
});

constexpr auto bcast = std::to_array<Algorithm>({
    {"linear", flat_bcast},
    {"chain", on_tree<bcast_down, chain>},
    {"binary", on_tree<bcast_down, binary>},
    {"split_binary", bcast_split_binary},
    {"binomial", binomial_bcast},
    {"binomial_at_once", on_tree<bcast_down, binomial>},
    {"knomial", on_tree<bcast_down, four_nomial>},
    {"scatter_allgather", two_phases<binomial_scatter, allgather_recursive_doubling>},
    {"scatter_ring", two_phases<binomial_scatter, allgather_ring>},
    {"node_aware", by_node<empty_plan, binomial_bcast, binomial_bcast>},
});

constexpr auto reduce = std::to_array<Algorithm>({
    {"linear", flat_reduce},
    {"sequential", on_tree<reduce_up, flat, in_order>},
    {"chain", on_tree<reduce_up, chain>},
    {"binary", on_tree<reduce_up, binary, in_order>},
    {"binomial", binomial_reduce},
    {"rabenseifner", reduce_rabenseifner},
    {"node_aware", by_node<binomial_reduce, binomial_reduce, empty_plan>},
});

constexpr auto allreduce = std::to_array<Algorithm>({
    {"recursive_doubling", allreduce_recursive_doubling, xor_symmetry},
    {"rabenseifner", allreduce_rabenseifner, xor_symmetry},
    {"ring", two_phases<reduce_scatter_ring, allgather_ring>, shift_symmetry},
    {"node_aware", by_node<binomial_reduce, allreduce_recursive_doubling, binomial_bcast>},
    {"node_aware_rabenseifner", by_node<reduce_rabenseifner, allreduce_rabenseifner,
                                        two_phases<binomial_scatter, allgather_recursive_doubling>>},
    {"binomial", two_phases<binomial_reduce, binomial_bcast>},
    {"linear", two_phases<on_tree<reduce_up, flat, in_order>, flat_bcast>},
    {"reduce_bcast",
     two_phases<library_choice<CollectiveKind::reduce>, library_choice<CollectiveKind::bcast>>},
});

// A binomial tree needs every block's size at every member, which gatherv and scatterv do not provide. It
// comes last, so that their lists can omit it.
constexpr auto gather = std::to_array<Algorithm>({
    {"linear", on_tree<gather_up, flat>},
    {"sequential", sequential_gather},
    {"binomial", binomial_gather},
});

constexpr auto scatter = std::to_array<Algorithm>({
    {"linear", on_tree<scatter_down, flat>},
    {"sequential", on_tree<scatter_down, flat, in_order>},
    {"binomial", binomial_scatter},
});

constexpr auto allgather = std::to_array<Algorithm>({
    {"linear", allgather_linear, shift_symmetry},
    {"ring", allgather_ring, shift_symmetry},
    {"bruck", allgather_bruck, shift_symmetry},
    {"recursive_doubling", allgather_recursive_doubling, xor_or_shift_symmetry},
    {"neighbor_exchange", allgather_neighbor_exchange, mirror_or_shift_symmetry},
    {"node_aware", by_node<binomial_gather, allgather_recursive_doubling, binomial_bcast, true>},
    {"node_aware_flat", by_node<binomial_gather, allgather_recursive_doubling, flat_bcast, true>},
    {"gather_bcast", two_phases<sequential_gather, on_tree<bcast_down, binomial>>},
});

// Bruck's algorithm comes last for the same reason.
constexpr auto alltoall = std::to_array<Algorithm>({
    {"linear", batches_of<max_ranks>, shift_symmetry},
    {"scattered", batches_of<32>, shift_symmetry},
    {"ring", batches_of<1>, shift_symmetry},
    {"pairwise", alltoall_pairwise_xor, xor_or_shift_symmetry},
    {"bruck", alltoall_bruck, shift_symmetry},
});

constexpr auto reduce_scatter = std::to_array<Algorithm>({
    {"recursive_halving", reduce_scatter_recursive_halving, xor_symmetry},
    {"butterfly", reduce_scatter_butterfly},
    {"ring", reduce_scatter_ring, shift_symmetry},
    {"pairwise", reduce_scatter_pairwise, shift_symmetry},
    {"linear", two_phases<flat_reduce, on_tree<scatter_down, flat>>},
    {"binomial", two_phases<binomial_reduce, on_tree<scatter_down, flat, in_order>>},
});

constexpr auto scan = std::to_array<Algorithm>({
    {"chain", scan_chain},
    {"recursive_doubling", scan_recursive_doubling},
    {"linear", scan_linear},
});

std::span<const Algorithm> all_but_last(std::span<const Algorithm> algorithms) {
  return algorithms.first(algorithms.size() - 1);
}

}  // namespace

std::span<const Algorithm> algorithms_for(CollectiveKind kind) {
  using Kind = CollectiveKind;
  switch (kind) {
    case Kind::barrier: return barrier;
    case Kind::bcast: return bcast;
    case Kind::reduce: return reduce;
    case Kind::allreduce: return allreduce;
    case Kind::gather: return gather;
    case Kind::gatherv: return all_but_last(gather);
    case Kind::scatter: return scatter;
    case Kind::scatterv: return all_but_last(scatter);
    case Kind::allgather:
    case Kind::allgatherv: return allgather;
    case Kind::alltoall: return alltoall;
    case Kind::alltoallv: return all_but_last(alltoall);
    case Kind::reduce_scatter:
    case Kind::reduce_scatter_block: return reduce_scatter;
    default: return scan;
  }
}

}  // namespace forerun::model::collective
