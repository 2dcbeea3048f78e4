// One rank's posted receives and unexpected messages, matched in MPI's order: a message takes the receive
// that was posted first, and a receive takes the message that came first. Both are kept by source, so that a
// leader with thousands of followers finds its match without a scan.
#pragma once

#include <boost/intrusive/list.hpp>
#include <boost/intrusive/set.hpp>

#include "model/mpi/request.hpp"

namespace forerun {

class Mailbox {
 public:
  void add(Request& receive);
  void add(Message& message);
  void remove(Request& receive);
  void remove(Message& message);

  // Null when there is no match.
  Request* first_receive_of(const Envelope& sent);
  Message* first_message_for(const Envelope& wanted);

  const auto& unexpected() const { return arrivals_; }

 private:
  struct SourceOf {
    using type = Rank;  // NOLINT(readability-identifier-naming): Boost fixes the name

    template <class T>
    Rank operator()(const T& item) const {
      return item.envelope.source;
    }
  };

  template <class T>
  using BySource = boost::intrusive::multiset<T, boost::intrusive::member_hook<T, TreeHook, &T::by_source>,
                                              boost::intrusive::key_of_value<SourceOf>,
                                              boost::intrusive::constant_time_size<false>>;

  BySource<Request> receives_;
  BySource<Message> messages_;
  boost::intrusive::list<Message, boost::intrusive::member_hook<Message, ListHook, &Message::by_arrival>>
      arrivals_;
  std::uint64_t posted_ = 0;
};

}  // namespace forerun
