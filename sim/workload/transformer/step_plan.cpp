#include "workload/transformer/step_plan.hpp"

#include <algorithm>

#include "core/random.hpp"

namespace forerun::workload::transformer {

class StepPlan::StagePlanner {
 public:
  StagePlanner(StepPlan& plan, const Setup& setup, int stage, const std::vector<Chunk>& chunks)
      : plan_(plan), setup_(setup), stage_(stage), chunks_(chunks), tasks_(schedule_of(setup, stage)) {
    fill_buckets();
  }

  std::vector<PlannedBlock> write() {
    if (gathers_ahead() && !buckets_.empty()) start_gather(buckets_.front().parameters);
    setup_.virtual_stages > 1 ? write_interleaved() : write_plain();
    write_update();
    return std::move(blocks_);
  }

 private:
  enum class Purpose : std::uint8_t {
    pace,
    host,
    join,
    message,
    unscatter,
    gather,
    reduce,
    embedding,
    optimiser,
    all
  };

  // Consecutive units of one chunk, whose gradients are reduced and whose weights are gathered together.
  struct Bucket {
    int chunk;
    int first_unit;
    Parameters parameters;
  };

  // Appends the block that `write` fills. Equal arguments must give equal blocks.
  void add(Purpose purpose, double first, double second, const auto& write) {
    const auto [entry, is_new] =
        plan_.between_passes_.try_emplace({static_cast<int>(purpose), first, second});
    if (BlockWriter out(setup_, entry->second); is_new) write(out);
    if (!entry->second.empty()) blocks_.push_back({&entry->second});
  }

  void join(Side side) {
    add(Purpose::join, static_cast<int>(side), 0, [&](BlockWriter& out) { out.join(side); });
  }

  // Only the first chunk of the pipeline is on the critical path, so Megatron-LM divides no other chunk.
  void fill_buckets() {
    const auto& framework = setup_.framework;
    const double size = std::max(framework.bucket, framework.bucket_per_replica * setup_.dense_copies());
    for (int chunk = 0; chunk < std::ssize(chunks_); ++chunk) {
      const bool divides = stage_ == 0 && chunk == 0 && setup_.overlaps_data();
      for (int unit = 0; unit < std::ssize(chunks_[chunk]); ++unit) {
        if (unit == 0 || (divides && buckets_.back().parameters.total() >= size))
          buckets_.push_back({chunk, unit});
        buckets_.back().parameters += parameters_of(chunks_[chunk][unit], setup_);
      }
    }
  }

  const Bucket* bucket_from(int chunk, int unit) const {
    const auto found = std::ranges::find_if(
        buckets_, [&](const Bucket& bucket) { return bucket.chunk == chunk && bucket.first_unit == unit; });
    return found == buckets_.end() ? nullptr : &*found;
  }

  // With ZeRO 1 and 2, the updated weights are gathered during the next step's first forward pass.
  bool gathers_ahead() const { return (setup_.zero == 1 || setup_.zero == 2) && setup_.overlaps_data(); }

  void start_between_replicas(BlockWriter& out, CollectiveKind kind, Bytes dense, Bytes experts) const {
    out.start_collective(Side::data, kind, Group::data, dense);
    out.start_collective(Side::data, kind, Group::expert_data, experts);
    if (!setup_.overlaps_data()) out.join(Side::data);
  }

  void start_gather(const Parameters& parameters) {
    const Bytes dense = setup_.weight_element() * (parameters.dense - parameters.vocabulary) +
                        Bytes(2 * parameters.vocabulary);
    add(Purpose::gather, dense.value(), parameters.experts, [&](BlockWriter& out) {
      start_between_replicas(out, CollectiveKind::allgather, dense,
                             setup_.weight_element() * parameters.experts);
    });
  }

  // Sharded gradients are copied into the buffer of their call, and added to the shard afterwards.
  void start_reduce(const Parameters& parameters) {
    add(Purpose::reduce, parameters.dense, parameters.experts, [&](BlockWriter& out) {
      if (setup_.zero >= 2)
        out.elementwise((Bytes(2) + setup_.gradient_element()) * parameters.total() +
                        Bytes(12) * parameters.shard(setup_));
      const bool scatters = setup_.zero > (setup_.framework.always_allreduces ? 1 : 0);
      start_between_replicas(out, scatters ? CollectiveKind::reduce_scatter : CollectiveKind::allreduce,
                             setup_.gradient_element() * parameters.dense,
                             setup_.gradient_element() * parameters.experts);
    });
  }

