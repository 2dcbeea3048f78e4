// Collectives in which all members do the same: rings, shifts and direct exchanges.
#pragma once

#include "model/mpi/algorithms/plan.hpp"

namespace forerun::model::collective {

Plan barrier_dissemination(Member m);

Plan allgather_ring(Member m);
Plan allgather_bruck(Member m);
Plan allgather_linear(Member m);

// These two need a power of two and an even size. Otherwise they are Bruck's and the ring, as in Open MPI.
Plan allgather_recursive_doubling(Member m);
Plan allgather_neighbor_exchange(Member m);

// Posts the exchanges with `batch` distances at a time.
Plan alltoall_in_batches(Member m, int batch);
Plan alltoall_bruck(Member m);

// Pairs by exclusive or where the size is a power of two, and shifts otherwise, as in MPICH.
Plan alltoall_pairwise_xor(Member m);

Plan reduce_scatter_ring(Member m);
Plan reduce_scatter_pairwise(Member m);

Plan scan_chain(Member m);
Plan scan_recursive_doubling(Member m);
Plan scan_linear(Member m);

}  // namespace forerun::model::collective
