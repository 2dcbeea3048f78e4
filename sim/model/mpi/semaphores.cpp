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
  pending_signals_[&request] = {rank, {semaphores.begin(), semaphores.end()}, &request};
  if (request.is_done) return request_done(request);
  request.waiter = this;
}

void Semaphores::request_done(Request& request) {
  engine_.at(std::max(request.done_at, engine_.now()),
             Callback::to<&Semaphores::deliver_signal>(this, pending_signals_.at(&request)));
}

void Semaphores::deliver_signal(PendingSignal& pending) {
  signal(pending.rank, pending.semaphores);
  Request* const request = pending.request;
  pending_signals_.erase(request);
  messaging_.release(*request);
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

std::vector<const Request*> Semaphores::awaited(Rank rank) const {
  std::vector<const Request*> open;
  for (const auto& [request, pending] : pending_signals_) {
    if (pending.rank == rank) open.push_back(request);
  }
  return open;
}

}  // namespace forerun::model
