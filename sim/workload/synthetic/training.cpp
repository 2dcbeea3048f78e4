#include "workload/synthetic/training.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "core/arithmetic.hpp"
#include "core/generator.hpp"
#include "core/text.hpp"
#include "workload/synthetic/script_stream.hpp"

namespace forerun::workload::synthetic {
namespace {

using Of = op::Mark::Of;

constexpr Parameter<double> samples{
    "samples", required,
    "Number of samples in one epoch, over all ranks; an incomplete last batch is dropped", Range{1, 1e15}};
constexpr Parameter<int> batch{"batch", required, "Number of samples that one rank processes in one step",
                               positive};
constexpr Parameter<int> epochs{"epochs", "1", "Number of passes over the samples", positive};
constexpr Parameter<int> workers{
    "workers", "0", "Number of loader workers of each rank; with 0, the rank loads its own samples",
    Range{0, 1024}};
constexpr Parameter<int> prefetch{"prefetch", "2", "Number of batches that each worker may load ahead",
                                  positive};
constexpr Parameter<std::string> shuffle{"shuffle", "true",
                                         "How each epoch shuffles the samples: over all ranks (true), within "
                                         "each rank's share (local), or not at all (false)",
                                         "true local false"};
constexpr Parameter<bool> resample{
    "resample", "false",
    "Whether each epoch draws new random patches; otherwise a sample always reads the same patches"};
constexpr Parameter<double> min_window{"window", no_default,
                                       "Minimum number of steps to simulate in each epoch, from which the "
                                       "rest is extrapolated; all steps by default",
                                       Range{1, 1e15}};
constexpr Parameter<Node> load{"load", required,
                               "Steps that load one sample; they may use sample, step and epoch"};
constexpr Parameter<Node> step{"step", required, "Steps that process one batch; they may use step and epoch"};
constexpr Parameter<Node> after_epoch{"after_epoch", no_default,
                                      "Steps that run after each epoch, such as a checkpoint"};

// The semaphores of one loader worker.
enum Semaphore : Label { epoch_start, batch_ready, queue_slot };
constexpr Label semaphores_per_worker = 3;

Label semaphore_of(int worker, Semaphore semaphore) {
  return semaphores_per_worker * Label{worker} + semaphore;
}

// Returns one element of a permutation of 0 to count - 1, without a table. A Feistel network is applied until
// the result is in range.
std::int64_t permute_index(std::int64_t position, std::int64_t count, std::uint64_t key) {
  const auto half = (static_cast<unsigned>(std::bit_width(static_cast<std::uint64_t>(count))) + 1) / 2;
  const auto mask = (std::uint64_t{1} << half) - 1;
  auto value = static_cast<std::uint64_t>(position);
  for (bool is_in_range = false; !is_in_range; is_in_range = value < static_cast<std::uint64_t>(count)) {
    for (int round = 0; round < 4; ++round)
      value = (value & mask) << half | ((value >> half ^ key_of(key, round, value & mask)) & mask);
  }
  return static_cast<std::int64_t>(value);
}

}  // namespace

const Schema training_schema{
    "training",
    "workload.training",
    "A training loop whose batches come from loader workers",
    {samples, batch, epochs, workers, prefetch, shuffle, resample, min_window, load, step, after_epoch}};

class Training::Stream : public OperationStream {
 public:
  static constexpr int trainer = -1;

  Stream(const Training& plan, const std::vector<Statement>& before, Rank rank, int worker,
         std::uint64_t seed)
      : plan_(plan),
        rank_(rank),
        seed_(seed),
        script_(before, plan.context_, plan.variables_, rank, seed),
        operations_(worker == trainer ? train() : run_loader(worker)) {}

  bool next(const Outcome& latest, Operation& operation) override {
    while (!has_ended_) {
      if (runs_script_ && script_.next(latest, operation)) return true;
      runs_script_ = false;
      const auto* action = operations_.next();
      has_ended_ = action == nullptr;
      if (has_ended_ || runs_script_) continue;
      operation = {*action, plan_.where_};
      return true;
    }
    return false;
  }

  double progress() const override { return progress_; }

 private:
  using Actions = Generator<Operation::Action>;

  // Selects a script, which runs when the returned action is yielded.
  Operation::Action run(const std::vector<Statement>& script, int epoch, std::int64_t pos,
                        std::int64_t sample = 0) {
    script_.restart(script,
                    {static_cast<double>(epoch), static_cast<double>(pos), static_cast<double>(sample)});
    runs_script_ = true;
    return {};
  }

