// Tells a test that a program makes between pieces of its work from one that ends a wait. When the first kind
// succeeds depends on the recording's timing, so the work after it must not wait for its requests.
#pragma once

#include <set>

#include "traces/native/recording_stats.hpp"

namespace forerun::traces::native {

class ProgressTests {
 public:
  // Takes each timed record of one thread in turn. True if it is a wait that such a test stands for.
  bool is_amid_work(const Record& record, const RecordingStats& ledger);

  // The compute between the polls of runs that ended in a success. It may have been waiting.
  Ticks doubtful_compute() const { return doubtful_; }

 private:
  struct Polls {
    Field count = 0;
    Ticks work{};           // the compute between the polls
    bool is_exact = false;  // if false, `work` also holds the compute before the first poll
  };

  void judge_site(const Record& test, const Polls& polls);

  Polls latest_;               // right before this record
  bool is_amid_work_ = false;  // of the latest call
  Ticks doubtful_{};
  std::set<Field> sites_;  // whose latest polls had work between them
};

}  // namespace forerun::traces::native
