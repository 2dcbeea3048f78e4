#include "engine/rank_thread.hpp"

#include <fmt/core.h>

#include "core/error.hpp"

namespace forerun::engine {

RankThread::RankThread(JobContext& allocation, Rank rank, int number, std::unique_ptr<OperationStream> stream)
    : allocation_(allocation),
      rank_(rank),
      number_(number),
      stream_(std::move(stream)),
      requests_(allocation.messaging),
      since_(engine().now()) {
  account_.times[Category::idle] = since_;
  engine().at(since_, wake(Category::idle));
}

void RankThread::resume() {
  Timeline* const timeline = engine().timeline();
  if (timeline != nullptr) record(*timeline);
  account_.times[category_] += engine().now() - since_;
  since_ = engine().now();

  // A thread whose operations take no time gives way now and then, so that progress is still shown.
  constexpr int longest_turn = 1 << 14;
  Operation operation;
  for (int turn = 0; turn < longest_turn; ++turn) {
    if (!stream_->next(requests_.outcome, operation)) {
      doing_ = "finalize";
      if (is_ranks_own() && !run(op::GpuSync{})) return;
      has_finished_ = run(op::Wait{});             // as MPI_Finalize does
      allocation_.messaging.make_progress(rank_);  // for its other threads
      if (!has_finished_) return;
      since_ += engine().skipped();
      return allocation_.on_thread_end();
    }
    if (repeating_ != nullptr && !repeating_->period_starts.empty()) allocation_.on_period_starts(*this);
    where_ = operation.where;
    ++operations_;
    if (timeline != nullptr) doing_ = name_of(operation.action);
    const auto goes_on = [this](const auto& action) {
      allocation_.activity.note(action);
      return run(action);
    };
    if (!std::visit(goes_on, operation.action)) return;
  }
  engine().at(since_, wake(category_));
}

// Work that waits in a stream is not done.
double RankThread::progress() const {
  if (has_finished_) return 1;
  model::GpuStreams::Queue all;
  for (const auto& [number, queue] : allocation_.gpu_streams.queues(rank_))
    all = {all.enqueued + queue.enqueued, all.done + queue.done};
  return stream_->progress() * static_cast<double>(all.done + 1) / static_cast<double>(all.enqueued + 1);
}

void RankThread::record(Timeline& timeline) {
  if (number_ == 0) timeline.add_activity(category_, since_, engine().now());
  const Rank overall = allocation_.ranks_before + rank_;
  if (!timeline.shows(overall)) return;
  auto& track = timeline.thread_track(overall, number_);
  if (track.name.empty()) {
    track.name = fmt::format("{}rank {}{}", allocation_.machine.jobs > 1 ? allocation_.name + ", " : "",
                             rank_, number_ > 0 ? fmt::format(", thread {}", number_) : "");
    track.name += fmt::format(" on node {}", allocation_.placement.node_of(rank_));
  }
  timeline.add(track, category_, {since_, engine().now(), doing_, where_});
}

void RankThread::resume_from_wait() {
  requests_.end_wait(rank_);
  resume();
}

bool RankThread::listen_for_loop_periods() {
  auto* source = dynamic_cast<PeriodicStream*>(stream_.get());
  if (source != nullptr && source->listen()) repeating_ = source;
  return repeating_ != nullptr;
}

void RankThread::add(const Account& more) {
  for (const auto category : Breakdown::categories) account_.times[category] += more.times[category];
  account_.messages += more.messages;
  account_.sent += more.sent;
  account_.in_nccl += more.in_nccl;
}

RankThread::Persistent& RankThread::persistent() {
  if (!persistent_) persistent_ = std::make_unique<Persistent>();
  return *persistent_;
}

Callback RankThread::wake(Category spent_on) {
  category_ = spent_on;
  return Callback::to<&RankThread::resume>(this);
}

bool RankThread::run(const op::Compute& work) {
  allocation_.cpus.compute(rank_, work, wake(Category::compute));
  return false;
}

bool RankThread::run(const op::Delay& delay) {
  const bool is_call = delay.category == Category::communication || delay.category == Category::io;
  (is_call ? allocation_.unmodelled : allocation_.delays).add(rank_, delay.time);
  const Seconds polling =
      allocation_.machine.mpi.protocol().poll_time * static_cast<double>(delay.failed_polls);
  allocation_.polls.add(rank_, polling);
  engine().at(since_ + delay.time + polling, wake(delay.category));
  return false;
}

bool RankThread::do_without_storage(Seconds recorded) {
  if (!allocation_.has_recorded_io)
    throw Conflict(where_, "this step uses a file, and the platform has no storage");
  ++allocation_.file_calls_as_recorded;
  return run(op::Delay{recorded, Category::io});
}

model::Client RankThread::client() const {
  auto own = allocation_.client(rank_);
  own.thread = number_;
  own.weight = weight();
  return own;
}

bool RankThread::run(const op::ViewAccess& access) {
  if (!allocation_.mpi_io) return do_without_storage({});
  allocation_.mpi_io->access(rank_, client(), access, where_, wake(Category::io));
  return false;
}

bool RankThread::run(const op::Selection& selection) {
  throw std::logic_error("a selection of " + selection.dataset->name + " was not lowered, at " +
                         to_string(where_));
}

WindowCheck::Queues RankThread::queues() const {
  const auto& file_system = allocation_.machine.file_system;
  return {allocation_.gpu_streams.queues(rank_), requests_.size(),
          file_system ? file_system->time_to_drain() : Seconds(), allocation_.gpu_memory.state_of(rank_)};
}

// The time that a window stands for passes as if the thread slept.
bool RankThread::run(const op::Mark& mark) {
  using Of = op::Mark::Of;
  if (auto& file_system = allocation_.machine.file_system; file_system && mark.what == Of::wanted)
    file_system->count_wanted(Bytes(mark.amount * weight()));
  if (!marks_) marks_ = std::make_unique<EpochStats>(allocation_.began);
  if (mark.what == Of::window_start) marks_->check.start(since_, queues());
  if (mark.what == Of::window_reach || (mark.what == Of::window_end && !marks_->has_reach()))
    marks_->check.reach(since_, queues());
  const Seconds before = marks_->skipped;
  auto& streams = allocation_.gpu_streams;
  const auto repeated = marks_->take(mark, since_, since_ - streams.busy(rank_), account_.times);
  // An epoch lasts until its GPU work is done, though the rank does not wait for that.
  if (mark.what == Of::epoch_end &&
      streams.synchronise(rank_, {}, Callback::to<&RankThread::time_epoch>(this)))
    time_epoch();
  if (marks_->skipped == before) return true;
  if (const Seconds waited = account_.times[Category::communication]; waited > Seconds())
    account_.in_nccl += repeated[Category::communication] * (account_.in_nccl / waited);
  for (const auto category : Breakdown::categories) account_.times[category] += repeated[category];
  since_ += marks_->skipped - before;
  streams.hold_until(rank_, since_);  // what is queued now would be queued then
  engine().at(since_, wake(Category::idle));
  return false;
}

bool RankThread::run(const op::FileAccess& access) {
  auto& file_system = allocation_.machine.file_system;
  if (!file_system) return do_without_storage(access.recorded);
  file_system->access(client(), access, where_, wake(Category::io));
  return false;
}

bool RankThread::run(const op::FileMetadata& call) {
  auto& file_system = allocation_.machine.file_system;
  if (!file_system) return do_without_storage(call.recorded);
  file_system->touch_metadata(client(), call, wake(Category::io), where_);
  return false;
}

bool RankThread::run(const op::Iteration& iteration) {
  if (iteration.depth == 0) iteration_ = iteration.index;
  return true;
}

bool RankThread::run(const op::Signal& signal) {
  if (model::Request* request = requests_.hand_over(signal.request)) {
    allocation_.semaphores.signal_after(rank_, signal.semaphores, *request);
  } else {
    allocation_.semaphores.signal(rank_, signal.semaphores);
  }
  return true;
}

bool RankThread::run(const op::Await& await) {
  allocation_.messaging.make_progress(rank_);
  return allocation_.semaphores.pass(rank_, await, wake(await.category));
}

void RankThread::post(const op::Send& send) {
  if (send.to != no_peer) {
    account_.messages += weight();
    account_.sent += send.bytes * weight();
  }
  const model::Envelope envelope{rank_, send.to, model::Envelope::context_of(send.communicator, false),
                                 send.tag, send.is_on_gpu};
  requests_.add(send.request, allocation_.messaging.send(envelope, send.bytes, send.mode), where_);
}

void RankThread::post(const op::Receive& receive) {
  const model::Envelope envelope{receive.from, rank_,
                                 model::Envelope::context_of(receive.communicator, false), receive.tag};
  requests_.add(receive.request, allocation_.messaging.receive(envelope), where_);
}

template <class Message>
bool RankThread::post_or_keep(const Message& message) {
  if (message.persistent) {
    auto& [kept, started] = persistent();
    if (started.erase(message.request) > 0) kept.erase(message.request);
    kept.emplace(message.request, message);
    return true;
  }
  post(message);
  return go_on_after_posting(message.request);
}

bool RankThread::run(const op::Send& send) {
  return post_or_keep(send);
}

bool RankThread::run(const op::Receive& receive) {
  return post_or_keep(receive);
}

bool RankThread::run(const op::Collective& call) {
  requests_.add(call.request, allocation_.collectives.start(rank_, call, where_), where_);
  return go_on_after_posting(call.request);
}

bool RankThread::run(const op::Probe& probe) {
  auto& messaging = allocation_.messaging;
  model::Request& request =
      messaging.probe({probe.from, rank_, model::Envelope::context_of(probe.communicator, false), probe.tag});
  if (probe.blocks || request.is_done) {
    requests_.add(blocking, request, where_);
    return go_on_after_posting(blocking);
  }
  messaging.cancel(request);
  messaging.release(request);
  requests_.outcome.done = false;
  return pause_after_failed_poll();
}

bool RankThread::pause_after_failed_poll() {
  allocation_.messaging.make_progress(rank_);
  engine().at(since_ + allocation_.machine.mpi.protocol().poll_time, wake(Category::communication));
  return false;
}

bool RankThread::run(const op::Control& control) {
  using enum op::Control::Action;
  for (const Label label : control.requests) {
    if (control.action == cancel) requests_.cancel(label);
    if (control.action == free) {
      requests_.free(label);
      if (persistent_) persistent_->requests.erase(label);
    }
    if (control.action != start) continue;
    if (!persistent().requests.contains(label)) {
      throw InputError(where_, "rank " + std::to_string(rank_) + " starts a request that it has not set up",
                       "set it up first, with persistent: true");
    }
    persistent_->started.insert(label);
    for (auto [kept, end] = persistent_->requests.equal_range(label); kept != end; ++kept) {
      std::visit([this](const auto& message) { post(message); }, kept->second);
    }
  }
  return control.action != start || go_on_after_posting(0);
}

bool RankThread::go_on_after_posting(Label request) {
  if (request == blocking) return run(op::Wait{.requests = {&blocking, 1}});
  const Seconds free_at = allocation_.messaging.free_at(rank_);
  if (free_at <= since_) return true;
  engine().at(free_at, wake(Category::communication));
  return false;
}

bool RankThread::run(const op::Wait& wait) {
  category_ = Category::communication;
  allocation_.messaging.make_progress(rank_);
  if (wait.blocks && wait.wait_mode == op::Wait::Mode::oldest && requests_.passes_over_all(wait)) {
    if (allocation_.stray_waits.count++ == 0) allocation_.stray_waits.first = where_;
  }
  if (!requests_.begin_wait(wait, Callback::to<&RankThread::resume_from_wait>(this))) return false;
  requests_.end_wait(rank_);
  return requests_.outcome.done || pause_after_failed_poll();
}

}  // namespace forerun::engine
