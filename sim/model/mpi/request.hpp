// Requests, and the messages that carry them out.
#pragma once

#include <cstdint>

#include "core/callback.hpp"
#include "ops/operation.hpp"

namespace forerun::model {

struct Envelope {
  // A communicator's own messages and those of its collectives never match each other.
  static constexpr int any_context = -1;
  static int context_of(const Communicator* communicator, bool for_collectives) {
    return communicator == nullptr ? any_context : 2 * communicator->id() + (for_collectives ? 1 : 0);
  }

  Rank source = any_source;
  Rank destination = no_peer;
  int context = 0;
  int tag = any_tag;
  bool is_on_gpu = false;

  bool is_of_collective() const { return context % 2 == 1; }

  bool accepts(const Envelope& sent) const {
    return (source == any_source || source == sent.source) && (tag == any_tag || tag == sent.tag) &&
           (context == any_context ? !sent.is_of_collective() : context == sent.context);
  }
};

struct Message;
struct Request;

// Hears of a request's end as soon as that is known, and may release it then.
class Waiter {
 public:
  virtual void request_done(Request& request) = 0;

 protected:
  ~Waiter() = default;
};

// A million ranks have ten million of these at once, so its flags lie in the envelope's padding.
struct Request {
  enum class Kind : std::uint8_t { send, receive, probe, collective };

  [[no_unique_address]] Envelope envelope;  // once a receive has matched, the message's
  Kind kind = Kind::send;
  bool is_done : 1 = false;  // `done_at` is known, though it may still be ahead
  bool is_posted : 1 = false;
  bool is_abandoned : 1 = false;
  bool tells_outcome : 1 = false;  // of the wait that it is part of
  bool is_entrusted : 1 = false;
  float latency = 0;  // in seconds: the part of its time that no bandwidth would shorten
  Seconds done_at;    // or, while it is posted, since when
  union {
    Message* message = nullptr;  // that it waits for, once there is one
    double bytes;                // that a receive or a probe found, once it is done
  };
  Waiter* waiter = nullptr;
  Location where;
};

struct Message {
  // The request at one end or, once that has been folded away, its waiter.
  union End {
    Request* request;
    Waiter* waiter;
  };

  [[no_unique_address]] Envelope envelope;
  bool is_eager : 1 = false;
  bool is_queued : 1 = false;
  bool has_arrived : 1 = false;
  bool is_withdrawn : 1 = false;
  bool is_matched : 1 = false;
  bool has_folded_sender : 1 = false;
  bool has_folded_receiver : 1 = false;
  bool tells_outcome : 1 = false;  // as its folded receive did
  Bytes bytes;
  Seconds latency;  // one way
  End sender{};
  union {
    double announced_at = 0;  // in seconds, until it is matched
    End receiver;
  };
};

}  // namespace forerun::model
