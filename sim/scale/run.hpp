// A trace as the learner sees it: for each rank, its events, and the work and the waits between them.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "core/containers/numbering.hpp"
#include "ops/program.hpp"

namespace forerun::scale {

constexpr int none = -1;

using KeyValues = std::vector<std::pair<std::string, std::string>>;

// The properties that events must share to become one step.
struct EventType {
  // An `access` is one-sided. A `queue` event represents one rank's consecutive messages of a work queue.
  enum class Role : std::uint8_t { send, receive, collective, access, local, queue, wait, end };

  Role role = Role::local;
  std::string action;
  KeyValues settings;
  std::vector<std::string> quantities;  // the keys of an event's quantities
  bool has_request = false;
  bool has_root = false;
  bool has_blocks = false;
  std::string file;

  bool is_message() const { return role == Role::send || role == Role::receive; }
  bool has_peer() const { return role == Role::send || role == Role::access; }
  bool has_shape() const { return action == "gemm" || action == "attention"; }
  auto operator<=>(const EventType&) const = default;
};

// The tables that all runs of one program share.
struct SymbolTable {
  Numbering<EventType> event_types;
  Numbering<std::pair<int, std::string>> channels;  // a tag and the function that uses it
  Numbering<std::string> callers;
  Numbering<std::string> phases;
  std::map<std::string, FileSet> files;
  std::set<std::string> left_out;
};

struct EventRef {
  Rank rank = none;
  int event = none;
};

// The indices of a file access's quantities. A collective with blocks has two quantities: the mean block size
// and the number of blocks.
enum FileQuantity : std::uint8_t { file_bytes, file_offset, file_number, file_call_size };
using Quantities = std::array<double, 4>;

struct Event {
  int type = 0;
  int communicator = 0;  // 0 for all ranks in their natural order
  int peer = none;       // the peer or root within the communicator, or the index of a queue segment
  int channel = none;
  int caller = 0;
  int awaited_before = none;  // the index of the event that follows the wait for this one
  EventRef partner;
  Quantities quantities{};
};

struct Work {
  enum WorkKind : std::uint8_t { time, flops, memory, sleep };

  Quantities quantities{};
  int before = 0;  // the index of the event that follows
  bool follows_wait = false;
  int phase = none;
  double threaded = 0;  // the part of the time that threads can share; the time is that of one thread
  double counted_flops = 0;
  double counted_bytes = 0;
  double critical_path = 0;  // the least time of the threaded part, on any number of threads

  // Returns a rough duration in seconds, which serves only to tell large from small.
  double weight() const {
    return quantities[time] + quantities[sleep] + (quantities[flops] + quantities[memory]) / 1e9;
  }
  void add(const Work& other);
};

struct QueueSegment {
  struct Message {
    Rank to;
    double bytes;
  };

  std::vector<Message> sent;
  std::vector<Rank> senders;
  bool begins_with_send = false;
  std::vector<Work> work;     // before each send
  std::vector<Event> locals;  // the local calls within a follower's jobs
};

struct RankTrace {
  std::vector<Event> events;  // the last event marks the end of the trace
  std::vector<Work> work;
};

struct Run {
  std::string name;
  std::map<std::string, double> params;  // the problem size, as the user gives it
  std::map<std::string, std::string> settings;
  std::vector<RankTrace> rank_traces;
  std::vector<Communicator> communicators;
  std::vector<QueueSegment> segments;

  int ranks() const { return static_cast<int>(rank_traces.size()); }
  auto size() const { return std::pair(ranks(), params); }
  const Event& at(EventRef place) const { return rank_traces[place.rank].events[place.event]; }
};

// Runs are sorted by their number of ranks, the smallest first.
using Runs = std::vector<Run>;

// `measured_threads` is the number of cores that a rank had when its compute was measured.
Run read_run(Program& program, int measured_threads, SymbolTable& symbols);

// Adds the compute of very short phases to the next longer phase.
void merge_short_compute(Runs& runs);

// Removes events, and updates all references to events. A reference to a dropped partner moves to the event
// before that partner.
void drop_events(Run& run, const std::function<bool(EventRef)>& is_dropped);

}  // namespace forerun::scale
