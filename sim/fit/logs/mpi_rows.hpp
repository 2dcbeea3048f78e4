// Helpers for the readers of MPI benchmarks.
#pragma once

#include "fit/logs/log.hpp"

namespace forerun::fit::logs {

// One table of results.
struct MpiTest {
  std::string benchmark;
  std::optional<int> ranks;        // empty if all ranks of the job take part
  bool is_point_to_point = false;  // true for a point-to-point test, false for a collective
  bool has_idle_ranks = false;     // whether the test ran on the first ranks of a larger job
};

// Adds a row, and rejects the log if the size of the job is not known.
void add_mpi_row(Log& log, const JobSize& job, const MpiTest& test, std::optional<Bytes> bytes, Seconds time,
                 const Location& where);

}  // namespace forerun::fit::logs
