// Executes MPI collectives. It picks the library's algorithm and posts each member's plan round by round, or
// runs a large symmetric collective in lockstep. A non-blocking collective progresses in the background, as
// if a progress thread drove it.
#pragma once

#include <memory>
#include <vector>

#include "model/collective_matcher.hpp"
#include "model/mpi/algorithms/node_aware.hpp"
#include "model/mpi/lockstep.hpp"
#include "model/mpi/messaging.hpp"

namespace forerun::model {

class Collectives {
 public:
  Collectives(FlowEngine& engine, const Nodes& nodes, Transport& transport, MpiLibrary& library,
              Messaging& messaging);

  Request& start(Rank rank, const op::Collective& call, const Location& where);

  // Whether a collective that began at or before `time` is still under way.
  bool has_open_from(Seconds time) const;

  void describe_deadlock(Deadlock& deadlock) const;
  std::optional<Location> first_size_mismatch() const { return first_size_mismatch_; }
  Bottleneck bottleneck() const { return reductions_.bottleneck(); }

 private:
  // What the members of one collective share.
  struct SharedState {
    const collective::Algorithm* algorithm = nullptr;
    std::function<collective::Planner(CollectiveKind)>
        library;        // chooses algorithms for the phases of a composite one
    Bytes bytes;        // the root's size, once the root has entered
    Bytes first_bytes;  // the size that the first member gave
    Seconds began;
    collective::Symmetry symmetry = collective::Symmetry::none;  // set only for a collective in lockstep
    std::vector<Request*> waiting;                               // the members of a collective in lockstep
  };
  using CollectiveInstance = CollectiveMatcher<SharedState>::Instance;

  // One member's part in one collective.
  struct Run final : Waiter {
    Collectives* owner;
    op::Collective call;
    std::vector<Bytes> blocks;
    Rank rank;
    int steps;  // the steps of the plan that have been taken
    CollectiveInstance* instance;
    Request* request;
    collective::Plan plan;
    bool is_planned;
    bool has_ended;

    int pending;
    std::vector<Request*> round;
    Seconds round_began;
    Seconds reducing;
    Seconds packing;

    void request_done(Request& /*request*/) override { owner->part_done(*this); }
  };

  struct CommunicatorState {
    CollectiveMatcher<SharedState> matcher;
    collective::NodeGroups groups;
  };

  CommunicatorState& state_of(const Communicator& communicator);
  void choose_algorithm(CollectiveInstance& instance, const op::Collective& call);
  void plan(Run& run, int member);
  Bytes add_compute_time(Run& run, const collective::Step& step) const;
  Seconds take_compute_time(Run& run);
  void start_in_lockstep(Run& run);
  void finish_in_lockstep(Run& run);
  void advance(Run& run);
  void post(Run& run, const collective::Step& step);
  void part_done(Run& run);
  void finish(Run& run);

  FlowEngine& engine_;
  const Nodes& nodes_;
  const Placement& placement_;
  Transport& transport_;
  MpiLibrary& library_;
  Messaging& messaging_;
  Lockstep lockstep_;
  std::vector<std::unique_ptr<CommunicatorState>> communicators_;  // by communicator
  Pool<Run> runs_;
  BusyTime reductions_;
  std::optional<Location> first_size_mismatch_;
};

}  // namespace forerun::model
