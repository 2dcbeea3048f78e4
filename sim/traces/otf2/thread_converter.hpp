// Converts the events of one thread to operations. Time outside MPI becomes compute; time inside is
// simulated.
#pragma once

#include <deque>
#include <optional>
#include <set>
#include <unordered_map>
#include <vector>

#include "traces/otf2/calls.hpp"
#include "traces/otf2/communicators.hpp"

namespace forerun::traces::otf2 {

constexpr std::string_view without_records =
    "has no record of the data that it transferred, so it is not modelled and keeps its recorded duration";

// The state that the threads of an archive share.
struct Conversion {
  Recording& recording;
  Comms comms;
  double ticks_per_second;
  std::unordered_map<std::uint32_t, Call> calls;  // by region
  Counting counting;
  std::set<std::string> calls_with_records;

  const Call& call_of(const Event& event) const;
};

// What has to be known about a thread before its first event is converted.
struct ThreadSummary {
  void add(const Event& event, Conversion& conversion);

  std::optional<std::uint64_t> first_time;
  std::optional<std::uint64_t> init_end;
  bool uses_mpi = false;
  bool completes_receives = false;
  bool completes_sends = false;
};

class ThreadConverter {
 public:
  ThreadConverter(Conversion& conversion, Rank rank, int thread, const ThreadSummary& summary,
                  std::uint64_t start, const Source* source);

  void add(const Event& event);

  // Returns how long the thread ran.
  Seconds finish();

 private:
  struct OpenRequest {
    Label label;
    Spool::Position position;
    Operation operation;
  };

  void enter(const Event& event);
  void leave(const Event& event);
  void leave_without_records(Seconds duration);
  void record(const Event& event);
  void send(const Event& event);
  void receive(const Event& event);
  void post_receive(const Event& event);
  void collective(const Event& event);
  void cancel(const Event& event);

  // These are in one_sided_converter.cpp.
  void remote_access(const Event& event);
  void complete_access(const Event& event);
  void window_sync(const Event& event);
  void flush_window();
  Rank target_of(const Event& event, const Comms::View& window) const;

  int phase_before(const Call& call);
  void compute_until(std::uint64_t time, int phase = 0);
  void wait_for_completed();
  void emit(const Operation::Action& action);
  void open(const Event& event, const Operation::Action& action);
  std::optional<OpenRequest> close(const Event& event);
  void warn(std::string_view what, std::string_view handling);
  Seconds seconds_between(std::uint64_t from, std::uint64_t to) const;

  Conversion& conversion_;
  Rank rank_;
  int thread_;
  ThreadSummary summary_;
  std::uint64_t start_;
  Location where_;

  std::uint64_t accounted_to_;  // the time up to which operations have been emitted
  std::uint64_t last_time_;
  bool has_finalized_ = false;

  const Call* call_ = nullptr;  // the outermost MPI call under way
  int depth_ = 0;
  std::vector<const Call*> functions_;  // the program's own functions on the call stack
  std::map<std::pair<const Call*, const Call*>, int> phases_;
  bool call_has_records_ = false;

  Label next_label_ = 0;
  std::unordered_map<std::uint64_t, OpenRequest> open_;
  std::vector<Label> completed_;       // requests completed in the current call
  std::deque<Label> never_completed_;  // requests whose completions the archive lacks

  // One-sided accesses by their ids. A flush is known only by the accesses that it completes.
  std::unordered_map<std::uint64_t, op::RemoteAccess> accesses_;
  std::optional<op::RemoteAccess> flushed_;
  std::vector<const Communicator*> locked_;  // a window for each lock that the thread holds
};

}  // namespace forerun::traces::otf2
