#include "model/mpi/semaphores.hpp"

#include <algorithm>

namespace forerun::model {

void Semaphores::signal(Rank rank, std::span<const Label> semaphores) {
  for (const Label label : semaphores) {
    auto& [tokens, queue] = semaphores_[{rank, label}];
    for (++tokens; !queue.empty() && queue.front().first <= tokens; queue.pop_front()) {
      tokens -= queue.front().first;
      engine_.at(engine_.now(), queue.front().second);
    }
    if (tokens == 0 && queue.empty()) semaphores_.erase({rank, label});
  }
}

void Semaphores::signal_after(Rank rank, std::span<const Label> semaphores, Request& request) {
  PendingSignal& pending = pending_signals_.make();
  pending.owner = this;
  pending.rank = rank;
  pending.semaphores.assign(semaphores.begin(), semaphores.end());
  pending.request = &request;
  if (request.is_done) return pending.request_done(request);
  request.waiter = &pending;
}

void Semaphores::PendingSignal::request_done(Request& done) {
  owner->engine_.at(done.done_at, Callback::to<&Semaphores::deliver_signal>(owner, *this));
}

void Semaphores::deliver_signal(PendingSignal& pending) {
  signal(pending.rank, pending.semaphores);
  messaging_.release(*pending.request);
  pending_signals_.drop(pending);
}

bool Semaphores::pass(Rank rank, const op::Await& await, Callback wake) {
  auto& [tokens, queue] = semaphores_[{rank, await.semaphore}];
  if (!queue.empty() || tokens < await.count) {
    queue.emplace_back(await.count, wake);
    return false;
  }
  if ((tokens -= await.count) == 0) semaphores_.erase({rank, await.semaphore});
  return true;
}

std::unordered_map<Rank, std::vector<const Request*>> Semaphores::awaited() const {
  std::unordered_map<Rank, std::vector<const Request*>> open;
  pending_signals_.each([&](const PendingSignal& pending) { open[pending.rank].push_back(pending.request); });
  return open;
}

}  // namespace forerun::model
