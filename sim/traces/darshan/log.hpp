// Parses the file records in the text of a Darshan log into plain data.
#pragma once

#include <array>
#include <istream>
#include <map>
#include <set>

#include "core/containers/external_sorter.hpp"
#include "core/location.hpp"
#include "core/units.hpp"
#include "traces/trace_warnings.hpp"

namespace forerun::traces::darshan {

constexpr int all_ranks = -1;

// One module's counters for a file and a rank, without the module's name in front. The counters of MPI-IO,
// DFS and older versions have the names that POSIX uses now.
struct Counters {
  std::string module;
  std::string path;
  int rank;
  Location where;
  std::map<std::string, double, std::less<>> values;

  // Returns 0 for a counter that Darshan did not measure.
  double operator[](std::string_view name) const;
  // For a shared record, the result is the sum over all ranks.
  Seconds time_in_calls() const;
};

// The reads or the writes of a record.
struct Direction {
  bool writes;

  std::string verb() const { return writes ? "WRITE" : "READ"; }
  std::string calls() const { return verb() + "S"; }
  std::string bytes() const { return writes ? "BYTES_WRITTEN" : "BYTES_READ"; }
  std::string time() const { return "F_" + verb() + "_TIME"; }
  std::string start() const { return "F_" + verb() + "_START_TIMESTAMP"; }
  std::string end() const { return "F_" + verb() + "_END_TIMESTAMP"; }
  std::string last_byte() const { return writes ? "MAX_BYTE_WRITTEN" : "MAX_BYTE_READ"; }
};

constexpr std::array<Direction, 2> directions{{{false}, {true}}};

// Returns each rank's relative share of the bytes of a record. A record of one rank has one weight.
std::vector<double> weights_of_ranks(const Counters& counters, int ranks);

struct Segment {
  const std::string* path;
  int rank;
  bool writes;
  Bytes offset;
  Bytes bytes;
  Seconds start;
  Seconds end;
  Location where;
};

struct Log {
  // Adds one more text of the same job.
  void read(std::istream& text, const Source* source);

  int ranks = 0;
  Seconds run_time;
  std::string job;
  double highest_target = -1;            // the highest number of a Lustre target that holds a file
  std::set<std::string> listed_modules;  // modules that the header lists with data
  std::map<std::string, Location> incomplete_modules;    // modules that ran out of memory for their records
  std::map<std::string, std::int64_t> lines_of_modules;  // DXT's modules are X_POSIX and X_MPIIO here
  TraceWarnings trace_warnings;
  std::map<int, std::string> hosts;
  std::map<std::tuple<std::string, int, std::string>, Counters> counters;  // by module, rank and record
  std::set<std::string> traced_paths;
  ExternalSorter<Segment, InsertionOrder> segments;  // the POSIX calls that DXT traced
  std::map<int, Seconds> traced_mpi_io;              // each rank's time in the MPI-IO calls that DXT traced
};

}  // namespace forerun::traces::darshan
