#include "workload/transformer/run.hpp"

#include <cmath>
#include <set>

#include "core/generator.hpp"
#include "ops/field_bits.hpp"

namespace forerun::workload::transformer {
namespace {

// What a thread does next, in the order that all threads of a rank share.
struct Event {
  enum class Kind : std::uint8_t { step, checkpoint, mark };

  Kind kind = Kind::mark;
  double weight = 1;  // the number of steps that a step represents
  op::Mark mark;
};

// Between two checkpoints, the first steps are a window that also represents the steps that are left out. A
// background checkpoint comes early, so that further steps run while it is written.
Generator<Event> events_of(const RunSettings& settings) {
  using Of = op::Mark::Of;
  const auto& window = settings.window;
  for (std::int64_t done = 0; done < settings.steps; done += window.steps) {
    const auto steps = std::min(window.steps, settings.steps - done);
    const bool saves = settings.checkpoints && steps == settings.checkpoints->every;
    const bool overlaps = saves && settings.checkpoints->is_in_background;
    const auto sampled = window.simulated();
    const auto skipped = std::max<std::int64_t>(steps - (overlaps ? 2 : 1) * sampled, 0);
    const auto before = skipped > 0 ? sampled : overlaps ? std::min<std::int64_t>(steps - 1, 1) : steps;
    const double repeats = skipped > 0 ? static_cast<double>(skipped) / static_cast<double>(before) : 0;
    if (skipped > 0) co_yield {.mark = {Of::window_start}};
    for (std::int64_t step = 0; step < before; ++step) {
      co_yield {Event::Kind::step, 1 + repeats};
      if (skipped > 0) co_yield {.mark = {Of::window_round}};
    }
    if (skipped > 0) co_yield {.mark = {Of::window_reach}};
    if (saves) co_yield {Event::Kind::checkpoint};
    for (auto step = before + skipped; step < steps; ++step) co_yield {Event::Kind::step};
    if (skipped > 0) co_yield {.mark = {Of::window_end, repeats}};
  }
}

// Gives a call the communicator and the peer that it has for one member of its group.
void address_call(const Groups::Membership& membership, Operation::Action& action) {
  const auto& [communicator, position, callers] = membership;
  if (auto* collective = std::get_if<op::GpuCollective>(&action)) {
    collective->communicator = communicator;
    collective->callers = callers;
  } else if (auto* message = std::get_if<op::GpuMessage>(&action)) {
    message->communicator = communicator;
    message->peer = communicator->rank_at(wrap(position + message->peer, communicator->size()));
  }
}

std::vector<const Call*> distinct_communication(const std::vector<PlannedBlock>& step) {
  std::vector<const Call*> calls;
  std::set<const Block*> seen_blocks;
  std::set<std::uint64_t> seen_calls;
  for (const auto& planned : step) {
    if (!seen_blocks.insert(planned.block).second) continue;
    for (const Call& call : *planned.block) {
      const auto* collective = std::get_if<op::GpuCollective>(&call.action);
      const auto* message = std::get_if<op::GpuMessage>(&call.action);
      if (collective == nullptr && message == nullptr) continue;
      const auto key = collective != nullptr
                           ? hash_values(call.group, collective->kind, collective->bytes)
                           : hash_values(call.group, message->peer, message->bytes, message->sends);
      if (seen_calls.insert(key).second) calls.push_back(&call);
    }
  }
  return calls;
}

// The semaphores of a rank. Each loader worker also has one for its next batch, from `first_worker` on.
enum Semaphore : Label { batch_loaded, checkpoint_staged, checkpoint_written, first_worker };

}  // namespace

// The operations of one thread. A whole step is yielded as a null operation, which the stream expands.
class Run::Script {
 public:
  using Actions = Generator<std::optional<Operation::Action>>;
  using Of = op::Mark::Of;

  Script(const Run& run, Rank rank, int instance)
      : run_(run),
        settings_(run.settings_),
        rank_(rank),
        instance_(instance),
        stage_(rank / run.setup_.stage_gpus()) {}

  // The stages that embed tokens or compute the loss read them, on the first rank of each tensor-parallel
  // group.
  int workers() const {
    const bool reads = rank_ % run_.setup_.tensor == 0 && (stage_ == 0 || stage_ == run_.setup_.pipeline - 1);
    return settings_.loading && reads ? std::min(settings_.loading->workers, run_.setup_.replica_batch()) : 0;
  }

  bool has_writer() const { return settings_.checkpoints && settings_.checkpoints->is_in_background; }

