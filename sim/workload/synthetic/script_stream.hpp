// Runs a script for one thread. The stream holds only its position in each enclosing list.
#pragma once

#include "core/prefetch.hpp"
#include "ops/loop_period.hpp"
#include "workload/synthetic/script.hpp"

namespace forerun::workload::synthetic {

class ScriptStream final : public OperationStream, public PeriodicStream {
 public:
  ScriptStream(const std::vector<Statement>& script, Context& context, Variables& variables, Rank rank,
               std::uint64_t seed)
      : context_(context),
        variables_(variables),
        state_{rank, Random(seed, rank)},
        frames_{{.list = &script}} {}

  bool next(const Outcome& latest, Operation& operation) override;
  double progress() const override;
  bool prefetch(int /*stage*/) const override {
    prefetch_bytes(frames_.data(), frames_.size() * sizeof(Frame));
    return false;
  }

  bool listen() override { return reports_periods_ = true; }
  std::int64_t periods_left(const LoopPeriod& loop_period) const override;
  std::vector<FileAdvance> advances(const LoopPeriod& loop_period) const override;
  void skip(const LoopPeriod& loop_period, std::int64_t periods) override;

  // Continues with another script after the current one has ended. Open files stay open.
  void restart(const std::vector<Statement>& script, TrainingPosition training) {
    frames_ = {{.list = &script}};
    state_.extras().training = training;
  }

  void reseed(std::uint64_t seed) { state_.random = Random(seed); }

 private:
  struct Frame {
    const std::vector<Statement>* list;
    const Statement* loop = nullptr;
    std::int64_t iteration = 0;
    std::int64_t count = 1;
    std::uint32_t position = 0;
    bool has_drawn = false;  // an action within the frame has drawn a random number
  };

  // How far the rank has read and written each of its files.
  using FileOffsets = std::vector<std::array<Bytes, 2>>;

  // The latest period start of one level.
  struct LatestPeriod {
    int level;
    std::int64_t serial = 0;
    const Statement* loop = nullptr;
    LoopPeriodicity::PeriodicRange range{};
    Random at_latest;
    Random at_previous;
    FileOffsets offsets;  // at the latest period start
    FileOffsets moved;    // during the period before
  };

  void set_variables(const Outcome& latest);
  double& counter_of(const Frame& frame) { return variables_.counters[frame.loop->enclosing_loops]; }
  bool begin(const Statement& statement);
  bool next_iteration(Frame& frame, Operation& operation);
  void record_offsets(LatestPeriod& latest, bool follows_another) const;
  void record_period_start(const Frame& frame);
  std::size_t frame_of(const LoopPeriod& loop_period) const;

  Context& context_;
  Variables& variables_;
  RankState state_;
  std::vector<Frame> frames_;
  std::int64_t part_ = 0;
  double random_ = 0;
  std::vector<LatestPeriod> latest_;
  bool reports_periods_ = false;
};

}  // namespace forerun::workload::synthetic
