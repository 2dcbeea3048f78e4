// Executes MPI collectives. It picks the library's algorithm and posts each member's plan round by round. A
// phase that is simulated for all its members together goes to `GroupedPhases`. A non-blocking collective
// progresses in the background, as if a progress thread drove it.
#pragma once

#include <memory>
#include <vector>

#include "model/collective_matcher.hpp"
#include "model/mpi/empty_blocks.hpp"
#include "model/mpi/grouped/grouped_phases.hpp"

namespace forerun::model {

class Collectives {
 public:
  Collectives(FlowEngine& engine, Transport& transport, MpiLibrary& library, Messaging& messaging);

  Request& start(Rank rank, const op::Collective& call, const Location& where);

  // Whether each member's plan follows from its own call, whenever the root or other members enter.
  static bool has_independent_plans(CollectiveKind kind);
  // Returns what the members' plans share, and the algorithm that the library chooses.
  std::pair<collective::Call, collective::Planner> choose_plan(const op::Collective& call);

  // Whether a collective that began at or before `time` is still under way.
  bool has_open_from(Seconds time) const;

  void describe_deadlock(Deadlock& deadlock) const;
  std::optional<Location> first_size_mismatch() const { return first_size_mismatch_; }
  void add_bottlenecks(Bottlenecks& bottlenecks) const { phases_.add_bottlenecks(bottlenecks); }

 private:
  struct Run;

 public:
  // Fetches the data of a member that is about to go on; see Callback::prefetch.
  bool prefetch(const Run& run, int stage) const;

 private:
  // What the members of one collective share.
  struct SharedState {
    const Communicator* members = nullptr;
    Seconds began;
    // The first member chooses the algorithm and the sizes for all, so that different sizes in a trace cannot
    // lead to different algorithms. In a bcast or a scatter the root chooses, and the others wait for it.
    collective::Planner planner = nullptr;
    collective::Call call;
    bool is_on_gpu = false;
    std::vector<Run*> before_root;
    std::optional<EmptyBlocks> empty_blocks;
  };
  using CollectiveInstance = CollectiveMatcher<SharedState>::Instance;

  // One member's part in one collective, or one of the plans that such a part runs at the same time.
  struct Run final : Waiter, PhaseMember {
    Collectives* owner;
    CollectiveInstance* instance;
    Request* request;
    Run* parent;
    std::unique_ptr<collective::Call> own_call;  // if only this member knows the sizes of its blocks
    Rank rank;
    int member;
    int lane;        // Plans that overlap have different lanes, so that their messages cannot match.
    int steps : 30;  // the steps of the plan that have been taken
    bool is_planned : 1;
    bool has_ended : 1;
    double scale;  // this member's size, relative to the size that the plans assume
    collective::Plan plan;

    int pending;  // requests or child runs
    float repeats;
    std::vector<Request*> round;
    Seconds round_began;
    Seconds work;  // for packing and reducing the data of this round

    void request_done(Request& /*request*/) override { owner->part_done(*this); }
    void phase_done() override { owner->advance(*this); }
    void send_messages(collective::Plan messages) override { owner->fork(*this, {&messages, 1}); }
  };

  struct CommunicatorState {
    CollectiveMatcher<SharedState> matcher;
    collective::NodeGroups groups;
  };

  CommunicatorState& state_of(const Communicator& communicator);
  collective::Call describe(const op::Collective& call);
  bool skips_empty(const collective::Call& call) const;
  void choose_algorithm(CollectiveInstance& instance, const op::Collective& call);
  Run& new_run(CollectiveInstance& instance, Rank rank, int member);
  void plan(Run& run);
  static void free_plan_if_large(Run& run);
  void advance(Run& run);
  void post(Run& run, const collective::Step& step);
  void wait_for_round(Run& run);
  void part_done(Run& run);
  void enter_phase(Run& run, collective::Phase phase);
  void fork(Run& parent, std::span<collective::Plan> plans);
  void finish(Run& run);

  FlowEngine& engine_;
  Transport& transport_;
  MpiLibrary& library_;
  Messaging& messaging_;
  GroupedPhases phases_;
  std::vector<std::unique_ptr<CommunicatorState>> communicators_;  // by communicator
  Pool<Run> runs_;
  std::optional<Location> first_size_mismatch_;
};

}  // namespace forerun::model