  // The workers load the next step's batch during this step.
  Actions main() {
    for (auto events = events_of(settings_); const Event* event = events.next();) {
      if (event->kind == Event::Kind::mark) co_yield event->mark;
      if (event->kind == Event::Kind::checkpoint) {
        for (auto actions = checkpoint(); const auto* action = actions.next();) co_yield *action;
      }
      if (event->kind != Event::Kind::step) continue;
      if (event->weight != 1) co_yield op::Mark{Of::weight, event->weight};
      co_yield op::Mark{Of::step_begin};
      for (int worker = 0; worker < workers(); ++worker) co_yield signal(first_worker + worker);
      co_yield std::nullopt;
      if (workers() > 0) {
        co_yield op::Mark{Of::data_stall_begin};
        co_yield op::Await{batch_loaded, workers(), Category::io};
        co_yield op::Mark{Of::data_stall_end};
      }
      // The next step would hold every rank up until the last batch has arrived.
      if (const auto call = settings_.loading ? barrier() : std::nullopt) {
        co_yield op::Mark{Of::data_stall_begin};
        co_yield *call;
        co_yield op::Mark{Of::data_stall_end};
      }
      co_yield op::Mark{Of::step_end};
      if (event->weight != 1) co_yield op::Mark{Of::weight, 1};
    }
    co_yield op::Mark{Of::training_end};
    if (has_writer() && checkpoints_ > 0) co_yield op::Await{checkpoint_written, 1, Category::io};
  }

  // Samples are shuffled, so each is one read at a random place. The ranks of a replica read the same ones.
  // Workers beyond the samples of one batch prepare later batches, and so share the CPU time.
  Actions worker(int number) {
    const auto& loading = settings_.loading.value();
    const auto& setup = run_.setup_;
    const int replica = rank_ % setup.stage_gpus() / (setup.tensor * setup.context);
    const double samples = std::max(std::floor(loading.files.size / loading.sample), 1.0);
    Random random(run_.seed_, key_of(replica, number, instance_));
    co_yield op::FileMetadata{&loading.files};
    for (auto events = events_of(settings_); const Event* event = events.next();) {
      if (event->kind != Event::Kind::step) continue;
      co_yield op::Await{first_worker + number};
      co_yield op::Mark{Of::weight, event->weight};
      for (int sample = number; sample < setup.replica_batch(); sample += workers()) {
        co_yield op::FileAccess{&loading.files, 0, loading.sample * std::floor(random.uniform() * samples),
                                loading.sample};
        if (loading.time > Seconds()) co_yield op::Compute{loading.time * workers() / loading.workers};
      }
      co_yield signal(batch_loaded);
    }
  }

  Actions writer() {
    for (auto events = events_of(settings_); const Event* event = events.next();) {
      if (event->kind != Event::Kind::checkpoint) continue;
      co_yield op::Await{checkpoint_staged};
      for (auto actions = write_shard(); const auto* action = actions.next();) co_yield *action;
      ++checkpoints_;
      co_yield signal(checkpoint_written);
    }
  }

 private:
  op::Signal signal(Label semaphore) {
    signalled_ = semaphore;
    return {std::span(&signalled_, 1)};
  }

  std::optional<op::GpuCollective> barrier() const {
    const auto world = run_.groups_.of(Group::world, rank_);
    if (world.communicator == nullptr) return std::nullopt;
    return op::GpuCollective{.communicator = world.communicator, .bytes = Bytes(4), .callers = world.callers};
  }

  Bytes shard_size() const {
    return Bytes(
        std::ceil(settings_.checkpoints.value().per_parameter.value() * run_.saved_parameters_[stage_]));
  }

  // Each rank copies its share to the host. One checkpoint is written at a time.
  Actions checkpoint() {
    co_yield op::Mark{Of::checkpoint_begin};
    if (has_writer() && checkpoints_ > 0) co_yield op::Await{checkpoint_written, 1, Category::io};
    co_yield op::Copy{.bytes = shard_size(), .to = op::Copy::To::host};
    if (has_writer()) {
      co_yield signal(checkpoint_staged);
    } else {
      for (auto actions = write_shard(); const auto* action = actions.next();) co_yield *action;
    }
    ++checkpoints_;
    if (const auto call = barrier()) co_yield *call;
    co_yield op::Mark{Of::checkpoint_end};
  }

  Actions write_shard() {
    const FileSet* files = &settings_.checkpoints.value().files;
    const auto index = checkpoints_ * run_.setup_.gpus + rank_;
    co_yield op::Mark{Of::write_begin};
    co_yield op::FileMetadata{.files = files, .index = index, .action = FileAction::create};
    co_yield op::FileAccess{.files = files, .index = index, .bytes = shard_size(), .writes = true};
    co_yield op::FileMetadata{.files = files, .index = index, .action = FileAction::sync};
    co_yield op::FileMetadata{.files = files, .index = index, .action = FileAction::close};
    co_yield op::Mark{Of::write_end};
  }

  const Run& run_;
  const RunSettings& settings_;
  Rank rank_;
  int instance_;
  int stage_;
  std::int64_t checkpoints_ = 0;
  Label signalled_ = 0;
};

// Yields a thread's script, and gives the calls of each step the rank's communicators and routed tokens.
class Run::RankStream final : public OperationStream {
 public:
  RankStream(const Run& run, Rank rank, int instance, const auto& start)
      : run_(run),
        script_(run, rank, instance),
        actions_(start(script_)),
        step_(run.plan_.of_stage(rank / run.setup_.stage_gpus())),
        block_(step_.size()) {
    for (int group = 0; group < group_kinds; ++group)
      groups_.at(group) = run.groups_.of(static_cast<Group>(group), rank);
  }

