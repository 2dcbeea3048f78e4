// Helpers for the readers of storage benchmarks.
#pragma once

#include "fit/logs/log.hpp"

namespace forerun::fit::logs {

// How a run's reads and writes used the client's cache. Each mode has its own `settings`, so that rows of
// different modes are never pooled.
struct CacheUse {
  bool is_direct = false;
  bool ends_with_sync = true;
  std::optional<double> writes_per_sync;  // set if the run synced periodically
  std::optional<double> calls_per_rank;   // decides how much of a run without a sync stays in the cache

  std::string settings(bool is_write) const;
};

// These functions take the rate of all of the row's ranks together, and add the row with one call's time.
void add_transfer_row(Log& log, Measurement row, Bandwidth rate);
void add_metadata_row(Log& log, Measurement row, Frequency rate);

// Returns a row with its nodes, its ranks and its location. The log is rejected if the size of the job is not
// known.
Measurement make_job_row(const std::string& benchmark, const JobSize& job, const Location& where);

}  // namespace forerun::fit::logs
