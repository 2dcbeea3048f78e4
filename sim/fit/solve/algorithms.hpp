// Finds which algorithm a library uses for a collective at each size. That hangs together with the
// parameters: a wrong algorithm on a faster link may fit as well. So every algorithm is simulated once, with
// its slopes, and both are then searched on that stand-in from many starts.
#pragma once

#include "fit/solve/free_parameters.hpp"
#include "fit/solve/objective.hpp"

namespace forerun::fit {

// Among fewer ranks, algorithms differ too little to be told apart.
constexpr int fewest_telling_ranks = 16;

// The collective that a row measures, if its algorithm shows.
std::optional<CollectiveKind> telling_collective(const Measurement& row);

// "platform.mpi.collectives.alltoall"
std::string rules_path(CollectiveKind kind);

struct Proposal {
  LeastSquares::Vector x;
  std::map<CollectiveKind, std::vector<Node>> rules;  // for the sizes at which the platform's own do not fit
};

// `problem` has the priors of the unknowns, whose values are set. Each rule has to gain its `price` in loss.
// Leaves the misfit without rules.
Proposal propose_algorithms(Objective& misfit, const std::vector<FreeParameter>& unknowns,
                            LeastSquares problem, double price);

}  // namespace forerun::fit
