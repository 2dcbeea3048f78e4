// Turns what the recorder stored about compute into operations and settings: the host's processor, the work
// of OpenMP threads, and counter readings.
#pragma once

#include "ops/program.hpp"
#include "traces/native/process_rank_map.hpp"

namespace forerun::traces::native {

// What all processes of a recording have in common.
struct RecordedHost {
  explicit RecordedHost(const ProcessRankMap& rank_map);

  // Adds the keys of `recorded_on`, and the facts that the summary shows.
  void describe(ProgramFacts& program, RecordingSummary& summary) const;

  std::map<std::string, std::string> facts;      // of the process that measured the host, if any did
  int threads = 1;                               // in the largest team
  int cores_per_rank = 1;                        // that those threads had to themselves
  std::map<std::string, double> ranks_per_core;  // by host
  Flops flops_per_event;
  Bytes bytes_per_event;  // 0 if there were no counters
};

// The compute of one recorded thread.
class RecordedCompute {
 public:
  void read_work(const Record& record);

  // Returns the operation for the compute before a record, which took this much of the thread's own CPU time.
  op::Compute take(Ticks own, const RecordedHost& host);

  // Returns the team's work at once. The next `take` then has only the thread's time outside the regions.
  op::Compute take_team_work(const RecordedHost& host);

 private:
  op::Compute take_share(double share, const RecordedHost& host);

  // What the work records hold, and no operation has taken yet.
  Ticks in_regions_{};
  Seconds total_;
  Seconds alone_;
  Seconds padded_;
  Seconds critical_path_;
  double flops_events_ = 0;
  double memory_events_ = 0;
};

}  // namespace forerun::traces::native