  Operation::Action load_sample(int epoch, std::int64_t pos, int member) {
    const auto sample = plan_.sample_at(rank_, pos * plan_.batch_ + member, epoch, seed_);
    script_.reseed(key_of(seed_, sample, plan_.resamples_ ? epoch : 0));
    return run(plan_.load_, epoch, pos, sample);
  }

  op::Signal signal(int worker, Semaphore semaphore) {
    semaphore_ = semaphore_of(worker, semaphore);
    return {{&semaphore_, 1}};
  }

  Actions train() {
    const int loaders = plan_.workers_;
    const auto steps = plan_.window.steps;
    const auto round = plan_.window.round;
    const auto warm_up = plan_.window.warm_up;
    const auto count = plan_.window.simulated();
    runs_script_ = true;
    co_yield Operation::Action();
    for (int epoch = 0; epoch < plan_.epochs_; ++epoch) {
      co_yield op::Mark{Of::weight, plan_.weight_at(0)};
      for (int worker = 0; worker < loaders; ++worker) co_yield signal(worker, epoch_start);
      for (std::int64_t i = 0; i < count; ++i) {
        progress_ = (epoch + static_cast<double>(i) / static_cast<double>(count)) / plan_.epochs_;
        if (count < steps && i == warm_up) co_yield op::Mark{Of::weight, plan_.weight_at(i)};
        if (count < steps && i >= warm_up && (i - warm_up) % round == 0)
          co_yield op::Mark{i == warm_up ? Of::window_start : Of::window_round};
        co_yield op::Mark{Of::data_stall_begin};
        for (int member = 0; loaders == 0 && member < plan_.batch_; ++member)
          co_yield load_sample(epoch, i, member);
        if (loaders > 0) {
          const auto worker = static_cast<int>(i % loaders);
          co_yield op::Await{semaphore_of(worker, batch_ready), 1, Category::io};
          if (i + std::int64_t{loaders} * plan_.prefetch_ < count) co_yield signal(worker, queue_slot);
        }
        co_yield op::Mark{Of::data_stall_end};
        script_.reseed(key_of(seed_, rank_, epoch, i));
        co_yield run(plan_.step_, epoch, i);
      }
      if (count < steps) {
        co_yield op::Mark{Of::window_round};
        co_yield op::Mark{Of::window_end,
                          static_cast<double>(steps - count) / static_cast<double>(count - warm_up)};
      }
      co_yield op::Mark{Of::weight, 1};
      co_yield run(plan_.after_epoch_, epoch, steps);
      co_yield op::Mark{Of::epoch_end};
    }
  }

  Actions run_loader(int worker) {
    const auto count = plan_.window.simulated();
    double weight = 0;
    for (int epoch = 0; epoch < plan_.epochs_; ++epoch) {
      co_yield op::Await{semaphore_of(worker, epoch_start)};
      for (std::int64_t i = worker; i < count; i += plan_.workers_) {
        progress_ = (epoch + static_cast<double>(i) / static_cast<double>(count)) / plan_.epochs_;
        if (weight != plan_.weight_at(i)) co_yield op::Mark{Of::weight, weight = plan_.weight_at(i)};
        if (i / plan_.workers_ >= plan_.prefetch_) co_yield op::Await{semaphore_of(worker, queue_slot)};
        for (int member = 0; member < plan_.batch_; ++member) co_yield load_sample(epoch, i, member);
        co_yield signal(worker, batch_ready);
      }
    }
  }

