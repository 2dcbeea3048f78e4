#include "ops/plain_stream.hpp"

namespace forerun::inline ops {
namespace {

Rank peer_of(const op::Send& send) {
  return send.to;
}

Rank peer_of(const op::Receive& receive) {
  return receive.from;
}

}  // namespace

bool PlainStream::next(Operation& operation, const Outcome& latest) {
  while (started_.empty()) {
    if (!source_->next(latest, operation)) return false;
    if (track_and_filter(operation)) return true;
  }
  operation = started_.front();
  started_.pop_front();
  return true;
}

template <class Message>
bool PlainStream::track_and_filter(const Message& message, const Location& where) {
  if (message.persistent) persistent_.define(message, where);
  return !message.persistent && peer_of(message) != no_peer;
}

bool PlainStream::track_and_filter(const Operation& operation) {
  if (const auto* send = std::get_if<op::Send>(&operation.action))
    return track_and_filter(*send, operation.where);
  if (const auto* receive = std::get_if<op::Receive>(&operation.action))
    return track_and_filter(*receive, operation.where);
  const auto* control = std::get_if<op::Control>(&operation.action);
  if (control == nullptr) return true;
  for (const Label request : control->requests) {
    if (control->action == op::Control::Action::free) persistent_.free(request);
    if (control->action != op::Control::Action::start) continue;
    persistent_.start(request, [this](const auto& message, const Location& where) {
      if (peer_of(message) != no_peer) started_.push_back({message, where});
    });
  }
  return control->action != op::Control::Action::start;
}

}  // namespace forerun::inline ops
