#include "traces/otf2/message_matcher.hpp"

#include <algorithm>
#include <map>

#include "ops/plain_stream.hpp"

namespace forerun::traces {

MessageMatcher::MessageMatcher(Program& program) : inboxes_(program.facts().job.ranks) {
  for (Rank rank = 0; rank < std::ssize(inboxes_); ++rank) {
    std::map<Rank, int> sent_counts;
    PlainStream stream(std::move(program.open(rank, 0).front()));
    for (Operation operation; stream.next(operation);) {
      if (const auto* send = std::get_if<op::Send>(&operation.action))
        inboxes_[send->to].messages.push_back(
            {send->communicator, rank, send->tag, send->bytes, sent_counts[send->to]++});
    }
  }
  for (auto& inbox : inboxes_) std::ranges::stable_sort(inbox.messages, {}, &Message::sequence);
}

std::optional<MessageMatcher::Message> MessageMatcher::take(Rank rank, const op::Receive& receive) {
  auto& [messages, taken] = inboxes_[rank];
  while (taken < messages.size() && messages[taken].sequence < 0) ++taken;
  const auto found = std::find_if(
      messages.begin() + static_cast<std::ptrdiff_t>(taken), messages.end(), [&](const Message& message) {
        return message.sequence >= 0 && (receive.from == any_source || receive.from == message.from) &&
               (receive.tag == any_tag || receive.tag == message.tag) &&
               (receive.communicator == nullptr || receive.communicator->id() == message.communicator->id());
      });
  if (found == messages.end()) return std::nullopt;
  found->sequence = -1;
  return *found;
}

}  // namespace forerun::traces