  const Training& plan_;
  Rank rank_;
  std::uint64_t seed_;
  ScriptStream script_;
  bool runs_script_ = false;
  bool has_ended_ = false;
  double progress_ = 0;
  Label semaphore_ = 0;
  Actions operations_;
};

Training::Training(const Section& workload, Context& context, Variables& variables, ProgramFacts& facts)
    : context_(context), variables_(variables) {
  const auto section = workload.child("training").expect({&training_schema});
  where_ = section.node().place();
  samples_ = std::llround(section.get(samples));
  batch_ = section.get(batch);
  epochs_ = section.get(epochs);
  facts.loader_workers = workers_ = section.get(workers);
  prefetch_ = section.get(prefetch);
  const auto order = section.get(shuffle);
  shuffle_ = order == "true" ? Shuffle::global : order == "local" ? Shuffle::local : Shuffle::none;
  resamples_ = section.get(resample);
  window.steps = samples_ / batch_ / context.ranks;
  if (window.steps == 0)
    section.fail(samples, fmt::format("is less than one batch of {} on each of {}", batch_,
                                      format_count(context.ranks, "rank")));

  Scope scope = workload.scope();
  scope.define("epoch", &variables.training.epoch, where_);
  scope.define("step", &variables.training.step, where_);
  const auto compile = [&](const Parameter<Node>& list) {
    return compile_script(workload.subsection(workload.node(), "", scope), section.get(list), context,
                          variables);
  };
  step_ = compile(step);
  if (section.has(after_epoch)) after_epoch_ = compile(after_epoch);
  scope.define("sample", &variables.training.sample, where_);
  load_ = compile(load);
  plan_window(section, scope);

  for (const auto& files : context.files) {
    const bool moves_samples = shuffle_ == Shuffle::global && context.ranks > 1;
    if (files.staging == FileSet::Staging::patches && (resamples_ || moves_samples))
      facts.warnings.push_back(fmt::format("the staged patches of {} are seldom read again, since {}",
                                           files.name,
                                           resamples_ ? "each epoch draws new ones"
                                                      : "each epoch shuffles the samples to other ranks; "
                                                        "training.shuffle: local keeps them on their rank"));
    if (files.staging == FileSet::Staging::share && moves_samples)
      facts.warnings.push_back(fmt::format(
          "each node stages only its share of {}, which needs training.shuffle: local", files.name));
  }
}

// The window holds whole rounds of the workers, and whole periods of anything that depends on the step
// number. If steps differ without a period, such as a checkpoint at one step, all steps are simulated.
void Training::plan_window(const Section& section, const Scope& scope) {
  window.make_whole();
  if (!section.has(min_window)) return;
  const std::int64_t requested_steps = std::llround(section.get(min_window));
  const Node load_steps = section.get(load);
  const Node batch_steps = section.get(step);
  const auto period =
      std::lcm(period_of_work(load_steps, scope, "step"), period_of_work(batch_steps, scope, "step"));
  if (period == 0 || period > window.steps || period_of_work(load_steps, scope, "sample") != 1) return;
  const std::int64_t loaders = std::max(workers_, 1);
  has_periodic_steps_ = period > 1;
  window.appends = appends_to_files(load_steps) || appends_to_files(batch_steps);
  window.loads_overlap = may_read_again(load_steps);
  window.steps_overlap =
      may_read_again(batch_steps) || (section.has(after_epoch) && may_read_again(section.get(after_epoch)));
  window.allocates = allocates_gpu_memory(load_steps) || allocates_gpu_memory(batch_steps);
  window.uses_streams = uses_streams(batch_steps);
  window.round = std::lcm(period, loaders);
  // The warm-up covers the first batches, which come late because the workers start together. The window must
  // also be long enough to drain the prefetch queue.
  window.warm_up = workers_ + (has_periodic_steps_ ? wrap(window.steps - workers_, window.round) : 0);
  window.rounds = std::max<std::int64_t>(
      2, divide_up(std::max(requested_steps, (prefetch_ + 2) * loaders) - workers_, window.round));
}

// Returns how many calls each call of this step represents. Periodic steps are counted exactly. Otherwise all
// steps have the same weight, so that a sample takes the same space in a cache whenever it is read.
double Training::weight_at(std::int64_t pos) const {
  const auto exact = has_periodic_steps_ && !window.is_whole() ? window.warm_up : 0;
  return pos < exact
             ? 1
             : static_cast<double>(window.steps - exact) / static_cast<double>(window.simulated() - exact);
}

// The samples of a window are runs of one batch, spread over the whole dataset.
std::int64_t Training::sample_at(Rank rank, std::int64_t position, int epoch, std::uint64_t seed) const {
  const auto samples_per_rank = window.simulated() * batch_;
  const auto sample_count = window.is_whole() ? samples_ : samples_per_rank * context_.ranks;
  const auto sample_index =
      shuffle_ == Shuffle::global
          ? permute_index(rank * samples_per_rank + position, sample_count, key_of(seed, epoch))
          : rank * samples_per_rank + (shuffle_ == Shuffle::local ? permute_index(position, samples_per_rank,
                                                                                  key_of(seed, epoch, rank))
                                                                  : position);
  if (window.is_whole()) return sample_index;
  const auto run = shuffle_ == Shuffle::none ? samples_per_rank : batch_;
  const auto stride = samples_ / (sample_count / run);
  // Each run is shifted at random, because evenly spaced runs could all fall on the same few storage targets.
  const auto shift = static_cast<std::int64_t>(key_of(seed, sample_index / run) % (stride / run)) * run;
  return sample_index / run * stride + shift + sample_index % run;
}

std::vector<std::unique_ptr<OperationStream>> Training::open(const std::vector<Statement>& before, Rank rank,
                                                             std::uint64_t seed) const {
  std::vector<std::unique_ptr<OperationStream>> threads;
  for (int worker = Stream::trainer; worker < workers_; ++worker)
    threads.push_back(std::make_unique<Stream>(*this, before, rank, worker, seed));
  return threads;
}

}  // namespace forerun::workload::synthetic
