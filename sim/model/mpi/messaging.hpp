// Point-to-point messages. With the overhead o, the one-way latency L and the transfer time T on shared
// links:
//   eager       the send completes after o, and the receive after o + L + T + o
//   rendezvous  request and reply come first: the send completes after o + 3L + T, and the receive o later
// With one TCP stream between two ranks, a reply waits behind the data that its sender is already sending,
// and a send completes once its data is in the socket's buffer. The two halves of an exchange therefore take
// turns if one rank reads the other's request before it posts its own. Without a handshake, as in SMPI, data
// moves when both sides have posted, and takes L + T. Transfers progress while ranks compute, as if the
// adapter did all the work.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/containers/slab.hpp"
#include "model/mpi/mailbox.hpp"
#include "model/mpi/tcp_connections.hpp"

namespace forerun::model {

class Messaging {
 public:
  Messaging(FlowEngine& engine, Transport& transport);

  // Called for the simulated ranks, in ascending order, before any of them runs.
  void add_rank(Rank rank);

  // The caller owns the request until it calls `release`. The request may already be complete.
  // `buffers` is the size of the data that the sender works on. By default, it sends and receives one
  // message.
  Request& send(Envelope envelope, Bytes bytes, SendMode mode, std::optional<Bytes> buffers = {});
  Request& receive(const Envelope& envelope);
  Request& probe(const Envelope& envelope);
  Request& new_request(Request::Kind kind, const Envelope& envelope);

  void complete(Request& request, Seconds when);
  void release(Request& request);

  // Gives up an incomplete request that has a waiter. The request may then be freed while its message flows,
  // and the waiter is told of an equivalent request at the end.
  void detach(Request& request);

  // Has no effect once the request has matched.
  void cancel(Request& request);

  // The time at which the rank will have paid the overhead of everything that it has posted.
  Seconds free_at(Rank rank) const { return free_at_[rank]; }

  // Keeps the rank's CPU busy for `time` after its earlier overheads, and returns when that ends.
  Seconds occupy(Rank rank, Seconds time) {
    return free_at_[rank] = std::max(free_at_[rank], engine_.now()) + time;
  }

  // Called when the rank is about to wait or poll. It answers the rendezvous requests that arrived while it
  // computed.
  void make_progress(Rank rank);
  std::function<void(Rank)> on_progress;  // may be empty

  // Records that a rank has waited, and how much of the wait was due to latency.
  void count_wait(Rank rank, Seconds latency, bool is_local);

  bool is_local(const Envelope& envelope) const {
    return transport_.is_local(envelope.source, envelope.destination);
  }
  FlowEngine& engine() const { return engine_; }

  // Returns the envelopes of the unmatched messages, sorted by destination.
  std::vector<Envelope> unreceived() const;

  // Counts the messages and receives that have been unmatched since `time` or longer.
  std::size_t count_unmatched_from(Seconds time) const;

  // Returns the incomplete requests, by their waiters.
  std::multimap<const Waiter*, const Request*> awaited() const;

  // These fetch the data of a rank that is about to post requests, and of a message that is about to be
  // announced or to arrive; see core/prefetch.hpp.
  void prefetch_rank(Rank rank) const;
  void prefetch_queues(Rank rank) const { mailboxes_[rank].prefetch({}, 0); }
  bool prefetch(const Message& message, int stage) const;

  struct Backlogs {
    std::size_t messages;
    std::size_t requests;
    std::size_t unmatched_receives;
  };

  Backlogs backlogs() const { return {messages_.size(), requests_.size(), unmatched_receives_}; }

 private:
  Request& post(Request& request);

  void free_request_early(Request& request);
  Request& recreate_request(Message& message, Request::Kind kind);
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
  std::vector<Seconds> waited_until_;  // when each rank last read its TCP streams
};

}  // namespace forerun::model
