// Orders a rank's GPU work as the CUDA runtime does. The operations in one stream run in order, streams are
// independent unless events link them, and a stream has a limited depth. No stream is special: a workload
// must spell out the legacy default stream's waits for the other streams.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <unordered_map>

#include "core/latch_pool.hpp"
#include "fabric/flow_engine.hpp"
#include "ops/operation.hpp"

namespace forerun::model {

class GpuStreams {
 public:
  static constexpr int max_queue_depth = 1024;

  // Executes an operation that has reached the head of its stream.
  using Executor = std::function<void(Rank rank, const Operation& operation, Callback done)>;

  GpuStreams(FlowEngine& engine, Executor execute) : engine_(engine), execute_(std::move(execute)) {}

  // The operation starts no earlier than `ready`.
  void enqueue(Rank rank, StreamNumber stream, const Operation& operation, Seconds ready);

  // Each returns false if the rank has to wait, and then calls `wake` when it can continue.
  bool synchronise(Rank rank, const op::GpuSync& sync, Callback wake);
  bool wait_for_room(Rank rank, StreamNumber stream, Callback wake);

  // Reports each NCCL collective and each wait for an event in one stream of every rank, when it ends.
  using WaitObserver = std::function<void(Rank rank, const Operation::Action& action, Seconds duration)>;
  void watch_waits(StreamNumber stream, WaitObserver observer) {
    watched_stream_ = stream;
    on_wait_ = std::move(observer);
  }

  // Delays the rank's queued work until `time`.
  void hold_until(Rank rank, Seconds time);
  // Removes all operations that have not started.
  void drop_queued_work();

  // The total time so far in which the rank's streams ran only NCCL.
  Seconds nccl_only_time(Rank rank) const;

  // The total time so far in which the rank's streams ran any work.
  Seconds busy(Rank rank) const;

  struct Queue {
    std::int64_t enqueued = 0;
    std::int64_t done = 0;
  };

  std::map<StreamNumber, Queue> queues(Rank rank) const;

  // The number of unfinished operations in all streams.
  std::int64_t backlog() const { return backlog_; }

 private:
  struct Stream;
  struct RankState;

  // The moment at which `count` operations of a stream are done.
  struct Point {
    Stream* stream = nullptr;
    std::int64_t count = 0;
  };

  struct Item {
    Operation operation;
    Seconds ready;
    Point awaited;  // set for a wait for an event
  };

  struct Stream {
    RankState* owner;
    StreamNumber number;
    std::deque<Item> waiting;
    std::int64_t enqueued = 0;
    std::int64_t done = 0;
    int running = 0;
    bool may_join = false;  // The next operation may run together with the running ones.
    bool is_asleep = false;
    bool is_watched = false;
    std::multimap<std::int64_t, Callback> watchers;
  };

  struct RankState {
    Rank rank;
    std::map<StreamNumber, Stream> streams;
    std::unordered_map<Label, Point> events;
    int computing = 0;
    int communicating = 0;
    Seconds nccl_only_time;
    Seconds busy;
    Seconds counted_until;
    std::optional<Operation::Action> wait;  // what the watched stream is waiting for
    Seconds wait_began;
  };

  Stream& stream_of(Rank rank, StreamNumber number);
  static bool watch(Point point, Callback wake);
  bool wait_for_device(RankState& owner, Callback wake);
  void push(Stream& stream, const Item& item);
  void advance(Stream& stream);
  void start(Stream& stream, const Item& item);
  void wake_up(Stream& stream);
  template <int RankState::*Counter>
  void finish_counted(Stream& stream);
  void finish(Stream& stream);
  Seconds nccl_only_time(const RankState& owner) const;
  Seconds busy(const RankState& owner) const;
  void count(RankState& owner, int RankState::*counter, int change);

  FlowEngine& engine_;
  Executor execute_;
  std::optional<StreamNumber> watched_stream_;
  WaitObserver on_wait_;
  LatchPool latches_;
  std::int64_t backlog_ = 0;
  std::unordered_map<Rank, RankState> ranks_;
  Stream* latest_ = nullptr;  // A launch looks its stream up several times.
};

}  // namespace forerun::model
