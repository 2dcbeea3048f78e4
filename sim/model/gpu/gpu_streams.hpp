// The order of a rank's GPU work, after the CUDA runtime. Work in one stream runs in turn, streams are
// independent unless events tie them, and a rank can be only so far ahead of its GPU. No stream is special:
// the legacy default stream's waits for all others have to be written out.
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
  static constexpr int deepest_queue = 1024;

  // Carries out an operation whose turn has come.
  using Executor = std::function<void(Rank rank, const Operation& operation, Callback done)>;

  GpuStreams(FlowEngine& engine, Executor execute) : engine_(engine), execute_(std::move(execute)) {}

  // It starts no earlier than `ready`.
  void enqueue(Rank rank, StreamNumber stream, const Operation& operation, Seconds ready);

  // Each is false when the rank has to wait. Then `wake` is called once it can go on.
  bool synchronise(Rank rank, const op::GpuSync& sync, Callback wake);
  bool wait_for_room(Rank rank, StreamNumber stream, Callback wake);

  // Nothing more of the rank's queued work starts before `time`.
  void hold_until(Rank rank, Seconds time);

  // For how long so far the rank's GPU has run NCCL and nothing else of its work.
  Seconds only_communicating(Rank rank) const;

  // For how long so far it has run any of its work.
  Seconds busy(Rank rank) const;

  struct Queue {
    std::int64_t enqueued = 0;
    std::int64_t done = 0;
  };

  std::map<StreamNumber, Queue> queues(Rank rank) const;

  // The operations in all streams that are not done.
  std::int64_t backlog() const { return backlog_; }

 private:
  struct Stream;
  struct OfRank;

  // The moment at which so many of a stream's operations are done.
  struct Point {
    Stream* stream = nullptr;
    std::int64_t count = 0;
  };

  struct Item {
    Operation operation;
    Seconds ready;
    Point awaited;  // of a wait for an event
  };

  struct Stream {
    OfRank* owner;
    std::deque<Item> waiting;
    std::int64_t enqueued = 0;
    std::int64_t done = 0;
    int running = 0;
    bool may_join = false;  // the next runs beside those
    bool is_asleep = false;
    std::multimap<std::int64_t, Callback> watchers;
  };

  struct OfRank {
    Rank rank;
    std::map<StreamNumber, Stream> streams;
    std::unordered_map<Label, Point> events;
    int computing = 0;
    int communicating = 0;
    Seconds only_communicating;
    Seconds busy;
    Seconds counted_until;
  };

  Stream& stream_of(Rank rank, StreamNumber number);
  static bool watch(Point point, Callback wake);
  bool wait_for_device(OfRank& owner, Callback wake);
  void push(Stream& stream, const Item& item);
  void advance(Stream& stream);
  void start(Stream& stream, const Item& item);
  void wake_up(Stream& stream);
  template <int OfRank::*Counter>
  void finish_counted(Stream& stream);
  void finish(Stream& stream);
  Seconds only_communicating(const OfRank& owner) const;
  Seconds busy(const OfRank& owner) const;
  void count(OfRank& owner, int OfRank::*counter, int change);

  FlowEngine& engine_;
  Executor execute_;
  LatchPool joins_;
  std::int64_t backlog_ = 0;
  std::unordered_map<Rank, OfRank> ranks_;
};

}  // namespace forerun::model
