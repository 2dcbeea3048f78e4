// Reductions in which partners' numbers differ in one bit (Thakur, Rabenseifner and Gropp, 2005).
// Where the size is no power of two, the first members pair up beforehand and one of each pair sits out.
#pragma once

#include "model/mpi/algorithms/plan.hpp"

namespace forerun::model::collective {

Plan allreduce_recursive_doubling(Member m);
Plan allreduce_rabenseifner(Member m);
Plan reduce_rabenseifner(Member m);
Plan reduce_scatter_recursive_halving(Member m);
Plan reduce_scatter_butterfly(Member m);

}  // namespace forerun::model::collective