  // CUDA's queue holds about a thousand launches, so the host runs only a few passes ahead of the GPU.
  void pace_host() {
    constexpr int passes_ahead = 8;
    const Label event = event_of(Parallelism::data, 1 + passes_++ % passes_ahead);
    add(Purpose::pace, static_cast<double>(event), 0, [&](BlockWriter& out) {
      out.add(op::GpuSync{op::GpuSync::Action::for_event, compute_stream, event});
      out.add(op::GpuSync{op::GpuSync::Action::record, compute_stream, event});
    });
  }

  void write_pass(const Task& task, int unit) {
    const auto& part = chunks_[task.chunk][unit];
    pace_host();
    const int position = (task.chunk * setup_.pipeline + stage_) * (setup_.model.layers + 2) + unit;
    blocks_.push_back({&plan_.passes_.of(part, task.is_forward, setup_.sequences_in(task.micro_batch)),
                       static_cast<int>(key_of(position, task.micro_batch) >> 33U)});
  }

  // ZeRO 3 gathers the weights of each unit beside the pass through the unit before it.
  void write_task(const Task& task) {
    const auto& units = chunks_[task.chunk];
    const auto count = static_cast<int>(units.size());
    const auto unit_at = [&](int turn) { return task.is_forward ? turn : count - 1 - turn; };
    const bool is_first = task.is_forward && task.micro_batch == 0;
    const bool is_last = !task.is_forward && task.micro_batch == setup_.micro_batches() - 1;
    if (setup_.zero == 3 && count > 0) start_gather(parameters_of(units[unit_at(0)], setup_));
    for (int turn = 0; turn < count; ++turn) {
      const int unit = unit_at(turn);
      const Bucket* bucket = is_first || is_last ? bucket_from(task.chunk, unit) : nullptr;
      if (setup_.zero == 3) {
        join(Side::data);
        if (turn + 1 < count) start_gather(parameters_of(units[unit_at(turn + 1)], setup_));
        if (!task.is_forward && turn > 0) start_reduce(parameters_of(units[unit + 1], setup_));
      } else if (is_first && bucket != nullptr && gathers_ahead()) {
        join(Side::data);
        if (bucket != &buckets_.back()) start_gather(std::next(bucket)->parameters);
      }
      write_pass(task, unit);
      if (task.is_forward) continue;
      if (setup_.zero == 2 || (setup_.zero == 3 && unit == 0))
        start_reduce(parameters_of(units[unit], setup_));
      if (setup_.zero < 2 && bucket != nullptr && setup_.overlaps_data()) start_reduce(bucket->parameters);
    }
  }

  // Whether the task's input comes from another stage, or its output goes to one.
  bool has_peer(const Task& task, bool sends) const {
    const int chunk = task.chunk * setup_.pipeline + stage_;
    return task.is_forward == sends ? chunk + 1 < setup_.chunks() : chunk > 0;
  }

  static Side side_of(const Task& task, bool sends) {
    if (task.is_forward) return sends ? Side::send_forward : Side::receive_forward;
    return sends ? Side::send_backward : Side::receive_backward;
  }

  bool scatters() const { return setup_.framework.scatters_activations && !setup_.is_sequence_parallel(); }

  Bytes boundary_size(const Task& task) const {
    return Bytes(2.0 * setup_.own_tokens(setup_.sequences_in(task.micro_batch)) * setup_.model.hidden);
  }

  void start_message(const Task& task, bool sends) {
    if (!has_peer(task, sends)) return;
    const Side side = side_of(task, sends);
    const Bytes bytes = boundary_size(task) / (scatters() ? setup_.tensor : 1);
    add(Purpose::message, static_cast<int>(side), bytes.value(), [&](BlockWriter& out) {
      out.start_message(side, task.is_forward ? Group::forward : Group::backward, bytes,
                        task.is_forward == sends ? 1 : -1, sends);
    });
  }

  void await_input(const Task& task) {
    if (!has_peer(task, false)) return;
    join(side_of(task, false));
    if (!scatters()) return;
    add(Purpose::unscatter, boundary_size(task).value(), 0, [&](BlockWriter& out) {
      out.collective(CollectiveKind::allgather, Group::tensor, boundary_size(task));
    });
  }

