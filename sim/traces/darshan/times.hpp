// Computes the time that the ranks of a Darshan log spent in I/O calls.
#pragma once

#include <optional>
#include <vector>

#include "traces/darshan/events.hpp"
#include "traces/darshan/log.hpp"

namespace forerun::traces::darshan {

// The part of a record's bytes that falls to its busiest rank, and that rank's time in the record's calls.
double largest_share(const Counters& counters, int ranks);
Seconds time_of_slowest_rank(const Counters& counters, int ranks);

// Every rank of a shared record is as busy as the slowest, because the others wait for it. The burst of
// writes includes the syncs after the last write, whose end Darshan does not stamp.
Burst burst_of(const Counters& counters, Direction direction, const Log& log);

// Computes the time as darshan-parser --perf computes `agg_time_by_slowest`: the longest time of a rank in
// its own files, plus the slowest rank's time in each shared file. The modules are added up, but a file that
// MPI-IO used counts only with its MPI-IO time, which includes the POSIX calls beneath. The time of HDF5 and
// PnetCDF beyond the layers beneath is added. A log without
// counters gives the longest sum of a rank's traced calls. There is no result if the log holds no times.
std::optional<Seconds> io_time_of_slowest_rank(Log& log);

// A rank's time in a library but outside the file calls beneath, such as for exchanging data with other
// ranks.
struct ExchangeTime {
  Seconds length;
  Seconds from = Seconds::infinite();  // when a library first opened a file
};

// Returns the exchange time of each rank, or an empty list without a library. It leaves out the MPI-IO
// time of files whose calls replay from that layer. No rank's time exceeds the longest
// time in MPI-IO minus the longest time in the calls beneath, because any excess is a wait for the ranks that
// make those calls.
std::vector<ExchangeTime> exchange_times(const Log& log, const Calls& calls);

}  // namespace forerun::traces::darshan
