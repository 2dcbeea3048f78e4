// Distinguishes a progress test, which a program makes between pieces of its work, from a test that ends a
// wait. When a progress test succeeds depends on the timing of the recording, so the work after it must not
// wait for its requests.
#pragma once

#include <set>

#include "traces/native/recording_stats.hpp"

namespace forerun::traces::native {

class ProgressTests {
 public:
  // Takes each timed record of one thread in turn. Returns true if the record is the wait of a progress test.
  bool is_amid_work(const Record& record, const RecordingStats& ledger);

  // Returns the compute between the polls of loops that ended in a success. That compute may have been
  // waiting.
  Ticks doubtful_compute() const { return doubtful_; }

 private:
  struct Polls {
    Field count = 0;
    Ticks work{};           // the compute between the polls
    bool is_exact = false;  // if false, `work` also holds the compute before the first poll
  };

  void judge_site(const Record& test, const Polls& polls);

  Polls latest_;               // the polls directly before this record
  bool is_amid_work_ = false;  // whether the latest call was a progress test
  Ticks doubtful_{};
  std::set<Field> sites_;  // call sites whose latest polls had work between them
};

}  // namespace forerun::traces::native
