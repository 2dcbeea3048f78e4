// Replays a run in which a message or a collective takes one unit of time, and compute takes none.
#include <algorithm>

#include "scale/sites/call_sites.hpp"

namespace forerun::scale {
namespace {

using Role = EventType::Role;

// The last link of a chain, and the chain's length.
struct Chain {
  int length = 0;
  int link = none;
};

class ChainFinder {
 public:
  ChainFinder(const Run& run, const SymbolTable& symbols)
      : run_(run), symbols_(symbols), ranks_(run.ranks()) {}

  // A rank that cannot go on, because the trace's wildcards were matched wrongly, skips its wait.
  std::vector<EventRef> find() {
    for (bool is_stuck = false;;) {
      const auto steps_before = steps_;
      Rank unfinished = none;
      for (Rank rank = 0; rank < run_.ranks(); ++rank) {
        if (!advance(rank, is_stuck && steps_ == steps_before)) unfinished = rank;
      }
      if (unfinished == none) break;
      is_stuck = steps_ == steps_before;
    }
    std::vector<EventRef> events;
    const auto& last =
        std::ranges::max(ranks_, {}, [](const RankState& state) { return state.chain.length; });
    for (int link = last.chain.link; link != none; link = links_[link].previous)
      events.push_back(links_[link].event);
    return events;
  }

 private:
  struct Link {
    EventRef event;
    int previous;
  };

  struct CollectiveInstance {
    int arrivals = 0;
    Chain longest;
    std::optional<Chain> at_root;
  };

  struct RankState {
    Chain chain;
    std::vector<Chain> at_event;
    std::multimap<int, std::pair<int, int>>
        open;                        // an event and its instance, by the event that waits for it
    std::map<int, int> collectives;  // the calls so far, by communicator
  };

  // Returns whether the rank has ended.
  bool advance(Rank rank, bool skips_wait) {
    RankState& state = ranks_[rank];
    const auto& events = run_.rank_traces[rank].events;
    for (;; ++steps_) {
      const int next = static_cast<int>(state.at_event.size());
      if (const auto open = state.open.begin(); open != state.open.end() && open->first <= next) {
        if (!complete({rank, open->second.first}, open->second.second) && !std::exchange(skips_wait, false))
          return false;
        state.open.erase(open);
      } else if (next == std::ssize(events)) {
        return true;
      } else {
        state.at_event.push_back(state.chain);
        post({rank, next});
      }
    }
  }

  void post(EventRef place) {
    const Event& event = run_.at(place);
    const EventType& type = symbols_.event_types[event.type];
    RankState& state = ranks_[place.rank];
    int instance = none;
    if (type.role == Role::collective) {
      const Communicator& members = run_.communicators[event.communicator];
      if (members.size() == 1) return;
      auto& instances = instances_[event.communicator];
      instance = state.collectives[event.communicator]++;
      instances.resize(std::max<std::size_t>(instances.size(), instance + 1));
      CollectiveInstance& call = instances[instance];
      ++call.arrivals;
      if (state.chain.length >= call.longest.length) call.longest = state.chain;
      if (members.rank_at(event.peer) == place.rank) call.at_root = state.chain;
    } else if (type.role != Role::receive) {
      return;
    }
    const int awaited_before = type.has_request ? event.awaited_before : place.event + 1;
    if (awaited_before != none) state.open.emplace(awaited_before, std::pair(place.event, instance));
  }

  // Returns false if what the event waits for has not been posted yet.
  bool complete(EventRef place, int instance) {
    const Event& event = run_.at(place);
    std::optional<Chain> awaited;
    if (instance == none) {
      const auto& at_sender = ranks_[event.partner.rank].at_event;
      if (event.partner.event < std::ssize(at_sender)) awaited = at_sender[event.partner.event];
    } else {
      const EventType& type = symbols_.event_types[event.type];
      const Communicator& members = run_.communicators[event.communicator];
      const CollectiveInstance& call = instances_[event.communicator][instance];
      const bool spreads = type.action.ends_with("bcast") || type.action.find("scatter") != std::string::npos;
      if (type.has_root && spreads) {
        awaited = call.at_root;
      } else if (type.has_root && members.rank_at(event.peer) != place.rank) {
        awaited = ranks_[place.rank].at_event[place.event];
      } else if (call.arrivals == members.size()) {
        awaited = call.longest;
      }
    }
    Chain& chain = ranks_[place.rank].chain;
    if (awaited && awaited->length >= chain.length) {
      chain = {awaited->length + 1, static_cast<int>(links_.size())};
      links_.push_back({place, awaited->link});
    }
    return awaited.has_value();
  }

  const Run& run_;
  const SymbolTable& symbols_;
  std::vector<RankState> ranks_;
  std::map<int, std::vector<CollectiveInstance>> instances_;  // by communicator
  std::vector<Link> links_;
  std::int64_t steps_ = 0;
};

}  // namespace

std::vector<EventRef> longest_chain(const Run& run, const SymbolTable& symbols) {
  return ChainFinder(run, symbols).find();
}

}  // namespace forerun::scale