  void wait_on_host(bool synchronises, Seconds time) {
    add(Purpose::host, synchronises ? 1 : 0, time.value(), [&](BlockWriter& out) {
      if (synchronises) out.synchronise();
      out.host(time);
    });
  }

  // A stage sends the result of one task while it receives the input of the next, and the host waits for
  // both.
  void write_plain() {
    const Task* previous = nullptr;
    for (const auto& task : tasks_) {
      start_message(task, false);
      if (previous != nullptr && has_peer(*previous, true)) join(side_of(*previous, true));
      await_input(task);
      if (task.is_forward || setup_.pipeline > 1)
        wait_on_host(true, task.is_forward ? setup_.framework.host_per_micro_batch : Seconds());
      write_task(task);
      start_message(task, true);
      previous = &task;
    }
  }

  // After each task, a stage posts the receive for its next task in the same direction, and waits for no
  // send.
  void write_interleaved() {
    const auto receive_next = [&](auto from, bool is_forward) {
      const auto next = std::ranges::find(from, tasks_.end(), is_forward, &Task::is_forward);
      if (next != tasks_.end()) start_message(*next, false);
    };
    const auto first_backward = std::ranges::find(tasks_, false, &Task::is_forward);
    receive_next(tasks_.begin(), true);
    for (auto task = tasks_.begin(); task != tasks_.end(); ++task) {
      await_input(*task);
      if (task + 1 == first_backward) receive_next(task, false);
      if (task->is_forward && task->chunk == 0) wait_on_host(false, setup_.framework.host_per_micro_batch);
      write_task(*task);
      start_message(*task, true);
      receive_next(task + 1, task->is_forward);
    }
  }

  // Adam reads a gradient, and reads and writes a weight and two moments. The norm, the clipping and the copy
  // to 16 bits make further passes. All gradients that the rank holds are scaled and zeroed.
  void update_unit(const Unit& unit) {
    constexpr Bytes per_updated{4 + 24 + 4 + 8 + 6};
    const auto parameters = parameters_of(unit, setup_);
    add(Purpose::optimiser, parameters.dense, parameters.experts, [&](BlockWriter& out) {
      out.elementwise(per_updated * (setup_.zero >= 1 ? parameters.shard(setup_) : parameters.total()));
      out.elementwise(setup_.gradient_element() * 3 *
                      (setup_.zero >= 2 ? parameters.shard(setup_) : parameters.total()));
    });
  }

  // All ranks add up the gradient's norm before the update, and the loss after it.
  void reduce_scalar() {
    add(Purpose::all, 0, 0,
        [](BlockWriter& out) { out.collective(CollectiveKind::allreduce, Group::world, Bytes(4)); });
  }

  void write_update() {
    if (setup_.pipeline > 1) {
      for (const Side side : {Side::send_forward, Side::send_backward}) join(side);
    }
    for (const auto& bucket : buckets_) {
      if (setup_.zero < 2 && !setup_.overlaps_data()) start_reduce(bucket.parameters);
    }
    join(Side::data);
    if (stage_ == 0 || stage_ == setup_.pipeline - 1)
      add(Purpose::embedding, 0, 0, [&](BlockWriter& out) {
        out.collective(CollectiveKind::allreduce, Group::embedding,
                       setup_.gradient_element() * parameters_of({Unit::Kind::embedding}, setup_).dense);
      });
    reduce_scalar();
    wait_on_host(true, setup_.framework.host_per_step);
    for (const auto& chunk : chunks_) {
      for (const auto& unit : chunk) update_unit(unit);
    }
    for (const auto& bucket : buckets_) {
      if ((setup_.zero == 1 || setup_.zero == 2) && !gathers_ahead()) start_gather(bucket.parameters);
    }
    reduce_scalar();
    wait_on_host(true, {});
  }

  StepPlan& plan_;
  const Setup& setup_;
  int stage_;
  const std::vector<Chunk>& chunks_;
  std::vector<Task> tasks_;
  std::vector<Bucket> buckets_;
  std::vector<PlannedBlock> blocks_;
  int passes_ = 0;
};

StepPlan::StepPlan(const Setup& setup) : passes_(setup) {
  for (int stage = 0; const auto& chunks : stages_of(setup))
    stages_.push_back(StagePlanner(*this, setup, stage++, chunks).write());
}

}  // namespace forerun::workload::transformer
