#include "workload/native/progress_tests.hpp"

#include <algorithm>
#include <utility>

namespace forerun::native {
namespace {

// A loop that only waits does not compute for this long between two polls.
constexpr std::chrono::microseconds least_piece_of_work{10};

}  // namespace

// The compute of a run of polls includes the work before its first poll, so its mean says little alone. The
// compute of the test that succeeds is the last gap of the loop.
bool ProgressTests::is_amid_work(const Record& record, const Ledger& ledger) {
  if (record.kind == Kind::outcome || is_time_of_failed_polls(record)) return false;
  const Ticks compute = record.timing.value().compute;
  const auto polls =
      std::exchange(latest_, record.kind == Kind::polls ? Polls{record.fields[0], compute} : Polls());
  if (record.kind != Kind::wait || record.site == 0 || !ledger.function_of(record).starts_with("MPI_Test"))
    return false;
  if (polls.count == 0) return sites_.contains(record.site);
  const Ticks gap = std::min(compute, polls.compute / polls.count);
  if (gap < least_piece_of_work) {
    doubtful_ += gap * polls.count;
    sites_.erase(record.site);
  } else if (polls.count > 1) {
    sites_.insert(record.site);
  }
  return sites_.contains(record.site);
}

}  // namespace forerun::native
