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

using Keys = std::vector<std::pair<std::string, std::string>>;

// What events must share to become one step.
struct Form {
  // A burst stands for a rank's irregular messages, as far as they follow each other.
  enum class Role : std::uint8_t { send, receive, collective, local, burst, wait, end };

  Role role = Role::local;
  std::string verb;
  Keys settings;
  std::vector<std::string> amounts;  // the keys of an event's amounts
  bool has_request = false;
  bool has_root = false;
  bool has_blocks = false;
  std::string file;

  bool is_message() const { return role == Role::send || role == Role::receive; }
  auto operator<=>(const Form&) const = default;
};

// What the runs of one program share.
struct Vocabulary {
  Numbering<Form> forms;
  Numbering<std::pair<int, std::string>> channels;  // a tag and the function that uses it
  Numbering<std::string> phases;
  std::map<std::string, FileSet> files;
  std::set<std::string> omissions;
};

struct Place {
  Rank rank = none;
  int event = none;
};

// Those of an access to a file. Of a collective with blocks, they are the mean block and how many there are.
enum FileAmount : std::uint8_t { file_bytes, file_offset, file_number, file_piece };
using Amounts = std::array<double, 4>;

struct Event {
  int form = 0;
  int communicator = 0;  // 0 for all the ranks in their order
  int peer = none;       // a member, as is a root; of a burst, its number
  int channel = none;
  int awaited_before = none;  // an event of its rank
  Place partner;
  Amounts amounts{};
};

struct Work {
  enum Amount : std::uint8_t { time, flops, memory, sleep };

  Amounts amounts{};
  int before = 0;  // an event
  bool follows_wait = false;
  int phase = none;

  // Roughly in seconds, for telling large from small.
  double weight() const { return amounts[time] + amounts[sleep] + (amounts[flops] + amounts[memory]) / 1e9; }
  void add(const Work& other);
};

struct Burst {
  struct Message {
    Rank to;
    double bytes;
    int round;
  };

  std::vector<Message> sent;
  std::vector<Rank> senders;
  bool begins_with_send = false;
  int rounds = 0;
  std::vector<Work> work;     // before each send
  std::vector<Event> locals;  // within the jobs of a follower
};

struct RankTrace {
  std::vector<Event> events;  // the last is the end
  std::vector<Work> work;
};

struct Run {
  std::string name;
  std::map<std::string, double> params;  // the problem's size, as the user gives it
  std::map<std::string, std::string> settings;
  std::vector<RankTrace> courses;
  std::vector<Communicator> communicators;
  std::vector<Burst> bursts;

  int ranks() const { return static_cast<int>(courses.size()); }
  const Event& at(Place place) const { return courses[place.rank].events[place.event]; }
};

// From the fewest ranks to the most.
using Runs = std::vector<Run>;

Run read_run(Program& program, Vocabulary& vocabulary);

// Joins the compute of phases that hardly matter to the next that does.
void gather_trifles(Runs& runs);

// Mends all that refers to events: a partner that is dropped gives way to the event before it.
void drop_events(Run& run, const std::function<bool(Place)>& is_dropped);

}  // namespace forerun::scale
