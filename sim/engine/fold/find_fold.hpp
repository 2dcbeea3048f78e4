// Finds the nodes of a job that provably behave alike, so that one node of each class can stand for the rest.
//
// The job becomes a graph (job_graph.hpp), and colour refinement divides it into classes. Two nodes are in
// one class only if
//   1. they are of one type, and their ranks run the same operations slot by slot, apart from their peers;
//   2. their corresponding channels lead to the same slot and port of nodes of one class, over equivalent
//      paths;
//   3. their corresponding communicators have equally many members in each class, and equivalent routes.
// Two links between switches are in one class only if they have the same capacity, and each class of flows
// puts the same load on both.
//
// The members of a class are then in the same state at all times, by induction over the events. They start
// alike. A node's next event depends only on its state, on what its channels and collectives deliver, and on
// the rates of its flows. Deliveries come from nodes that are alike by 2 and 3. The max-min fair rates are
// unique. The rates that solve the problem on the classes give every flow a bottleneck link in the whole
// network too, so they are those unique rates, and flows of one class have one rate.
//
// The folded run is therefore the whole run, seen from the representatives, if
//   - each message is delivered on the channel of its class that ends at a representative (Fold::twin_of);
//   - a flow that stands for m flows puts m / n of its share on the representative of a class of n links
//     (Fold::fold_route);
//   - a collective that is simulated as a whole waits for one member of each class, which is checked here.
//
// The argument needs events at one instant to commute. Whatever observes their order rules out folding: a
// receive from any source, several threads in a trace, several queues of kernels for one GPU, and routing
// that depends on the load. The order still decides which of a rank's simultaneous messages pays its overhead
// first. The whole run decides that arbitrarily too, and may differ from the folded run by such overheads. A
// node that draws random numbers or uses files is a class of its own, and so is each link on its paths to the
// servers.
#pragma once

#include <optional>

#include "model/job_context.hpp"
#include "workload/workload.hpp"

namespace forerun::engine {

struct FoldSearch {
  std::optional<model::Fold::Classes> classes;  // empty unless they leave at most half of the nodes
  double effort = 0;                            // as in a Result
};

// The job must have the machine to itself.
FoldSearch find_fold(model::JobContext& job, workload::Workload& workload);

}  // namespace forerun::engine
