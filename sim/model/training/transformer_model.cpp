#include "model/training/transformer_model.hpp"

#include <fmt/format.h>

#include "core/text.hpp"
#include "model/gpu/gpu_model.hpp"
#include "model/nccl/nccl_model.hpp"

namespace forerun::model {
namespace {

namespace step_statistic {
using enum Statistic::Unit;

constexpr Statistic of(std::string_view name, Statistic::Unit unit, std::string_view column = {}) {
  return {.name = name, .unit = unit, .column = column, .across_jobs = Statistic::Combination::maximum};
}

constexpr auto tokens = of("transformer.tokens_per_s", ratio, "tokens_per_s");
constexpr auto mfu = of("transformer.mfu", ratio, "mfu");
constexpr auto kernels = of("transformer.kernels_s", seconds);
constexpr auto bubble = of("transformer.bubble_s", seconds, "bubble_s");
constexpr std::array exposed{
    of("transformer.exposed_s.tensor", seconds), of("transformer.exposed_s.pipeline", seconds),
    of("transformer.exposed_s.context", seconds), of("transformer.exposed_s.expert", seconds),
    of("transformer.exposed_s.data", seconds)};
constexpr auto host = of("transformer.host_s", seconds);
constexpr auto data_stall = of("transformer.data_stall_s", seconds);
constexpr auto checkpoint_size = of("transformer.checkpoint.bytes", bytes);
constexpr auto checkpoint_stall = of("transformer.checkpoint.stall_s", seconds, "checkpoint_stall_s");
constexpr auto checkpoint_write = of("transformer.checkpoint.write_s", seconds);
constexpr auto days = of("transformer.days", ratio, "days");
constexpr auto cost = of("transformer.cost", ratio, "training_cost");
constexpr auto parameters = of("transformer.parameters", count);
constexpr auto model_flops = of("transformer.model_flops", ratio);
constexpr std::array layout{of("transformer.layout.tensor", count, "tensor"),
                            of("transformer.layout.pipeline", count, "pipeline"),
                            of("transformer.layout.virtual_stages", count, "virtual_stages"),
                            of("transformer.layout.context", count, "context"),
                            of("transformer.layout.expert", count, "expert"),
                            of("transformer.layout.data", count, "replicas"),
                            of("transformer.layout.micro_batch", count, "micro_batch"),
                            of("transformer.layout.zero", count, "zero")};
constexpr auto recompute = of("transformer.layout.recompute", text);
constexpr std::array memory{
    of("transformer.memory_bytes.weights", bytes), of("transformer.memory_bytes.gradients", bytes),
    of("transformer.memory_bytes.optimiser", bytes), of("transformer.memory_bytes.activations", bytes),
    of("transformer.memory_bytes.buffers", bytes)};
}  // namespace step_statistic

constexpr std::array parallelism_names{"tensor", "pipeline", "context", "expert", "data"};

}  // namespace

const ModelType TransformerModel::type{};

TransformerModel::TransformerModel(JobContext& job)
    : job_(job),
      facts_(job.facts.transformer.get()),
      streams_(job.get<GpuModel>().streams),
      nccl_(job.get<NcclModel>()) {
  if (facts_ == nullptr) return;
  ranks_.resize(job.placement.ranks());
  write_began_.resize(ranks_.size());
  streams_.watch_waits(compute_stream, std::bind_front(&TransformerModel::count_wait, this));
}

// A wait for another pipeline stage is communication while the data moves, and a bubble until then.
void TransformerModel::count_wait(Rank rank, const Operation::Action& action, Seconds time) {
  const auto* call = std::get_if<op::GpuCollective>(&action);
  const auto parallelism = call != nullptr ? facts_->communicators.at(call->communicator->id())
                                           : parallelism_of_event(std::get<op::GpuSync>(action).event);
  const Seconds exposed =
      parallelism == Parallelism::pipeline ? std::min(time, nccl_.latest_transfer(rank)) : time;
  const double weight = ranks_[rank].weight;
  sums_.exposed.at(static_cast<std::size_t>(parallelism)) += exposed * weight;
  sums_.bubble += (time - exposed) * weight;
}

Seconds TransformerModel::kernel_time(Rank rank) const {
  return streams_.busy(rank) - streams_.nccl_only_time(rank);
}

void TransformerModel::on_mark(Thread& thread, const op::Mark& mark) {
  using enum op::Mark::Of;
  if (facts_ == nullptr) return;
  const Rank rank = thread.rank();
  auto& state = ranks_[rank];
  const Seconds now = job_.engine.now();
  switch (mark.what) {
    case step_begin:
      state = {.weight = thread.weight() * job_.fold.multiplicity(rank),
               .began = now,
               .kernels_before = kernel_time(rank)};
      break;
    case step_end:
      sums_.step += (now - state.began) * state.weight;
      sums_.kernels += (kernel_time(rank) - state.kernels_before) * state.weight;
      rank_steps_ += state.weight;
      state.weight = 0;
      break;
    case data_stall_begin: state.stall_began = now; break;
    case data_stall_end: sums_.data_stall += (now - state.stall_began) * state.weight; break;
    case training_end: trained_ = now; break;
    case checkpoint_begin:
      state.began = now;
      first_checkpoint_ = std::min(first_checkpoint_, now);
      break;
    case checkpoint_end:
      checkpoint_stalls_ += now - state.began;
      ++checkpoints_;
      break;
    case write_begin: write_began_[rank] = now; break;
    case write_end: longest_write_ = std::max(longest_write_, now - write_began_[rank]); break;
    default: break;
  }
}

bool TransformerModel::finish(Thread& /*thread*/) {
  ended_ = job_.engine.now();
  return true;
}

Seconds TransformerModel::StepTimes::host() const {
  Seconds rest = step - kernels - bubble - data_stall;
  for (const Seconds time : exposed) rest -= time;
  return std::max(rest, Seconds());
}

TransformerModel::StepTimes TransformerModel::mean_step() const {
  StepTimes mean = sums_;
  for (Seconds* time : {&mean.step, &mean.kernels, &mean.bubble, &mean.data_stall})
    *time = *time / rank_steps_;
  for (Seconds& time : mean.exposed) time = time / rank_steps_;
  return mean;
}

// In a longer run, the last write would go on beside as many steps as came before the first checkpoint. The
// next checkpoint would wait for the rest of it.
Seconds TransformerModel::wait_for_last_write() const {
  return std::max(ended_ - trained_ - (first_checkpoint_ - job_.began), Seconds());
}

Seconds TransformerModel::checkpoint_stall() const {
  return (checkpoint_stalls_ + wait_for_last_write() * job_.placement.ranks()) / checkpoints_;
}

// The time to train follows from the whole run, so that it includes the checkpoints.
TransformerModel::Throughput TransformerModel::throughput() const {
  constexpr Seconds hour{3600};
  const Seconds step = mean_step().step;
  const int gpus = job_.placement.ranks();
  const FlopRate per_gpu = facts_->model_flops / step / gpus;
  Throughput rates{facts_->tokens_per_step / step.value(), per_gpu,
                   per_gpu / job_.first_node().gpu.datasheet.speed_at(facts_->precision)};
  if (const auto budget = facts_->token_budget) {
    const double hours = (trained_ - job_.began + wait_for_last_write()) / hour / facts_->steps *
                         (*budget / facts_->tokens_per_step);
    rates.days = hours / 24;
    if (const auto price = facts_->gpu_hour_price) rates.cost = hours * gpus * *price;
  }
  return rates;
}

const MemoryUse& TransformerModel::fullest_stage() const {
  return *std::ranges::max_element(facts_->memory, {}, &MemoryUse::total);
}

// A run has one set of these statistics, so they describe the first job that trains a transformer.
void TransformerModel::add_statistics(Statistics& statistics) const {
  namespace key = step_statistic;
  if (rank_steps_ == 0 || statistics[statistic::transformer_step] > 0) return;
  const auto add = [&](const Statistic& statistic, double value) { statistics.add(statistic, value, true); };
  const auto times = mean_step();
  const auto rates = throughput();
  add(statistic::transformer_step, times.step.value());
  add(statistic::transformer_tokens, facts_->tokens_per_step * facts_->steps);
  add(key::tokens, rates.tokens_per_second);
  add(key::mfu, rates.mfu);
  add(key::kernels, times.kernels.value());
  add(key::bubble, times.bubble.value());
  for (std::size_t i = 0; const Seconds time : times.exposed) add(key::exposed.at(i++), time.value());
  add(key::host, times.host().value());
  add(key::data_stall, times.data_stall.value());
  if (checkpoints_ > 0) {
    add(key::checkpoint_size, facts_->checkpoint_size.value());
    add(key::checkpoint_stall, checkpoint_stall().value());
    add(key::checkpoint_write, longest_write_.value());
  }
  if (rates.days) add(key::days, *rates.days);
  if (rates.cost) add(key::cost, *rates.cost);
  add(key::parameters, facts_->parameters);
  add(key::model_flops, facts_->model_flops.value());
  const auto& [tensor, pipeline, virtual_stages, context, expert, micro_batch, zero] = facts_->layout;
  for (std::size_t i = 0; const int size : {tensor, pipeline, virtual_stages, context, expert,
                                            facts_->replicas, micro_batch, zero})
    add(key::layout.at(i++), size);
  statistics.set_text(key::recompute, facts_->recompute);
  statistics.set_text(statistic::transformer_layout, facts_->layout_text);
  const auto& [weights, gradients, optimiser, activations, buffers] = fullest_stage();
  for (std::size_t i = 0; const Bytes size : {weights, gradients, optimiser, activations, buffers})
    add(key::memory.at(i++), size.value());
}

std::string TransformerModel::describe_step() const {
  const auto times = mean_step();
  std::vector<std::string> parts;
  const auto add = [&](Seconds time, const std::string& what) {
    if (time >= times.step * 0.001) parts.push_back(fmt::format("{} {}", to_string(time), what));
  };
  add(times.kernels, "in kernels");
  add(times.bubble, "in the pipeline bubble");
  for (std::size_t i = 0; const Seconds time : times.exposed)
    add(time, fmt::format("in exposed {}-parallel communication", parallelism_names.at(i++)));
  add(times.host(), "waiting for the host");
  add(times.data_stall, "waiting for data");
  return fmt::format("A GPU spends {}.", join_words(parts));
}

void TransformerModel::explain(const Result& /*result*/, Findings& findings) const {
  if (rank_steps_ == 0) return;
  const auto add = [&](const char* label, const std::string& text) {
    findings.summary_lines.push_back({label, job_.machine.jobs > 1 ? job_.name + ": " + text : text});
  };
  const auto rates = throughput();
  const auto times = mean_step();
  add("Step", fmt::format("{}, with {} tokens/s and {} on each GPU, which is an MFU of {:.1f}%.",
                          to_string(times.step), format_integer(std::llround(rates.tokens_per_second)),
                          to_string(rates.per_gpu), 100 * rates.mfu));
  add("In a step", describe_step());
  add("Model", facts_->model_text + ".");
  add("Layout", facts_->layout_text + ".");
  if (!facts_->search_outcome.empty()) add("Search", facts_->search_outcome);
  add("GPU memory", fmt::format("{} of {} on the fullest GPU: {}.", to_string(fullest_stage().total()),
                                to_string(job_.first_node().gpu.memory), fullest_stage().by_kind()));
  if (checkpoints_ > 0)
    add("Checkpoint",
        fmt::format("{} stops the training for {}, and is written in {}.", to_string(facts_->checkpoint_size),
                    to_string(checkpoint_stall()), to_string(longest_write_)));
  if (rates.days)
    add("To train", fmt::format("{} tokens take {:.4g} days without failures{}.",
                                format_integer(std::llround(facts_->token_budget.value())), *rates.days,
                                rates.cost ? ", and cost " + format_integer(std::llround(*rates.cost)) : ""));
  if (const double share = times.host() / times.step; share > 0.1)
    findings.notes.push_back(
        {fmt::format("The GPUs wait for the host in {:.0f}% of a step. The host's costs are the framework's, "
                     "and do not change with the "
                     "processor. A larger micro-batch or less tensor parallelism makes the kernels longer.",
                     100 * share),
         share * error_of_unmeasured_values});
}

}  // namespace forerun::model
