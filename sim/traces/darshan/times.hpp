// Computes the time that the ranks of a Darshan log spent in I/O calls.
#pragma once

#include <optional>
#include <vector>

#include "traces/darshan/log.hpp"

namespace forerun::traces::darshan {

// Computes the time as darshan-parser --perf computes `agg_time_by_slowest`: the longest time of a rank in
// its own files, plus the slowest rank's time in each shared file. The modules are added up, but a file that
// MPI-IO used counts only with its MPI-IO time, which includes the POSIX calls beneath. A log without
// counters gives the longest sum of a rank's traced calls. There is no result if the log holds no times.
std::optional<Seconds> io_time_of_slowest_rank(Log& log);

// A rank's time in MPI-IO but outside the file calls beneath, where it exchanged data with other ranks.
struct ExchangeTime {
  Seconds length;
  Seconds from = Seconds::infinite();  // when MPI-IO first opened a file
};

// Returns the exchange time of each rank, or an empty list without MPI-IO. No rank's time exceeds the longest
// time in MPI-IO minus the longest time in the calls beneath, because any excess is a wait for the ranks that
// make those calls.
std::vector<ExchangeTime> exchange_times(const Log& log);

}  // namespace forerun::traces::darshan
