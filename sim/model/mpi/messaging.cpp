#include "model/mpi/messaging.hpp"

#include <utility>

namespace forerun::model {
namespace {

// Linux's default limit for the send buffer of a socket.
constexpr Bytes socket_buffer{4 << 20};

}  // namespace

Messaging::Messaging(FlowEngine& engine, Transport& transport)
    : engine_(engine), transport_(transport), protocol_(transport.protocol()), streams_(engine, transport) {
  mailboxes_.reserve(transport.placement().ranks());
  free_at_.reserve(mailboxes_.capacity());
}

void Messaging::add_rank(Rank rank) {
  mailboxes_.resize(rank + 1);
  free_at_.resize(rank + 1);
  if (protocol_.has_one_stream) waited_until_.resize(rank + 1);
}

Request& Messaging::new_request(Request::Kind kind, const Envelope& envelope) {
  Request& request = requests_.make();
  request.envelope = envelope;
  request.kind = kind;
  return request;
}

Request& Messaging::send(Envelope envelope, Bytes bytes, SendMode mode, std::optional<Bytes> buffers) {
  Request& request = new_request(Request::Kind::send, envelope);
  if (envelope.destination == no_peer) {
    complete(request, engine_.now());
    return request;
  }
  const Seconds departure = pay_overhead(envelope.source, envelope);
  if (const Fold& fold = transport_.fold(); fold.is_used()) {
    const auto [sender, receiver, context] =
        fold.twin_of({envelope.source, envelope.destination, envelope.context});
    envelope = {sender, receiver, context, envelope.tag, envelope.is_on_gpu};
  }
  const Bytes limit = transport_.eager_limit(is_local(envelope));
  const bool is_small = bytes <= limit && mode != SendMode::synchronous;
  Message& message = messages_.make();
  message.envelope = envelope;
  message.is_eager = is_small && protocol_.has_handshake;
  message.bytes = bytes;
  message.memory_load = transport_.memory_load(buffers.value_or(bytes * 2));

  if (is_small || mode == SendMode::buffered) {
    complete(request, departure);
  } else {
    message.sender.request = &request;
    request.message = &message;
  }

  if (!protocol_.has_handshake && departure == engine_.now()) {
    announce(message);
    return request;
  }
  // Every envelope takes the route between the hosts, even for GPU buffers, so that no message overtakes
  // another.
  Seconds announced_at = departure;
  if (protocol_.has_handshake) {
    const bool needs_path = message.is_eager || envelope.is_on_gpu;
    if (needs_path)
      transport_.find_path(envelope.source, envelope.destination, path_, envelope.is_on_gpu,
                           envelope.is_on_gpu ? 1 : message.memory_load);
    const Seconds between_hosts = needs_path && !envelope.is_on_gpu
                                      ? path_.data.latency
                                      : transport_.latency(envelope.source, envelope.destination);
    announced_at += between_hosts;
    message.latency = needs_path ? path_.data.latency : between_hosts;
  }
  const auto on_envelope = Callback::to<&Messaging::announce>(this, message);
  if (is_in_stream(envelope)) {
    message.has_arrived = message.is_eager;  // The data is there when the envelope is announced.
    streams_.write(departure, envelope.source, envelope.destination, message.is_eager ? bytes : Bytes(),
                   on_envelope);
    return request;
  }
  if (has_stream(envelope)) {
    streams_.write(departure, envelope.source, envelope.destination, {}, on_envelope);
  } else {
    engine_.at(announced_at, on_envelope);
  }
  if (message.is_eager)
    transport_.move(departure, path_, bytes, Callback::to<&Messaging::arrive>(this, message));
  return request;
}

Request& Messaging::receive(const Envelope& envelope) {
  Request& request = new_request(Request::Kind::receive, envelope);
  Message* message = mailboxes_[envelope.destination].take_message_for(envelope);
  if (message == nullptr) return post(request);
  match(request, *message);
  return request;
}

Request& Messaging::probe(const Envelope& envelope) {
  Request& request = new_request(Request::Kind::probe, envelope);
  const Message* message = mailboxes_[envelope.destination].first_message_for(envelope);
  if (message == nullptr) return post(request);
  answer_probe(request, *message);
  return request;
}

Request& Messaging::post(Request& request) {
  if (request.envelope.source == no_peer) {
    request.bytes = 0;
    complete(request, engine_.now());
  } else {
    request.done_at = engine_.now();
    mailboxes_[request.envelope.destination].add(request);
    ++unmatched_receives_;
  }
  return request;
}

// The envelope has reached the receiver.
void Messaging::announce(Message& message) {
  if (message.is_withdrawn) return messages_.drop(message);
  message.announced_at = engine_.now().value();
  auto& mailbox = mailboxes_[message.envelope.destination];
  while (Request* request = mailbox.take_receive_of(message.envelope)) {
    --unmatched_receives_;
    if (request->kind == Request::Kind::receive) return match(*request, message);
    answer_probe(*request, message);
  }
  mailbox.add(message);
}

void Messaging::answer_probe(Request& probe, const Message& message) {
  probe.envelope = message.envelope;
  probe.bytes = message.bytes.value();
  complete(probe, engine_.now());
}

void Messaging::match(Request& receive, Message& message) {
  receive.envelope = message.envelope;
  receive.message = &message;
  const Seconds announced_at(message.announced_at);
  message.receiver.request = &receive;
  message.is_matched = true;
  if (message.has_arrived) return deliver(message);
  for (Request* end : {message.sender.request, &receive}) {
    if (end != nullptr && end->is_detached) free_request_early(*end);
  }
  if (message.is_eager) return;
  if (is_in_stream(message.envelope)) {
    const Rank rank = message.envelope.destination;
    if (announced_at <= waited_until_[rank]) return reply_in_stream(message, engine_.now());
    unread_.emplace(rank, &message);
    return;
  }
  transport_.find_path(message.envelope.source, message.envelope.destination, path_,
                       message.envelope.is_on_gpu, message.memory_load);
  transport_.move(engine_.now() + std::exchange(message.latency, path_.data.latency), path_, message.bytes,
                  Callback::to<&Messaging::arrive>(this, message));
}

void Messaging::detach(Request& request) {
  request.is_detached = true;
  if (request.message != nullptr && request.message->is_matched) free_request_early(request);
}

// A matched message cannot be part of a deadlock, and it holds everything else that its requests hold. The
// request can therefore be freed.
void Messaging::free_request_early(Request& request) {
  Message& message = *request.message;
  if (request.kind == Request::Kind::send) {
    message.sender.waiter = request.waiter;
    message.is_sender_freed = true;
  } else {
    message.receiver.waiter = request.waiter;
    message.is_receiver_freed = true;
    message.sets_outcome = request.sets_outcome;
  }
  requests_.drop(request);
}

Request& Messaging::recreate_request(Message& message, Request::Kind kind) {
  const bool is_send = kind == Request::Kind::send;
  Request& request = new_request(kind, message.envelope);
  request.waiter = (is_send ? message.sender : message.receiver).waiter;
  request.sets_outcome = !is_send && message.sets_outcome;
  return request;
}

void Messaging::make_progress(Rank rank) {
  if (protocol_.has_one_stream) waited_until_[rank] = Seconds::infinite();
  if (on_progress) on_progress(rank);
  while (const auto entry = unread_.extract(rank)) reply_in_stream(*entry.mapped(), free_at_[rank]);
}

void Messaging::reply_in_stream(Message& message, Seconds start) {
  streams_.write(start, message.envelope.destination, message.envelope.source, {},
                 Callback::to<&Messaging::write_rest>(this, message));
}

void Messaging::write_rest(Message& message) {
  const auto& envelope = message.envelope;

  if (streams_.backlog(envelope.source, envelope.destination) + message.bytes <= socket_buffer)
    complete_send(message, message.latency * 2);
  streams_.write(engine_.now(), envelope.source, envelope.destination, message.bytes,
                 Callback::to<&Messaging::arrive>(this, message));
}

void Messaging::arrive(Message& message) {
  message.has_arrived = true;
  if (message.is_matched) deliver(message);
}

void Messaging::complete_send(Message& message, Seconds latency) {
  Request* sender =
      message.is_sender_freed ? &recreate_request(message, Request::Kind::send) : message.sender.request;
  if (sender == nullptr) return;
  message.sender.request = nullptr;
  message.is_sender_freed = false;
  sender->message = nullptr;
  sender->latency = static_cast<float>(latency.value());
  complete(*sender, engine_.now());
}

void Messaging::deliver(Message& message) {
  const Seconds latency = message.latency * (protocol_.has_handshake && !message.is_eager ? 3 : 1);
  complete_send(message, latency);
  Request& receive = message.is_receiver_freed ? recreate_request(message, Request::Kind::receive)
                                               : *message.receiver.request;
  receive.bytes = message.bytes.value();
  receive.latency = static_cast<float>(latency.value());
  complete(receive, pay_overhead(message.envelope.destination, message.envelope));
  messages_.drop(message);
}

void Messaging::complete(Request& request, Seconds when) {
  request.is_done = true;
  request.done_at = when;
  if (request.is_abandoned) return requests_.drop(request);
  if (request.waiter != nullptr) request.waiter->request_done(request);
}

void Messaging::release(Request& request) {
  request.is_abandoned = true;
  if (request.is_done) requests_.drop(request);
}

void Messaging::cancel(Request& request) {
  if (request.is_posted) {
    mailboxes_[request.envelope.destination].remove(request);
    --unmatched_receives_;
    request.envelope.source = no_peer;
    request.bytes = 0;
  } else if (Message* message = request.kind == Request::Kind::send ? request.message : nullptr;
             message != nullptr && !message->is_matched) {
    request.message = nullptr;
    message->is_withdrawn = true;
    if (message->is_queued) {
      mailboxes_[message->envelope.destination].remove(*message);
      messages_.drop(*message);
    }
  } else {
    return;
  }
  complete(request, engine_.now());
}

Seconds Messaging::pay_overhead(Rank rank, const Envelope& envelope) {
  const Seconds overhead = transport_.overhead(is_local(envelope));
  if (overhead == Seconds()) return engine_.now();
  transport_.count_overhead(rank, is_local(envelope), overhead);
  return occupy(rank, overhead);
}

void Messaging::count_wait(Rank rank, Seconds latency, bool is_local) {
  if (protocol_.has_one_stream) waited_until_[rank] = engine_.now();
  if (latency > Seconds()) transport_.count_latency(rank, is_local, latency);
}

void Messaging::prefetch_rank(Rank rank) const {
  prefetch_object(&mailboxes_[rank]);
  prefetch_object(&free_at_[rank]);
  transport_.prefetch(rank);
}

// A waiter is about as large as a request, so it does not matter which of the two an end holds.
bool Messaging::prefetch(const Message& message, int stage) const {
  const Envelope& envelope = message.envelope;
  if (stage == 1) {
    prefetch_rank(envelope.destination);
    transport_.placement().prefetch(envelope.source);
    prefetch_bytes(message.sender.request, 2 * sizeof(Request));
    if (message.is_matched) prefetch_bytes(message.receiver.request, 2 * sizeof(Request));
  } else if (!message.is_matched) {
    mailboxes_[envelope.destination].prefetch(envelope, stage - 2);
  }
  return !message.is_matched && stage < 3;
}

std::vector<Envelope> Messaging::unreceived() const {
  std::vector<Envelope> envelopes;
  for (const auto& mailbox : mailboxes_) mailbox.list_unexpected(envelopes);
  return envelopes;
}

std::size_t Messaging::count_unmatched_from(Seconds time) const {
  std::size_t count = 0;
  for (const auto& mailbox : mailboxes_) count += mailbox.count_unmatched_from(time);
  return count;
}

std::multimap<const Waiter*, const Request*> Messaging::awaited() const {
  std::multimap<const Waiter*, const Request*> by_waiter;
  requests_.each([&](const Request& request) {
    if (!request.is_done) by_waiter.emplace(request.waiter, &request);
  });
  return by_waiter;
}

}  // namespace forerun::model
