// Finds the algorithm that an MPI library uses for a collective at each size. The choice interacts with the
// parameters, because a wrong algorithm on a faster link may fit equally well. Every algorithm is therefore
// simulated once, with its derivatives, and algorithms and parameters are then searched together on that
// surrogate model from many starting points.
#pragma once

#include "fit/solve/free_parameters.hpp"
#include "fit/solve/objective.hpp"

namespace forerun::fit {

// With fewer ranks, the algorithms differ too little to be distinguished.
constexpr int min_ranks_to_fit_algorithm = 16;

// Returns the collective that a row measures, if the row can distinguish its algorithms.
std::optional<CollectiveKind> collective_to_fit(const Measurement& row);

// Returns a path such as "platform.mpi.collectives.alltoall".
std::string rules_path(CollectiveKind kind);

struct Proposal {
  LeastSquares::Vector x;
  // The rules cover the sizes at which the platform's own rules do not fit.
  std::map<CollectiveKind, std::vector<Node>> rules;
};

// `problem` has the priors of the parameters, whose current values are set in `objective`. Each rule must
// reduce the loss by at least `penalty`. The function leaves `objective` without rules.
Proposal propose_algorithms(Objective& objective, const std::vector<FreeParameter>& parameters,
                            LeastSquares problem, double penalty);

}  // namespace forerun::fit
