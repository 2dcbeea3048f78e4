#include "model/storage/client/write_back.hpp"

#include <algorithm>
#include <cmath>

#include "core/random.hpp"
#include "fabric/pause.hpp"

namespace forerun::model {

Task WriteBack::write(Client client, Call call) {
  const Bytes limit = settings_.client.dirty;
  const Bytes max_request(std::ceil(limit.value() / 8));
  const Bandwidth rate = std::min(settings_.client.cached_rate, settings_.client.rate);
  const auto key = key_of(call.file.id, client.endpoint.node);
  auto& node_data = dirty_data_[client.endpoint.node];
  for (const Bytes end = call.end(); call.offset < end; call.offset += call.bytes) {
    call.bytes = std::min(max_request, end - call.offset);
    if (node_data.waiting.empty() && node_data.dirty + call.bytes <= limit) {
      node_data.dirty += call.bytes;
    } else {
      Latch turn;
      node_data.waiting.emplace_back(call.bytes, turn.hold());
      co_await turn;
    }
    co_await Pause(engine_, call.bytes / rate);
    const auto [backlog, is_new] = backlogs_.try_emplace(key);
    auto& unsent = backlog->second.unsent;
    // The ranks of a node interleave their writes to a file, so the write to merge with may not be the
    // latest.
    constexpr std::ptrdiff_t max_merge_candidates = 256;
    const auto recent = unsent.end() - std::min(std::ssize(unsent), max_merge_candidates);
    const auto adjacent = std::find_if(recent, unsent.end(), [&](const Call& queued) {
      return queued.end() == call.offset && queued.bytes + call.bytes <= max_request;
    });
    if (adjacent != unsent.end()) adjacent->bytes += call.bytes;
    if (adjacent == unsent.end()) unsent.push_back(call);
    if (is_new) drain(client, key).start();
    call.follows_on = true;
  }
}

Task WriteBack::drain(Client client, std::uint64_t key) {
  auto& backlog = backlogs_.at(key);
  const Callback end = backlog.drained.hold();
  while (!backlog.unsent.empty()) {
    Latch sent;
    for (const auto& call : std::exchange(backlog.unsent, {})) send(client, call).start(sent.hold());
    co_await sent;
  }
  drained_at_ = engine_.elapsed();
  const auto ended = backlogs_.extract(key);
  end();
}

Task WriteBack::send(Client client, Call call) {
  client.owner = no_owner;  // Dirty data reaches the servers even if its job is cancelled.
  co_await servers_.move(client, call, false);
  auto& [dirty, waiting] = dirty_data_[client.endpoint.node];
  for (dirty -= call.bytes; !waiting.empty() && dirty + waiting.front().first <= settings_.client.dirty;
       waiting.pop_front()) {
    dirty += waiting.front().first;
    engine_.at(engine_.now(), waiting.front().second);
  }
}

Bytes WriteBack::dirty() const {
  Bytes total;
  for (const auto& [node, node_data] : dirty_data_) total += node_data.dirty;
  return total;
}

Task WriteBack::sync(Client client, File file) {
  const auto backlog = backlogs_.find(key_of(file.id, client.endpoint.node));
  if (backlog != backlogs_.end()) co_await backlog->second.drained;
}

}  // namespace forerun::model
