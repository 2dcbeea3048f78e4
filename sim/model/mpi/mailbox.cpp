#include "model/mpi/mailbox.hpp"

namespace forerun::model {

void Mailbox::count_wildcards(const Envelope& pattern, int change) {
  if (pattern.source == any_source) any_sources_ += change;
  if (pattern.tag == any_tag) any_tags_ += change;
}

void Mailbox::add(Request& receive) {
  receive.is_posted = true;
  count_wildcards(receive.envelope, 1);
  receives_.push({&receive, {receive.envelope.source, receive.envelope.tag}});
}

void Mailbox::add(Message& message) {
  message.is_queued = true;
  messages_.push({&message, {message.envelope.source, message.envelope.tag}});
}

Request& Mailbox::take_receive(Position position) {
  Request& receive = *receives_.take(position).item;
  receive.is_posted = false;
  count_wildcards(receive.envelope, -1);
  return receive;
}

Message& Mailbox::take_message(Position position) {
  Message& message = *messages_.take(position).item;
  message.is_queued = false;
  return message;
}

void Mailbox::remove(Request& receive) {
  take_receive(receives_.find({receive.envelope.source, receive.envelope.tag},
                              [&](Position position) { return receives_[position].item == &receive; }));
}

void Mailbox::remove(Message& message) {
  take_message(messages_.find({message.envelope.source, message.envelope.tag},
                              [&](Position position) { return messages_[position].item == &message; }));
}

Request* Mailbox::take_receive_of(const Envelope& sent) {
  const auto accepts = [&](Position position) { return receives_[position].item->envelope.accepts(sent); };
  auto first = receives_.find({sent.source, sent.tag}, accepts);
  const auto consider = [&](bool may_exist, Pattern pattern) {
    if (may_exist) first = std::min(first, receives_.find(pattern, accepts));
  };
  const bool may_take_any_source = any_sources_ > 0 && !sent.is_of_collective();
  consider(any_tags_ > 0, {sent.source, any_tag});
  consider(may_take_any_source, {any_source, sent.tag});
  consider(may_take_any_source && any_tags_ > 0, {any_source, any_tag});
  return first == decltype(receives_)::none ? nullptr : &take_receive(first);
}

Mailbox::Position Mailbox::find_message(const Envelope& pattern) {
  const auto is_match = [&](Position position) {
    return pattern.accepts(messages_[position].item->envelope);
  };
  if (pattern.source == any_source && pattern.tag == any_tag) return messages_.find(is_match);
  return messages_.find({pattern.source, pattern.tag}, is_match);
}

Message* Mailbox::take_message_for(const Envelope& pattern) {
  const auto first = find_message(pattern);
  return first == decltype(messages_)::none ? nullptr : &take_message(first);
}

const Message* Mailbox::first_message_for(const Envelope& pattern) {
  const auto first = find_message(pattern);
  return first == decltype(messages_)::none ? nullptr : messages_[first].item;
}

void Mailbox::prefetch(const Envelope& sent, int stage) const {
  if (stage == 0) {
    receives_.prefetch();
    messages_.prefetch();
    return;
  }
  for (const Posted& posted : receives_.front_slots()) {
    if (posted && posted.pattern.source == sent.source) prefetch_object(posted.item);
  }
}

void Mailbox::list_unexpected(std::vector<Envelope>& into) const {
  messages_.find([&](Position position) {
    into.push_back(messages_[position].item->envelope);
    return false;
  });
}

std::size_t Mailbox::count_unmatched_from(Seconds time) const {
  std::size_t count = 0;
  const auto count_until_later = [&](Seconds since) {
    count += since <= time ? 1 : 0;
    return since > time;
  };
  messages_.find(
      [&](Position position) { return count_until_later(Seconds(messages_[position].item->announced_at)); });
  receives_.find([&](Position position) { return count_until_later(receives_[position].item->done_at); });
  return count;
}

}  // namespace forerun::model
