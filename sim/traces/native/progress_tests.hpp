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
  bool is_progress_test(const Record& record, const RecordingStats& stats);

  // Returns the compute between the polls of loops that ended in a success. That compute may have been
  // waiting.
  Ticks possible_waiting() const { return possible_waiting_; }

 private:
  struct Polls {
    Field count = 0;
    Ticks work{};           // the compute between the polls
    bool is_exact = false;  // if false, `work` also holds the compute before the first poll
  };

  void classify_site(const Record& test, const Polls& polls);

  Polls latest_;                   // the polls directly before this record
  bool is_progress_test_ = false;  // whether the latest call was a progress test
  Ticks possible_waiting_{};
  std::set<Field> sites_;  // call sites whose latest polls had work between them
};

}  // namespace forerun::traces::native
