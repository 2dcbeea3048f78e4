#include "model/mpi/mailbox.hpp"

namespace forerun {
namespace {

// Items with the same source stand in the order in which they were added.
template <class Tree, class Predicate>
typename Tree::pointer first_from(Tree& tree, Rank source, const Predicate& matches) {
  for (auto item = tree.lower_bound(source); item != tree.end() && item->envelope.source == source; ++item) {
    if (matches(item->envelope)) return &*item;
  }
  return nullptr;
}

}  // namespace

void Mailbox::add(Request& receive) {
  receive.is_posted = true;
  receive.order = posted_++;
  receives_.insert(receive);
}

void Mailbox::add(Message& message) {
  message.is_queued = true;
  messages_.insert(message);
  arrivals_.push_back(message);
}

void Mailbox::remove(Request& receive) {
  receive.is_posted = false;
  receives_.erase(receives_.iterator_to(receive));
}

void Mailbox::remove(Message& message) {
  message.is_queued = false;
  messages_.erase(messages_.iterator_to(message));
  arrivals_.erase(arrivals_.iterator_to(message));
}

Request* Mailbox::first_receive_of(const Envelope& sent) {
  const auto accepts = [&](const Envelope& wanted) { return wanted.accepts(sent); };
  Request* named = first_from(receives_, sent.source, accepts);
  Request* wildcard = sent.is_of_collective() ? nullptr : first_from(receives_, any_source, accepts);
  return named == nullptr || (wildcard != nullptr && wildcard->order < named->order) ? wildcard : named;
}

Message* Mailbox::first_message_for(const Envelope& wanted) {
  const auto is_wanted = [&](const Envelope& sent) { return wanted.accepts(sent); };
  if (wanted.source != any_source) return first_from(messages_, wanted.source, is_wanted);
  for (auto& message : arrivals_) {
    if (is_wanted(message.envelope)) return &message;
  }
  return nullptr;
}

}  // namespace forerun
