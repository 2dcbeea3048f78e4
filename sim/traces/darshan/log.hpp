// Parses the file records in the text of a Darshan log into plain data.
#pragma once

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
};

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
  std::set<std::string> listed_modules;                  // modules that the header lists with data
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
