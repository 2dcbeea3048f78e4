#include "model/storage/client/write_back.hpp"

#include <algorithm>
#include <cmath>

#include "core/random.hpp"
#include "fabric/pause.hpp"

namespace forerun::model {

Task WriteBack::write(Client client, Call call) {
  const Bytes limit = settings_.client.dirty;
  const Bytes largest(std::ceil(limit.value() / 8));
  const Bandwidth rate = std::min(settings_.client.cached_rate, settings_.client.rate);
  const auto key = key_of(call.file.id, client.endpoint.node);
  auto& room = dirty_data_[client.endpoint.node];
  for (const Bytes end = call.end(); call.offset < end; call.offset += call.bytes) {
    call.bytes = std::min(largest, end - call.offset);
    if (room.waiting.empty() && room.dirty + call.bytes <= limit) {
      room.dirty += call.bytes;
    } else {
      Latch turn;
      room.waiting.emplace_back(call.bytes, turn.hold());
      co_await turn;
    }
    co_await Pause(engine_, call.bytes / rate);
    const auto [backlog, is_new] = backlogs_.try_emplace(key);
    auto& unsent = backlog->second.unsent;
    // The ranks of a node interleave their writes to a file, so the write to merge with may not be the
    // latest.
    const auto recent = unsent.end() - std::min<std::ptrdiff_t>(std::ssize(unsent), 256);
    const auto before = std::find_if(recent, unsent.end(), [&](const Call& one) {
      return one.end() == call.offset && one.bytes + call.bytes <= largest;
    });
    if (before != unsent.end()) before->bytes += call.bytes;
    if (before == unsent.end()) unsent.push_back(call);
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
  Bytes all;
  for (const auto& [node, room] : dirty_data_) all += room.dirty;
  return all;
}

Task WriteBack::sync(Client client, File file) {
  const auto backlog = backlogs_.find(key_of(file.id, client.endpoint.node));
  if (backlog != backlogs_.end()) co_await backlog->second.drained;
}

}  // namespace forerun::model
