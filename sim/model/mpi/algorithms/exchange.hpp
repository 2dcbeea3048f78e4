// Collectives in which all members follow the same pattern: rings, shifts and direct exchanges.
#pragma once

#include "model/mpi/algorithms/plan.hpp"

namespace forerun::model::collective {

Plan barrier_dissemination(Member m);

Plan allgather_ring(Member m);
Plan allgather_bruck(Member m);
Plan allgather_linear(Member m);

// The first needs a size that is a power of two, and the second an even size. Otherwise they fall back to
// Bruck's algorithm and to the ring, as in Open MPI.
Plan allgather_recursive_doubling(Member m);
Plan allgather_neighbor_exchange(Member m);

// Posts the exchanges with `batch` peers at a time.
Plan alltoall_in_batches(Member m, int batch);
Plan alltoall_bruck(Member m);

// Pairs members by exclusive or if the size is a power of two, and by shifts otherwise, as MPICH does.
Plan alltoall_pairwise_xor(Member m);

Plan reduce_scatter_ring(Member m);
Plan reduce_scatter_pairwise(Member m);

Plan scan_chain(Member m);
Plan scan_recursive_doubling(Member m);
Plan scan_linear(Member m);

}  // namespace forerun::model::collective
