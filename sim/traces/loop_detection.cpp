#include "traces/loop_detection.hpp"

#include <bit>
#include <optional>
#include <set>

#include "core/random.hpp"
#include "ops/loop_period.hpp"

namespace forerun::traces {
namespace {

constexpr std::int64_t max_sample = 1 << 16;  // in operations; a period is at most half as long

template <class T>
std::uint64_t bits_of(const T& value) {
  if constexpr (std::is_pointer_v<T>) {
    return std::bit_cast<std::uintptr_t>(value);
  } else if constexpr (std::is_same_v<T, RecorderOnly>) {
    return 0;
  } else if constexpr (std::is_same_v<T, double>) {
    return std::bit_cast<std::uint64_t>(value);
  } else if constexpr (requires { value.value(); }) {
    return std::bit_cast<std::uint64_t>(value.value());
  } else if constexpr (std::ranges::range<T>) {
    std::uint64_t all = 0;
    for (const auto& item : value) all = key_of(all, bits_of(item));
    return all;
  } else {
    return static_cast<std::uint64_t>(value);
  }
}

// Yields a hash of each operation, without its position in a file or a loop. An operation that must not be
// fast-forwarded gets a hash that no other has.
class Hashes {
 public:
  Hashes(const Spool& spool, int thread) : stream_(spool.open(thread)) {}

  std::optional<std::uint64_t> next() {
    if (!stream_->next({}, operation_)) return std::nullopt;
    if (const auto* access = std::get_if<op::FileAccess>(&operation_.action)) has_read |= !access->writes;
    std::uint64_t hash = operation_.action.index();
    const auto add = [&](const OperationField& field, const auto& member) {
      if (field.role != OperationField::Role::position) hash = key_of(hash, bits_of(member));
    };
    std::visit(
        [&](const auto& action) {
          if (!action.type.may_repeat) hash = key_of(hash, ++unique_);
          for_each_field(action, add);
        },
        operation_.action);
    return hash;
  }

  const Operation& latest() const { return operation_; }

  bool has_read = false;

 private:
  std::unique_ptr<OperationStream> stream_;
  Operation operation_;
  std::uint64_t unique_ = 0;
};

// Uses the failure function of Knuth, Morris and Pratt.
std::size_t shortest_period(const std::vector<std::uint64_t>& sample) {
  std::vector<std::size_t> border(sample.size());
  for (std::size_t i = 1, length = 0; i < sample.size(); border[i++] = length) {
    while (length > 0 && sample[i] != sample[length]) length = border[length - 1];
    if (sample[i] == sample[length]) ++length;
  }
  return sample.size() - border.back();
}

class RecordedLoop final : public OperationStream, public PeriodicStream {
 public:
  RecordedLoop(const Spool& spool, int thread)
      : spool_(spool), thread_(thread), stream_(spool.open(thread)) {}

  bool next(const Outcome& latest, Operation& operation) override {
    if (at_ == next_period_start_ && at_ < end_) {
      period_starts.push_back({.periods_done = (at_ - first_) / period_, .advances_reads = reads_});
      next_period_start_ += period_;
    }
    ++at_;
    return stream_->next(latest, operation);
  }

  double progress() const override { return stream_->progress(); }

  bool listen() override {
    const auto length = spool_.size(thread_);
    if (length < 2 * min_iterations) return false;
    std::vector<std::uint64_t> sample(std::min(length / 2, max_sample));
    const auto start = (length - std::ssize(sample)) / 2;
    Hashes hashes(spool_, thread_);
    for (std::int64_t i = 0; i < start; ++i) hashes.next();
    for (auto& one : sample) one = hashes.next().value();
    period_ = static_cast<std::int64_t>(shortest_period(sample));
    if (2 * period_ > std::ssize(sample)) return false;
    find_extent(sample, start);
    find_advances(start);
    return true;
  }

  std::int64_t periods_left(const LoopPeriod& /*loop_period*/) const override {
    return at_ <= first_ || at_ >= end_ ? 0 : (end_ - at_) / period_;
  }

  void skip(const LoopPeriod& /*loop_period*/, std::int64_t periods) override {
    Operation operation;
    for (auto left = periods * period_; left > 0; --left) stream_->next({}, operation);
    at_ += periods * period_;
    next_period_start_ += periods * period_;
  }

  std::vector<FileAdvance> advances(const LoopPeriod& /*loop_period*/) const override { return advances_; }

 private:
  // Each file call in the period may advance by its own distance. `start` lies within the repeating part.
  void find_advances(std::int64_t start) {
    Hashes hashes(spool_, thread_);
    for (std::int64_t i = 0; i < start; ++i) hashes.next();
    std::vector<Bytes> earlier(period_);
    std::set<std::pair<const FileSet*, Bytes>> paces;
    for (std::int64_t i = 0; i < 2 * period_ && hashes.next(); ++i) {
      const auto* access = std::get_if<op::FileAccess>(&hashes.latest().action);
      if (access == nullptr) continue;
      const Bytes before = std::exchange(earlier[i % period_], access->offset);
      if (i >= period_ && access->offset != before)
        paces.emplace(access->files, std::max(access->offset - before, before - access->offset));
    }
    for (const auto& [files, bytes] : paces) advances_.push_back({files, bytes});
  }

  void find_extent(const std::vector<std::uint64_t>& sample, std::int64_t start) {
    end_ = start;
    Hashes hashes(spool_, thread_);
    for (std::int64_t i = 0; const auto one = hashes.next(); ++i) {
      const bool recurs = *one == sample[((i - start) % period_ + period_) % period_];
      if (!recurs && i < start) first_ = i + 1;
      if (recurs && i == end_) ++end_;
    }
    next_period_start_ = first_;
    reads_ = hashes.has_read;
  }

  const Spool& spool_;
  int thread_;
  bool reads_ = false;
  std::vector<FileAdvance> advances_;
  std::unique_ptr<OperationStream> stream_;
  std::int64_t at_ = 0;  // This and the following members count operations.
  std::int64_t first_ = 0;
  std::int64_t end_ = 0;
  std::int64_t period_ = 1;
  std::int64_t next_period_start_ = -1;
};

}  // namespace

std::unique_ptr<OperationStream> open_with_loop_period(const Spool& spool, int thread) {
  return std::make_unique<RecordedLoop>(spool, thread);
}

}  // namespace forerun::traces
