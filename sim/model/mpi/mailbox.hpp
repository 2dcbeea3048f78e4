// One rank's posted receives and unexpected messages, matched in MPI's order: a message takes the receive
// that was posted first, and a receive takes the message that arrived first.
#pragma once

#include <array>

#include "core/containers/match_queue.hpp"
#include "model/mpi/request.hpp"

namespace forerun::model {

class Mailbox {
 public:
  void add(Request& receive);
  void add(Message& message);
  void remove(Request& receive);
  void remove(Message& message);

  // Each returns null if nothing matches.
  Request* take_receive_of(const Envelope& sent);
  Message* take_message_for(const Envelope& pattern);
  const Message* first_message_for(const Envelope& pattern);

  // Stage 0 fetches the queues, and stage 1 the receives that name the sender of a message.
  void prefetch(const Envelope& sent, int stage) const;

  void list_unexpected(std::vector<Envelope>& into) const;
  std::size_t count_unmatched_from(Seconds time) const;

 private:
  // A source and a tag, either of which may be a wildcard.
  struct Pattern {
    Rank source = 0;
    int tag = 0;

    auto operator<=>(const Pattern&) const = default;
  };

  // Each entry keeps a copy of its pattern, so that a search does not have to load the request or the
  // message.
  struct Posted {
    Request* item = nullptr;
    Pattern pattern;

    explicit operator bool() const { return item != nullptr; }
    std::array<Pattern, 1> keys() const { return {pattern}; }
  };

  struct Unexpected {
    Message* item = nullptr;
    Pattern sent;

    explicit operator bool() const { return item != nullptr; }
    std::array<Pattern, 3> keys() const { return {{sent, {sent.source, any_tag}, {any_source, sent.tag}}}; }
  };

  using Position = std::uint32_t;

  void count_wildcards(const Envelope& pattern, int change);
  Position find_message(const Envelope& pattern);
  Request& take_receive(Position position);
  Message& take_message(Position position);

  MatchQueue<Posted> receives_;
  MatchQueue<Unexpected> messages_;
  int any_sources_ = 0;  // the number of posted receives from any source
  int any_tags_ = 0;
};

}  // namespace forerun::model
