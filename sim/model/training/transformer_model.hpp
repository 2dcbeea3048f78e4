// Measures the steps of a transformer's training run: their time, and what the GPUs wait for in them.
#pragma once

#include "model/job_context.hpp"

namespace forerun::model {

class GpuStreams;
class NcclModel;

namespace statistic {
inline constexpr Statistic transformer_step{
    .name = "transformer.step_s", .unit = Statistic::Unit::seconds, .column = "step_s"};
inline constexpr Statistic transformer_tokens{.name = "transformer.tokens",
                                              .column = "tokens"};  // of the run
inline constexpr Statistic transformer_layout{"transformer.layout.text", Statistic::Unit::text};
}  // namespace statistic

class TransformerModel final : public Model {
 public:
  static const ModelType type;
  explicit TransformerModel(JobContext& job);

  void on_mark(Thread& thread, const op::Mark& mark) override;
  bool finish(Thread& thread) override;
  void add_statistics(Statistics& statistics) const override;
  void explain(const Result& result, Findings& findings) const override;

 private:
  struct RankState {
    double weight = 0;  // the steps of all ranks that the current step represents, or 0 between steps
    Seconds began;      // the start of the current step or checkpoint
    Seconds stall_began;
    Seconds kernels_before;
  };

  // The times of a step, as sums or means over steps and ranks.
  struct StepTimes {
    Seconds step;
    Seconds kernels;
    Seconds bubble;
    Seconds data_stall;
    std::array<Seconds, parallelisms> exposed{};

    // The GPU has nothing to run, because the host has not launched it yet.
    Seconds host() const;
  };

  struct Throughput {
    double tokens_per_second = 0;
    FlopRate per_gpu;
    double mfu = 0;
    std::optional<double> days;
    std::optional<double> cost;
  };

  void count_wait(Rank rank, const Operation::Action& action, Seconds time);
  Seconds kernel_time(Rank rank) const;
  StepTimes mean_step() const;
  Throughput throughput() const;
  Seconds wait_for_last_write() const;
  Seconds checkpoint_stall() const;
  const MemoryUse& fullest_stage() const;
  std::string describe_step() const;

  JobContext& job_;
  const TransformerFacts* facts_;
  GpuStreams& streams_;
  const NcclModel& nccl_;
  std::vector<RankState> ranks_;

  StepTimes sums_;
  double rank_steps_ = 0;  // the steps of all ranks together
  double checkpoints_ = 0;
  Seconds checkpoint_stalls_;
  Seconds longest_write_;
  std::vector<Seconds> write_began_;  // by rank
  Seconds first_checkpoint_ = Seconds::infinite();
  Seconds trained_;
  Seconds ended_;
};

}  // namespace forerun::model
