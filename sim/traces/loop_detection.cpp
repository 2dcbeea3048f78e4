#include "traces/loop_detection.hpp"

#include <optional>
#include <set>

#include "core/prefetch.hpp"
#include "ops/field_bits.hpp"
#include "ops/loop_period.hpp"

namespace forerun::traces {
namespace {

constexpr std::int64_t max_sample = 1 << 16;  // in operations; a period is at most half as long

// Yields a hash of each operation, without its position in a file or a loop. An operation that must not be
// fast-forwarded gets a hash that no other has.
class OperationHasher {
 public:
  OperationHasher(const Spool& spool, int thread) : stream_(spool.open(thread)) {}

  std::optional<std::uint64_t> next() {
    if (!stream_->next({}, operation_)) return std::nullopt;
    if (const auto* access = std::get_if<op::FileAccess>(&operation_.action)) has_read |= !access->writes;
    std::uint64_t hash = operation_.action.index();
    std::uint64_t salt = mix(hash);  // Each field has its own, so that the fields are mixed side by side.
    const auto add = [&](const OperationField& field, const auto& member) {
      if (field.role != OperationField::Role::position)
        hash += mix(bits_of(member) + (salt += 0x9E3779B97F4A7C15U));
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
    if (position_ == next_period_start_ && position_ < loop_end_) {
      period_starts.push_back(
          {.periods_done = (position_ - loop_begin_) / period_, .advances_reads = reads_});
      next_period_start_ += period_;
    }
    ++position_;
    return stream_->next(latest, operation);
  }

  double progress() const override { return stream_->progress(); }

  bool prefetch(int stage) const override {
    constexpr std::size_t reader_size = 64;  // the part that every operation needs
    if (stage == 0) prefetch_bytes(stream_.get(), reader_size);
    return stage == 0 || stream_->prefetch(stage - 1);
  }

  bool listen() override {
    const auto length = spool_.size(thread_);
    if (length < 2 * min_iterations) return false;
    std::vector<std::uint64_t> sample(std::min(length / 2, max_sample));
    const auto start = (length - std::ssize(sample)) / 2;
    OperationHasher hashes(spool_, thread_);
    for (std::int64_t i = 0; i < start; ++i) hashes.next();
    for (auto& operation_hash : sample) operation_hash = hashes.next().value();
    period_ = static_cast<std::int64_t>(shortest_period(sample));
    if (2 * period_ > std::ssize(sample)) return false;
    find_loop_bounds(sample, start);
    find_advances(start);
    return true;
  }

  std::int64_t periods_left(const LoopPeriod& /*loop_period*/) const override {
    return position_ <= loop_begin_ || position_ >= loop_end_ ? 0 : (loop_end_ - position_) / period_;
  }

  void skip(const LoopPeriod& /*loop_period*/, std::int64_t periods) override {
    Operation operation;
    for (auto left = periods * period_; left > 0; --left) stream_->next({}, operation);
    position_ += periods * period_;
    next_period_start_ += periods * period_;
  }

  std::vector<FileAdvance> advances(const LoopPeriod& /*loop_period*/) const override { return advances_; }

 private:
  // Each file call in the period may advance by its own distance. `start` lies within the repeating part.
  void find_advances(std::int64_t start) {
    OperationHasher hashes(spool_, thread_);
    for (std::int64_t i = 0; i < start; ++i) hashes.next();
    std::vector<Bytes> earlier(period_);
    std::set<std::pair<const FileSet*, Bytes>> strides;
    for (std::int64_t i = 0; i < 2 * period_ && hashes.next(); ++i) {
      const auto* access = std::get_if<op::FileAccess>(&hashes.latest().action);
      if (access == nullptr) continue;
      const Bytes before = std::exchange(earlier[i % period_], access->offset);
      if (i >= period_ && access->offset != before)
        strides.emplace(access->files, std::max(access->offset - before, before - access->offset));
    }
    for (const auto& [files, bytes] : strides) advances_.push_back({files, bytes});
  }

  void find_loop_bounds(const std::vector<std::uint64_t>& sample, std::int64_t start) {
    loop_end_ = start;
    OperationHasher hashes(spool_, thread_);
    for (std::int64_t i = 0; const auto operation_hash = hashes.next(); ++i) {
      const bool recurs = *operation_hash == sample[((i - start) % period_ + period_) % period_];
      if (!recurs && i < start) loop_begin_ = i + 1;
      if (recurs && i == loop_end_) ++loop_end_;
    }
    next_period_start_ = loop_begin_;
    reads_ = hashes.has_read;
  }

  const Spool& spool_;
  int thread_;
  bool reads_ = false;
  std::vector<FileAdvance> advances_;
  std::unique_ptr<OperationStream> stream_;
  std::int64_t position_ = 0;  // This and the following members count operations.
  std::int64_t loop_begin_ = 0;
  std::int64_t loop_end_ = 0;
  std::int64_t period_ = 1;
  std::int64_t next_period_start_ = -1;
};

}  // namespace

std::unique_ptr<OperationStream> open_with_loop_period(const Spool& spool, int thread) {
  return std::make_unique<RecordedLoop>(spool, thread);
}

}  // namespace forerun::traces
