#include "ops/plain_stream.hpp"

#include <utility>

namespace forerun::inline ops {

bool PlainStream::next(Operation& operation, const Outcome& latest) {
  while (due_.empty()) {
    if (!source_->next(latest, operation)) return false;
    if (passes(operation)) return true;
  }
  operation = due_.front();
  due_.pop_front();
  return true;
}

template <class Message>
bool PlainStream::passes(Message message, Rank peer, const Location& where) {
  if (!std::exchange(message.persistent, false)) return peer != no_peer;
  if (started_.erase(message.request) > 0) kept_.erase(message.request);
  if (peer != no_peer) kept_.emplace(message.request, Operation{message, where});
  return false;
}

bool PlainStream::passes(const Operation& operation) {
  if (const auto* send = std::get_if<op::Send>(&operation.action))
    return passes(*send, send->to, operation.where);
  if (const auto* receive = std::get_if<op::Receive>(&operation.action))
    return passes(*receive, receive->from, operation.where);
  const auto* control = std::get_if<op::Control>(&operation.action);
  if (control == nullptr) return true;
  for (const Label request : control->requests) {
    if (control->action == op::Control::Action::free) kept_.erase(request);
    if (control->action != op::Control::Action::start) continue;
    started_.insert(request);
    for (auto [kept, end] = kept_.equal_range(request); kept != end; ++kept) due_.push_back(kept->second);
  }
  return control->action != op::Control::Action::start;
}

}  // namespace forerun::inline ops