  bool next(const Outcome& /*latest*/, Operation& operation) override {
    operation.where = run_.settings_.where;
    if (block_ == step_.size()) {
      const auto* action = has_ended_ ? nullptr : actions_.next();
      has_ended_ = action == nullptr;
      if (has_ended_) return false;
      if (action->has_value()) {
        operation.action = **action;
        return true;
      }
      block_ = 0;
      ++steps_begun_;
    }
    const auto& [block, routing_key] = step_[block_];
    fill_in((*block)[call_], routing_key, operation.action);
    if (++call_ == block->size()) {
      call_ = 0;
      ++block_;
    }
    return true;
  }

  double progress() const override {
    const auto& settings = run_.settings_;
    const double steps = 1.0 * settings.steps * static_cast<double>(settings.window.simulated()) /
                         static_cast<double>(settings.window.steps);
    const double of_step = static_cast<double>(block_) / static_cast<double>(step_.size());
    return std::clamp((steps_begun_ - 1 + of_step) / steps, 0.0, 1.0);
  }

 private:
  void fill_in(const Call& call, int routing_key, Operation::Action& action) {
    action = call.action;
    address_call(groups_[static_cast<std::size_t>(call.group)], action);
    if (call.routing != Routing::none && !run_.loads_.is_even()) route(call.routing, routing_key, action);
  }

  void route(Routing routing, int routing_key, Operation::Action& action) {
    const auto& experts = groups_[static_cast<std::size_t>(Group::expert)];
    const auto loads = run_.loads_.of(key_of(routing_key, experts.communicator->rank_at(0), steps_begun_));
    const double own_load = loads[experts.position];
    if (auto* kernel = std::get_if<op::Kernel>(&action)) {
      auto shape = kernel->shape;
      shape.m = static_cast<int>(std::max(std::lround(shape.m * own_load), 1L));
      kernel->memory = kernel->memory * own_load;
      if (kernel->shape.is_known()) kernel->set_shape(shape);
      return;
    }
    auto& call = std::get<op::GpuCollective>(action);
    const Bytes even = std::exchange(call.bytes, {}) / static_cast<double>(loads.size());
    sent_blocks_.clear();
    for (const double load : loads)
      call.bytes += sent_blocks_.emplace_back(
          std::round(even.value() * (routing == Routing::dispatch ? load : own_load)));
    call.kind = CollectiveKind::alltoallv;
    call.blocks = sent_blocks_;
  }

  const Run& run_;
  Script script_;
  Script::Actions actions_;
  const std::vector<PlannedBlock>& step_;
  std::size_t block_;
  std::size_t call_ = 0;
  int steps_begun_ = 0;
  bool has_ended_ = false;
  std::array<Groups::Membership, group_kinds> groups_;
  std::vector<Bytes> sent_blocks_;
};

Run::Run(Setup setup, const RunSettings& settings, Coverage coverage, std::uint64_t seed)
    : setup_(std::move(setup)),
      settings_(settings),
      seed_(seed),
      groups_(setup_, coverage),
      plan_(setup_),
      loads_(setup_, seed) {
  for (const auto& stage : stages_of(setup_))
    saved_parameters_.push_back(parameters_of(stage, setup_).shard(setup_));
}

std::vector<std::unique_ptr<OperationStream>> Run::open(Rank rank, int instance) const {
  std::vector<std::unique_ptr<OperationStream>> threads;
  const auto add = [&](const auto& start) {
    threads.push_back(std::make_unique<RankStream>(*this, rank, instance, start));
  };
  if (!groups_.is_simulated(rank)) {
    add([](Script& /*script*/) -> Script::Actions { co_return; });
    return threads;
  }
  const Script script(*this, rank, instance);
  add([](Script& own) { return own.main(); });
  for (int worker = 0; worker < script.workers(); ++worker)
    add([&](Script& own) { return own.worker(worker); });
  if (script.has_writer()) add([](Script& own) { return own.writer(); });
  return threads;
}

// The ranks of a stage share their plan. A run with files is not outlined, because every pipeline has a rank
// that uses them.
bool Run::outline(Rank rank, Outline& outline) const {
  if (!loads_.is_even() || settings_.loading || settings_.checkpoints) return false;
  const int stage = rank / setup_.stage_gpus();
  const auto [entry, is_new] = communication_.try_emplace(stage);
  if (is_new) entry->second = distinct_communication(plan_.of_stage(stage));
  outline.add_number(stage);
  for (const Call* call : entry->second) {
    auto action = call->action;
    address_call(groups_.of(call->group, rank), action);
    outline.add(action);
  }
  return true;
}

}  // namespace forerun::workload::transformer
