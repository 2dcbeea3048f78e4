#include "traces/native/progress_tests.hpp"

#include <algorithm>
#include <utility>

namespace forerun::traces::native {
namespace {

// A loop that only waits does not compute for this long between two polls.
constexpr std::chrono::microseconds min_work_between_polls{10};

// Some recordings do not give the work between polls. Their gaps also hold the cost of waking from a sleep.
constexpr std::chrono::microseconds min_work_with_wake_up{200};

}  // namespace

bool ProgressTests::is_progress_test(const Record& record, const RecordingStats& stats) {
  if (is_time_of_failed_polls(record)) return false;
  if (record.kind == Kind::polls) {
    const Ticks compute = record.timing.value().compute;
    const bool is_exact = record.fields.size() > 2;
    latest_ = {record.fields[0], is_exact ? std::clamp(Ticks(record.fields[2]), Ticks(), compute) : compute,
               is_exact};
    return false;
  }
  const auto polls = std::exchange(latest_, {});
  // A test may write outcomes before its wait. Only its first record has the site.
  if (record.site != 0) {
    const bool is_test = stats.function_of(record).starts_with("MPI_Test");
    if (is_test && polls.count > 0) classify_site(record, polls);
    is_progress_test_ = is_test && sites_.contains(record.site);
  }
  return record.kind == Kind::wait && std::exchange(is_progress_test_, false);
}

// The compute of the test that succeeds is the last gap of the loop.
void ProgressTests::classify_site(const Record& test, const Polls& polls) {
  const Ticks last_gap = test.timing.value().compute;
  const Ticks gap =
      polls.is_exact ? (polls.work + last_gap) / polls.count : std::min(last_gap, polls.work / polls.count);
  if (gap < (polls.is_exact ? min_work_between_polls : min_work_with_wake_up)) {
    possible_waiting_ += gap * polls.count;
    sites_.erase(test.site);
  } else if (polls.count > 1) {
    sites_.insert(test.site);
  }
}

}  // namespace forerun::traces::native
