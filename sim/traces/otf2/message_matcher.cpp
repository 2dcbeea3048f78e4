#include "traces/otf2/message_matcher.hpp"

#include <algorithm>
#include <map>

#include "ops/plain_stream.hpp"

namespace forerun::traces {

MessageMatcher::MessageMatcher(Program& program) : boxes_(program.facts().job.ranks) {
  for (Rank rank = 0; rank < std::ssize(boxes_); ++rank) {
    std::map<Rank, int> turns;
    PlainStream stream(std::move(program.open(rank, 0).front()));
    for (Operation operation; stream.next(operation);) {
      if (const auto* send = std::get_if<op::Send>(&operation.action))
        boxes_[send->to].letters.push_back(
            {send->communicator, rank, send->tag, send->bytes, turns[send->to]++});
    }
  }
  for (auto& box : boxes_) std::ranges::stable_sort(box.letters, {}, &Letter::turn);
}

std::optional<MessageMatcher::Letter> MessageMatcher::take(Rank rank, const op::Receive& receive) {
  auto& [letters, taken] = boxes_[rank];
  while (taken < letters.size() && letters[taken].turn < 0) ++taken;
  const auto found = std::find_if(
      letters.begin() + static_cast<std::ptrdiff_t>(taken), letters.end(), [&](const Letter& letter) {
        return letter.turn >= 0 && (receive.from == any_source || receive.from == letter.from) &&
               (receive.tag == any_tag || receive.tag == letter.tag) &&
               (receive.communicator == nullptr || receive.communicator->id() == letter.communicator->id());
      });
  if (found == letters.end()) return std::nullopt;
  found->turn = -1;
  return *found;
}

}  // namespace forerun::traces
