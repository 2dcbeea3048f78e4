// Point-to-point messages. With overhead o, one-way latency L and a transfer of T on the shared links:
//   eager       the send is done after o; the receive after o + L + T + o
//   rendezvous  request and reply cross first: the send is done after o + 3L + T, the receive o later
// With one stream between two ranks, a reply waits behind whatever its sender has under way to the other, and
// a send is done once its data is in the socket's buffer. So the two halves of an exchange take turns, if one
// rank has read the other's request before it posts its own. Without a handshake, as in SMPI, data moves when
// both sides have posted, and takes L + T. Transfers progress while ranks compute, as if the adapter did all
// the work.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/containers/slab.hpp"
#include "model/mpi/mailbox.hpp"
#include "model/mpi/tcp_connections.hpp"

namespace forerun::model {

class Messaging {
 public:
  Messaging(FlowEngine& engine, Transport& transport);

  // A request is its caller's until `release`. It may be done already when it is returned.
  Request& send(const Envelope& envelope, Bytes bytes, SendMode mode);
  Request& receive(const Envelope& envelope);
  Request& probe(const Envelope& envelope);
  Request& new_request(Request::Kind kind, const Envelope& envelope);

  void complete(Request& request, Seconds at);
  void release(Request& request);

  // Gives up a request that has a waiter and is not done. The waiter may then hear of another like it, so
  // that none has to be kept while its message flows.
  void entrust(Request& request);

  // Has no effect once the request has matched.
  void cancel(Request& request);

  // When the rank has paid the overhead of all that it has posted.
  Seconds free_at(Rank rank) const { return free_at_[rank]; }

  // The rank is about to wait or poll, and so answers the requests that came while it computed.
  void make_progress(Rank rank);

  // Takes note that a rank has waited, and for how much of that time latency was the cause.
  void count_wait(Rank rank, Seconds latency, bool is_local);

  bool is_local(const Envelope& envelope) const {
    return transport_.is_local(envelope.source, envelope.destination);
  }
  FlowEngine& engine() const { return engine_; }

  // In the order of their receivers.
  std::vector<Envelope> unreceived() const;

  // The messages and receives that have waited for a match since then, or longer.
  std::size_t count_unmatched_from(Seconds time) const;

  // The requests that are not done, by who waits for them.
  std::multimap<const Waiter*, const Request*> awaited() const;

  struct Backlogs {
    std::size_t messages;
    std::size_t requests;
    std::size_t unmatched_receives;
  };

  Backlogs backlogs() const { return {messages_.size(), requests_.size(), unmatched_receives_}; }

 private:
  Request& post(Request& request);

  void fold(Request& request);
  Request& unfold(Message& message, Request::Kind kind);
  void announce(Message& message);
  void match(Request& receive, Message& message);
  void answer_probe(Request& probe, const Message& message);
  void reply_in_stream(Message& message, Seconds start);
  void write_rest(Message& message);
  void complete_send(Message& message, Seconds latency);
  void arrive(Message& message);
  void deliver(Message& message);
  Seconds pay_overhead(Rank rank, const Envelope& envelope);
  bool has_stream(const Envelope& envelope) const {
    return protocol_.has_one_stream && protocol_.has_handshake && !is_local(envelope);
  }
  bool is_in_stream(const Envelope& envelope) const { return has_stream(envelope) && !envelope.is_on_gpu; }

  FlowEngine& engine_;
  Transport& transport_;
  const Protocol& protocol_;
  Slab<Request> requests_;
  Slab<Message> messages_;
  std::vector<Mailbox> mailboxes_;
  std::vector<Seconds> free_at_;
  std::size_t unmatched_receives_ = 0;

  Path path_;
  TcpConnections streams_;
  std::multimap<Rank, Message*> unread_;
  std::vector<Seconds> waited_until_;  // when each rank last read its streams
};

}  // namespace forerun::model
