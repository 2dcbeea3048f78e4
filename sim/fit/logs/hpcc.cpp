// Reads the latency and bandwidth tests (b_eff) in the summary of HPC Challenge.
#include <map>

#include "core/text.hpp"
#include "fit/logs/job_size.hpp"
#include "fit/logs/log_lines.hpp"
#include "fit/logs/mpi_rows.hpp"
#include "fit/logs/readers.hpp"

namespace forerun::fit::logs {

// HPCC measures latency with 8 bytes and bandwidth with 2,000,000.
void read_hpcc(Log& log) {
  static const std::map<std::string, std::string> benchmarks{{"avgpingpong", "mpi.pingpong"},
                                                             {"naturallyorderedring", "mpi.ring"},
                                                             {"randomlyorderedring", "mpi.random_ring"}};
  constexpr Bytes small(8);
  constexpr Bytes large(2e6);
  if (!log.mentions("latency_usec=") && !log.mentions("bandwidth_gbytes=")) return;
  auto job = log.job;
  for (LogLines lines(log.source); lines.next();) {
    read_stated_size(lines, job);
    if (!lines.starts_with(R"((\w+)(latency_usec|bandwidth_gbytes)=(\S*))") ||
        !benchmarks.contains(lines.word(1)))
      continue;
    log.is_recognised = true;
    const MpiTest test{.benchmark = benchmarks.at(lines.word(1)),
                       .is_point_to_point = lines.word(1) == "avgpingpong"};
    const auto value = parse_number(lines.word(3));
    if (!value || *value <= 0) {
      log.leave_out(lines.here(), value ? "HPCC did not run this test" : non_number_reason(lines.word(3)));
    } else if (lines.word(2) == "latency_usec") {
      add_mpi_row(log, job, test, small, microsecond * *value, lines.here());
    } else {
      add_mpi_row(log, job, test, large, large / Bandwidth(*value * 1e9), lines.here());
    }
  }
}

}  // namespace forerun::fit::logs
