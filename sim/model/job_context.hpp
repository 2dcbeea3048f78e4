// One copy of a job on the machine: its placement and its instance of each model.
#pragma once

#include "model/fold.hpp"
#include "model/machine.hpp"
#include "ops/program.hpp"

namespace forerun::model {

struct JobContext : ModelList {
  // `keys` is the top of the workload file.
  JobContext(Machine& host, std::string job_name, const Section& keys, const ProgramFacts& program,
             Placement placed);

  const NodeType& node_of(Rank rank) const { return network.nodes()[placement.node_of(rank)]; }
  const NodeType& first_node() const { return network.nodes()[placement.nodes().front()]; }

  FlowOwner flow_owner() const { return number + 1; }
  // Starts a flow that ends early if the job is cancelled.
  void transfer(Seconds start, const Route& route, Bytes bytes, Callback done) const {
    engine.transfer(start, route, bytes, done, flow_owner());
  }

  Activity activity() const;
  // Whether the job ran an operation whose name in the Activity starts with `prefix`.
  bool has_run(std::string_view prefix) const;

  Machine& machine;
  FlowEngine& engine;
  Network& network;
  std::string name;
  const Section& workload;
  const ProgramFacts& facts;
  Placement placement;
  int number;        // the number of job copies that were placed before this one
  int ranks_before;  // the total number of their ranks

  // These are set when the job starts.
  Fold fold{placement, engine.links()};
  Seconds began;
  int threads_before = 0;
};

}  // namespace forerun::model
