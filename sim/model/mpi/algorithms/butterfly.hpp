// Reductions in which the numbers of partners differ in one bit (Thakur, Rabenseifner and Gropp, 2005). If
// the size is not a power of two, the first members combine in pairs beforehand, and one of each pair takes
// no further part.
#pragma once

#include "model/mpi/algorithms/plan.hpp"

namespace forerun::model::collective {

Plan allreduce_recursive_doubling(Member m);
Plan allreduce_rabenseifner(Member m);
Plan reduce_rabenseifner(Member m);
Plan reduce_scatter_recursive_halving(Member m);
Plan reduce_scatter_butterfly(Member m);

}  // namespace forerun::model::collective
