// The file calls of a Darshan log, sorted by rank and time.
#pragma once

#include <array>
#include <map>
#include <set>

#include "core/containers/external_sorter.hpp"
#include "ops/operation.hpp"

namespace forerun::traces::darshan {

struct Event {
  Seconds start;
  Seconds end;
  Operation operation;
  Rank rank = 0;
  std::array<std::int64_t, 4> view{};  // the shape of a collective call
  std::int64_t number = 0;             // Events that start together stay in the order of their numbers.

  bool operator<(const Event& other) const {
    return std::tie(rank, start, number) < std::tie(other.rank, other.start, other.number);
  }
};

// The time from a record's first read or write to its last, and the part of it that a rank spends in the
// calls.
struct Burst {
  Seconds start;
  Seconds end;
  Seconds busy;
};

struct Calls {
  void add(Event event) {
    event.number = added_++;
    events.add(event);
  }

  ExternalSorter<Event> events;
  std::vector<Burst> bursts;                              // of the reconstructed calls
  std::set<std::string> modules;                          // the modules that the calls come from
  std::set<std::string> collective_paths;                 // the files whose calls are those of MPI-IO
  std::map<std::string, std::pair<Bytes, Bytes>> totals;  // read and written, by module
  double kept = 1;  // the share of the planned operations that remains if there are too many
  bool is_reconstructed = false;
  std::set<std::string> gathered_paths;  // those of them whose aggregators gathered data
  Seconds exchange;  // the time in collective calls that the file calls beneath them do not explain

 private:
  std::int64_t added_ = 0;
};

}  // namespace forerun::traces::darshan
