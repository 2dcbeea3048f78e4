#include "model/gpu/gpu_streams.hpp"

#include <algorithm>

namespace forerun::model {

GpuStreams::Stream& GpuStreams::stream_of(Rank rank, StreamNumber number) {
  if (latest_ != nullptr && latest_->number == number && latest_->owner->rank == rank) return *latest_;
  auto& owner = ranks_[rank];
  owner.rank = rank;
  auto& stream = owner.streams[number];
  stream.owner = &owner;
  stream.number = number;
  stream.is_watched = number == watched_stream_;
  latest_ = &stream;
  return stream;
}

void GpuStreams::enqueue(Rank rank, StreamNumber stream, const Operation& operation, Seconds ready) {
  push(stream_of(rank, stream), {operation, ready});
}

void GpuStreams::push(Stream& stream, const Item& item) {
  stream.waiting.push_back(item);
  ++stream.enqueued;
  ++backlog_;
  advance(stream);
}

// Returns true if the stream has already reached the point. Otherwise `wake` is called when it gets there.
bool GpuStreams::watch(Point point, Callback wake) {
  if (point.stream == nullptr || point.stream->done >= point.count) return true;
  point.stream->watchers.emplace(point.count, wake);
  return false;
}

bool GpuStreams::wait_for_device(RankState& owner, Callback wake) {
  const auto is_busy = [](const auto& entry) { return entry.second.done < entry.second.enqueued; };
  const auto busy = static_cast<int>(std::ranges::count_if(owner.streams, is_busy));
  if (busy == 0) return true;
  const Callback stream_done = latches_.after(busy, wake);
  for (auto& [number, stream] : owner.streams) watch({&stream, stream.enqueued}, stream_done);
  return false;
}

bool GpuStreams::synchronise(Rank rank, const op::GpuSync& sync, Callback wake) {
  using enum op::GpuSync::Action;
  if (sync.action == for_device) return !ranks_.contains(rank) || wait_for_device(ranks_.at(rank), wake);
  auto& stream = stream_of(rank, sync.stream);
  if (sync.action == for_stream) return watch({&stream, stream.enqueued}, wake);
  auto& event = stream.owner->events[sync.event];
  if (sync.action == for_event) return watch(event, wake);
  if (sync.action == record) event = {&stream, stream.enqueued};
  if (sync.action == follow) push(stream, {{sync}, {}, event});
  return true;
}

bool GpuStreams::wait_for_room(Rank rank, StreamNumber stream, Callback wake) {
  auto& state = stream_of(rank, stream);
  const auto* next =
      state.waiting.empty() ? nullptr : std::get_if<op::GpuMessage>(&state.waiting.back().operation.action);
  const bool is_in_group = next != nullptr && next->joins_next;
  return is_in_group || std::ssize(state.waiting) < max_queue_depth || watch({&state, state.done + 1}, wake);
}

void GpuStreams::hold_until(Rank rank, Seconds time) {
  const auto found = ranks_.find(rank);
  if (found == ranks_.end()) return;
  for (auto& [number, stream] : found->second.streams) {
    if (!stream.waiting.empty()) stream.waiting.front().ready = std::max(stream.waiting.front().ready, time);
  }
}

void GpuStreams::drop_queued_work() {
  for (auto& [rank, owner] : ranks_) {
    for (auto& [number, stream] : owner.streams) stream.waiting.clear();
  }
}

void GpuStreams::advance(Stream& stream) {
  while (!stream.waiting.empty() && !stream.is_asleep && (stream.running == 0 || stream.may_join)) {
    const Item item = stream.waiting.front();
    if (!engine_.has_reached(item.ready)) {
      stream.is_asleep = true;
      return engine_.at(item.ready, Callback::to<&GpuStreams::wake_up>(this, stream));
    }
    stream.waiting.pop_front();
    if (stream.waiting.size() > 1) prefetch_object(&stream.waiting[1]);  // A deep queue has left the caches.
    start(stream, item);
  }
}

void GpuStreams::start(Stream& stream, const Item& item) {
  const auto& action = item.operation.action;
  const auto* message = std::get_if<op::GpuMessage>(&action);
  ++stream.running;
  stream.may_join = message != nullptr && message->joins_next;
  const bool awaits_event = std::holds_alternative<op::GpuSync>(action);
  if (stream.is_watched && (awaits_event || std::holds_alternative<op::GpuCollective>(action))) {
    stream.owner->wait = action;
    stream.owner->wait_began = engine_.now();
  }
  if (awaits_event) {
    const auto done = Callback::to<&GpuStreams::finish>(this, stream);
    if (watch(item.awaited, done)) engine_.at(engine_.now(), done);
    return;
  }
  const bool communicates = message != nullptr || std::holds_alternative<op::GpuCollective>(action);
  count(*stream.owner, communicates ? &RankState::communicating : &RankState::computing, 1);
  execute_(stream.owner->rank, item.operation,
           communicates ? Callback::to<&GpuStreams::finish_counted<&RankState::communicating>>(this, stream)
                        : Callback::to<&GpuStreams::finish_counted<&RankState::computing>>(this, stream));
}

void GpuStreams::wake_up(Stream& stream) {
  stream.is_asleep = false;
  advance(stream);
}

template <int GpuStreams::RankState::*Counter>
void GpuStreams::finish_counted(Stream& stream) {
  count(*stream.owner, Counter, -1);
  finish(stream);
}

void GpuStreams::finish(Stream& stream) {
  --stream.running;
  ++stream.done;
  --backlog_;
  if (auto& owner = *stream.owner; stream.is_watched && owner.wait) {
    on_wait_(owner.rank, *owner.wait, engine_.now() - owner.wait_began);
    owner.wait.reset();
  }
  auto& watchers = stream.watchers;
  for (; !watchers.empty() && watchers.begin()->first <= stream.done; watchers.erase(watchers.begin()))
    engine_.at(engine_.now(), watchers.begin()->second);
  advance(stream);
}

// Updates the rank's busy times up to now, and then changes its number of running operations of one kind.
void GpuStreams::count(RankState& owner, int RankState::*counter, int change) {
  owner.nccl_only_time = nccl_only_time(owner);
  owner.busy = busy(owner);
  owner.counted_until = engine_.now();
  owner.*counter += change;
}

Seconds GpuStreams::nccl_only_time(const RankState& owner) const {
  const bool is_counting = owner.communicating > 0 && owner.computing == 0;
  return owner.nccl_only_time + (is_counting ? engine_.now() - owner.counted_until : Seconds());
}

Seconds GpuStreams::nccl_only_time(Rank rank) const {
  const auto found = ranks_.find(rank);
  return found == ranks_.end() ? Seconds() : nccl_only_time(found->second);
}

Seconds GpuStreams::busy(const RankState& owner) const {
  const bool is_counting = owner.communicating + owner.computing > 0;
  return owner.busy + (is_counting ? engine_.now() - owner.counted_until : Seconds());
}

Seconds GpuStreams::busy(Rank rank) const {
  const auto found = ranks_.find(rank);
  return found == ranks_.end() ? Seconds() : busy(found->second);
}

std::map<StreamNumber, GpuStreams::Queue> GpuStreams::queues(Rank rank) const {
  std::map<StreamNumber, Queue> by_stream;
  if (const auto found = ranks_.find(rank); found != ranks_.end()) {
    for (const auto& [number, stream] : found->second.streams)
      by_stream[number] = {stream.enqueued, stream.done};
  }
  return by_stream;
}

}  // namespace forerun::model
