// The algorithms of each collective, under the names that rules use.
#include <array>

#include "model/mpi/algorithms/butterfly.hpp"
#include "model/mpi/algorithms/exchange.hpp"
#include "model/mpi/algorithms/rooted.hpp"

namespace forerun::collective {
namespace {

using enum Shape;
using enum Pace;

template <Planner First, Planner Second>
Plan both(Member m) {
  return in_turn(First(m), Second(m));
}

// Whatever the library would choose for that collective, on the whole of the data.
template <CollectiveKind Kind>
Plan chosen(Member m) {
  return (*m.library)(Kind)(m);
}

template <int Batch>
Plan batches_of(Member m) {
  return alltoall_in_batches(m, Batch);
}

constexpr Planner flat_reduce = on_tree<reduce_up, flat>;
constexpr Planner flat_bcast = on_tree<bcast_down, flat>;
constexpr Planner binomial_reduce = on_tree<reduce_up, binomial, in_order>;
constexpr Planner binomial_bcast = on_tree<bcast_down, binomial, in_order>;
constexpr Planner binomial_scatter = on_tree<scatter_down, binomial, in_order>;
constexpr Planner sequential_gather = on_tree<gather_up, flat, in_order>;

constexpr auto barrier = std::to_array<Algorithm>({
    {"linear", both<flat_reduce, flat_bcast>},
    {"tree", both<binomial_reduce, binomial_bcast>},
    {"recursive_doubling", allreduce_recursive_doubling},
    {"dissemination", barrier_dissemination},
});

constexpr auto bcast = std::to_array<Algorithm>({
    {"linear", flat_bcast},
    {"chain", on_tree<bcast_down, chain>},
    {"binary", on_tree<bcast_down, binary>},
    {"split_binary", bcast_split_binary},
    {"binomial", binomial_bcast},
    {"binomial_at_once", on_tree<bcast_down, binomial>},
    {"knomial", on_tree<bcast_down, four_nomial>},
    {"scatter_allgather", both<binomial_scatter, allgather_recursive_doubling>},
    {"scatter_ring", both<binomial_scatter, allgather_ring>},
});

constexpr auto reduce = std::to_array<Algorithm>({
    {"linear", flat_reduce},
    {"sequential", on_tree<reduce_up, flat, in_order>},
    {"chain", on_tree<reduce_up, chain>},
    {"binary", on_tree<reduce_up, binary, in_order>},
    {"binomial", binomial_reduce},
    {"rabenseifner", reduce_rabenseifner},
});

constexpr auto allreduce = std::to_array<Algorithm>({
    {"recursive_doubling", allreduce_recursive_doubling},
    {"rabenseifner", allreduce_rabenseifner},
    {"ring", both<reduce_scatter_ring, allgather_ring>},
    {"binomial", both<binomial_reduce, binomial_bcast>},
    {"linear", both<on_tree<reduce_up, flat, in_order>, flat_bcast>},
    {"reduce_bcast", both<chosen<CollectiveKind::reduce>, chosen<CollectiveKind::bcast>>},
});

// A binomial tree needs every block's size at every member, which the v-forms lack. It comes last.
constexpr auto gather = std::to_array<Algorithm>({
    {"linear", on_tree<gather_up, flat>},
    {"sequential", sequential_gather},
    {"binomial", on_tree<gather_up, binomial, in_order>},
});

constexpr auto scatter = std::to_array<Algorithm>({
    {"linear", on_tree<scatter_down, flat>},
    {"sequential", on_tree<scatter_down, flat, in_order>},
    {"binomial", binomial_scatter},
});

constexpr auto allgather = std::to_array<Algorithm>({
    {"linear", allgather_linear},
    {"ring", allgather_ring},
    {"bruck", allgather_bruck},
    {"recursive_doubling", allgather_recursive_doubling},
    {"neighbor_exchange", allgather_neighbor_exchange},
    {"gather_bcast", both<sequential_gather, on_tree<bcast_down, binomial>>},
});

// So does Bruck's.
constexpr auto alltoall = std::to_array<Algorithm>({
    {"linear", batches_of<most_ranks>},
    {"scattered", batches_of<32>},
    {"ring", batches_of<1>},
    {"pairwise", alltoall_pairwise_xor},
    {"bruck", alltoall_bruck},
});

constexpr auto reduce_scatter = std::to_array<Algorithm>({
    {"recursive_halving", reduce_scatter_recursive_halving},
    {"butterfly", reduce_scatter_butterfly},
    {"ring", reduce_scatter_ring},
    {"pairwise", reduce_scatter_pairwise},
    {"linear", both<flat_reduce, on_tree<scatter_down, flat>>},
    {"binomial", both<binomial_reduce, on_tree<scatter_down, flat, in_order>>},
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

}  // namespace forerun::collective
