// Collects the members of each phase that is simulated as a whole, and decides when its parts can start:
//   a butterfly, or any small phase  at once if all members enter together, and otherwise message by message
//   shifts and rings                 with the last member, because every round soon depends on that member
//   a direct exchange                in waves, each with the messages of the members that have just entered
//   a shared buffer                  for each member as soon as its data is there, if the data fits in it
#pragma once

#include <map>
#include <tuple>

#include "model/mpi/grouped/lockstep.hpp"
#include "model/mpi/grouped/shared_memory.hpp"

namespace forerun::model {

class PhaseMember {
 public:
  virtual void phase_done() = 0;
  // Called in place of `phase_done` if the member has to run the phase message by message.
  virtual void send_messages(collective::Plan messages) = 0;

 protected:
  ~PhaseMember() = default;
};

// Whether the phase runs message by message if its members do not enter together.
bool may_run_by_message(const collective::Phase& phase);
// Whether the phase can run between nodes with only one member of each class of a folded job.
bool can_fold(const collective::Phase& phase);

class GroupedPhases {
 public:
  GroupedPhases(FlowEngine& engine, Transport& transport, const SharedBuffer& buffer)
      : engine_(engine),
        fold_(transport.fold()),
        lockstep_(engine, transport),
        shared_memory_(engine, transport, buffer) {}

  void enter(const collective::Phase& phase, const Communicator& communicator, int lane, bool is_on_gpu,
             PhaseMember& member);
  void add_bottlenecks(Bottlenecks& bottlenecks) const { shared_memory_.add_bottlenecks(bottlenecks); }

 private:
  // The call, the pattern, the level, the first member, the lane and the start of the data identify a phase.
  using Key = std::tuple<const collective::Call*, collective::Phase::Pattern, collective::Member::Level, int,
                         int, double>;

  struct OpenPhase : PhaseState {
    Key key;
    // By number, or as `representatives` in a folded phase. Newcomers and departures are positions in it.
    std::vector<PhaseMember*> members;
    std::vector<int> newcomers;  // the members that have entered, and whose part has not started
    int entered = 0;
    int left = 0;
    int running_waves = 0;
    bool is_review_due = false;
    bool is_by_message = false;

    bool is_full() const { return entered == size(); }
  };

  // Members that leave a phase at the same time.
  struct Departure {
    OpenPhase* open;
    std::vector<int> members;
  };

  void review_soon(OpenPhase& open);
  void review(OpenPhase& open);
  void send_by_message(OpenPhase& open);
  void serve_shared_bcast(OpenPhase& open);
  void serve_shared_reduce(OpenPhase& open);
  void wave_done(OpenPhase& open);
  Callback departure(OpenPhase& open, std::vector<int> members);
  void depart(Departure& departure);
  void close_if_over(const OpenPhase& open);

  FlowEngine& engine_;
  const Fold& fold_;
  Lockstep lockstep_;
  SharedMemory shared_memory_;
  std::map<Key, OpenPhase> open_;
  Pool<Departure> departures_;
};

}  // namespace forerun::model
