#include "scale/matching.hpp"

#include <algorithm>
#include <list>

namespace forerun::scale {
namespace {

constexpr int max_narrow_tags = 3;
constexpr int max_tags = 64;  // more tags than this are a counter, and not kinds of messages

// Holds the messages to one rank, by sender.
class Inbox {
 public:
  void add(const PostedMessage& send) { senders_[send.place.rank].waiting.push_back(&send); }

  // A wildcard receive takes the sender that wildcards have taken least often. Ties go to the lowest rank.
  const PostedMessage* take(const PostedMessage& receive) {
    const auto matches = [&](const PostedMessage* send) {
      return (receive.tag == any_tag || receive.tag == send->tag) &&
             (receive.context == none || receive.context == send->context);
    };
    Sender* best = receive.peer == any_source ? nullptr : &senders_[receive.peer];
    for (auto i = senders_.begin(); receive.peer == any_source && i != senders_.end(); ++i) {
      Sender& sender = i->second;
      if ((best == nullptr || sender.served < best->served) && std::ranges::any_of(sender.waiting, matches))
        best = &sender;
    }
    if (best == nullptr) return nullptr;
    const auto matching_send = std::ranges::find_if(best->waiting, matches);
    if (matching_send == best->waiting.end()) return nullptr;
    const PostedMessage* send = *matching_send;
    best->waiting.erase(matching_send);
    best->served += receive.peer == any_source ? 1 : 0;
    return send;
  }

 private:
  struct Sender {
    std::list<const PostedMessage*> waiting;
    int served = 0;
  };

  std::map<Rank, Sender> senders_;
};

}  // namespace

void match(Run& run, const std::vector<PostedMessage>& sends, const std::vector<PostedMessage>& receives,
           SymbolTable& symbols) {
  std::vector<Inbox> inboxes(run.ranks());
  for (const auto& send : sends) inboxes[send.peer].add(send);
  std::string_view caller;
  for (const auto& receive : receives) {
    const PostedMessage* send = inboxes[receive.place.rank].take(receive);
    if (send == nullptr) continue;
    Event& out = run.rank_traces[send->place.rank].events[send->place.event];
    Event& in = run.rank_traces[receive.place.rank].events[receive.place.event];
    out.partner = receive.place;
    in.partner = send->place;
    in.communicator = out.communicator;
    in.peer = run.communicators[in.communicator].member_of(send->place.rank);
    caller = !send->caller.empty() ? send->caller : !receive.caller.empty() ? receive.caller : caller;
    in.channel = out.channel = symbols.channels.number_of({send->tag, std::string(caller)});
  }
}

void merge_counting_tags(Runs& runs, SymbolTable& symbols) {
  const int channels = symbols.channels.size();
  std::map<std::string, int> tags_of_caller;
  for (int channel = 0; channel < channels; ++channel) ++tags_of_caller[symbols.channels[channel].second];
  std::vector<std::array<std::set<Rank>, 2>> sides(channels);
  for (const auto& trace : runs.back().rank_traces) {
    for (const auto& event : trace.events) {
      if (event.channel != none)
        sides[event.channel]
            .at(symbols.event_types[event.type].role == EventType::Role::send ? 1 : 0)
            .insert(event.partner.rank);
    }
  }
  const auto is_wide = [&](int channel) {
    return sides[channel][0].size() > 1 && sides[channel][1].size() > 1;
  };
  std::map<std::string, int> wide_tags;
  for (int channel = 0; channel < channels; ++channel)
    wide_tags[symbols.channels[channel].second] += is_wide(channel) ? 1 : 0;
  std::vector<int> merged(channels);
  for (int channel = 0; channel < channels; ++channel) {
    const auto& caller = symbols.channels[channel].second;
    const bool is_of_hub =
        2 * std::max(sides[channel][0].size(), sides[channel][1].size()) > runs.back().rank_traces.size();
    const bool is_counter = is_wide(channel) ? wide_tags[caller] > max_tags
                                             : !is_of_hub && tags_of_caller[caller] > max_narrow_tags;
    merged[channel] = is_counter ? symbols.channels.number_of({any_tag, caller}) : channel;
  }
  for (auto& run : runs) {
    for (auto& trace : run.rank_traces) {
      for (auto& event : trace.events) event.channel = event.channel == none ? none : merged[event.channel];
    }
  }
}

}  // namespace forerun::scale
