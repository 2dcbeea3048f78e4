#include "traces/native/recorded_thread.hpp"

#include <algorithm>

namespace forerun::traces::native {
namespace {

Label start_semaphore(const RankThreadPlan& plan) {
  return 2 * Label{plan.rank_thread};
}

Label end_semaphore(const RankThreadPlan& plan) {
  return start_semaphore(plan) + 1;
}

Label request_of(const Operation::Action& action) {
  return std::visit(
      [](const auto& operation) {
        if constexpr (requires { operation.communicator, operation.request; }) return operation.request;
        return blocking;
      },
      action);
}

}  // namespace

RecordedThread::RecordedThread(Recording& recording, Rank rank, RankThreadPlan plan, const Source* source,
                               bool is_partial)
    : recording_(recording), rank_(rank), plan_(std::move(plan)), is_partial_(is_partial), where_{source} {
  if (plan_.is_started_by_another) emit(op::Await{start_semaphore(plan_)});
}

void RecordedThread::emit(const Operation::Action& action) {
  recording_.spool.append(plan_.rank_thread, {action, where_});
}

bool RecordedThread::advance(Ticks from, Ticks compute, Ticks to, const op::Compute& work) {
  ++where_.line;
  Ticks done{};
  const auto compute_until = [&](Ticks part) {
    if (part > done) emit(work.part(to_seconds(part - std::exchange(done, part)) / to_seconds(compute)));
  };
  const auto start_threads_until = [&](Ticks time) {
    for (auto& starts = plan_.starts; !starts.empty() && starts.front()->thread.start <= time;
         starts.pop_front()) {
      compute_until(std::min(compute, starts.front()->thread.start - from));
      const Label semaphore = start_semaphore(*starts.front());
      emit(op::Signal{{&semaphore, 1}});
    }
  };
  bool waits = false;
  for (auto& steps = plan_.steps; !steps.empty() && steps.front().time <= to; steps.pop_front()) {
    const auto& [time, semaphore, waits_as] = steps.front();
    start_threads_until(time);
    compute_until(std::min(compute, time - from));
    if (waits_as) {
      emit(op::Await{semaphore, 1, *waits_as});
    } else {
      emit(op::Signal{{&semaphore, 1}});
    }
    waits |= waits_as.has_value();
  }
  start_threads_until(to);
  compute_until(compute);
  return waits;
}

void RecordedThread::add(const Operation::Action& action) {
  const auto* delay = std::get_if<op::Delay>(&action);
  if (delay != nullptr && delay->category == Category::idle && !plan_.keeps_sleeps) return;
  if (delay == nullptr || delay->failed_polls == 0) add_deferred_wait();
  // The probed message may be missing from the trace.
  if (is_partial_ && std::holds_alternative<op::Probe>(action)) return;
  if (const auto* sync = std::get_if<op::WindowSync>(&action); sync != nullptr && is_partial_)
    return add_in_partial_trace(*sync);
  if (const auto* wait = std::get_if<op::Wait>(&action)) close(wait->requests);
  if (const auto* control = std::get_if<op::Control>(&action)) close(control->requests);
  const Label request = request_of(action);
  if (request == blocking) {
    emit(action);
  } else {
    const Operation operation{action, where_};
    open_.emplace(request, Open{recording_.spool.append_rewritable(plan_.rank_thread, operation), operation});
  }
  if (request == blocking || std::holds_alternative<op::Collective>(action)) count(action);
}

// The call that a lock, a start or a wait depends on may be missing from the trace, so none of them waits.
void RecordedThread::add_in_partial_trace(op::WindowSync sync) {
  if (sync.is_collective()) {
    count(op::Collective{.communicator = sync.communicator});
  } else {
    sync.is_asserted = true;
  }
  emit(sync);
}

void RecordedThread::defer(const op::Wait& wait) {
  deferred_.insert(deferred_.end(), wait.requests.begin(), wait.requests.end());
}

void RecordedThread::add_deferred_wait() {
  if (deferred_.empty()) return;
  close(deferred_);
  emit(op::Wait{deferred_});
  deferred_.clear();
}

void RecordedThread::count(const Operation::Action& action) {
  if (!is_partial_) return;
  std::visit(
      [&](const auto& operation) {
        if constexpr (requires { recording_.pairing.count(rank_, operation); }) {
          if (operation.communicator != nullptr) recording_.pairing.count(rank_, operation);
        }
      },
      action);
}

// A message is counted only when its request closes, because only then is its peer known.
void RecordedThread::close(std::span<const Label> requests) {
  for (const Label request : requests) {
    while (const auto entry = open_.extract(request)) {
      if (!std::holds_alternative<op::Collective>(entry.mapped().operation.action))
        count(entry.mapped().operation.action);
    }
  }
}

void RecordedThread::add_outcome(Label request, Rank peer, int tag) {
  for (auto [entry, end] = open_.equal_range(request); entry != end; ++entry) {
    auto& [position, operation] = entry->second;
    if (auto* receive = std::get_if<op::Receive>(&operation.action)) {
      receive->from = peer;
      receive->tag = tag;
    } else if (auto* send = std::get_if<op::Send>(&operation.action); send != nullptr && peer == no_peer) {
      send->to = no_peer;
    } else {
      continue;
    }
    recording_.spool.rewrite(plan_.rank_thread, position, operation);
  }
}

// These labels are negative, so they differ from those of the semaphores for starts and ends.
Label RecordedThread::new_semaphore() {
  return -((Label{plan_.rank_thread} << 32U) + ++semaphores_);
}

void RecordedThread::follow(RecordedThread& other, Category waits_as) {
  const Label semaphore = other.new_semaphore();
  other.emit(op::Signal{{&semaphore, 1}});
  emit(op::Await{semaphore, 1, waits_as});
}

void RecordedThread::start_and_follow(RecordedThread& other, Ticks now) {
  advance(now, Ticks(), other.plan_.thread.start, {});
  follow(other, Category::compute);
}

void RecordedThread::wait_for(RecordedThread& other, Label request) {
  const Label semaphore = other.new_semaphore();
  const auto count = static_cast<int>(other.open_.count(request));
  for (int i = 0; i < count; ++i) other.emit(op::Signal{{&semaphore, 1}, request});
  other.close({&request, 1});
  emit(op::Await{semaphore, count, Category::communication});
}

void RecordedThread::join(Ticks now) {
  for (auto& joins = plan_.joins; !joins.empty() && joins.front()->thread.end <= now; joins.pop_front())
    emit(op::Await{end_semaphore(*joins.front())});
}

// A message that the program left open must not delay the end of the thread.
void RecordedThread::finish() {
  advance(Ticks(), Ticks(), Ticks::max(), {});
  add_deferred_wait();
  std::vector<Label> open_requests;
  for (const auto& [request, open] : open_) {
    if (open_requests.empty() || open_requests.back() != request) open_requests.push_back(request);
  }
  close(open_requests);
  if (!open_requests.empty()) emit(op::Control{open_requests, op::Control::Action::free});
  const Label semaphore = end_semaphore(plan_);
  emit(op::Signal{{&semaphore, 1}});
}

}  // namespace forerun::traces::native
