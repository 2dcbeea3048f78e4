#include "scale/rules/peer_rules.hpp"

#include <algorithm>
#include <cmath>

namespace forerun::scale {

using Rule = Peer::Rule;

bool is_plausible(const Peer& peer, int count, int ranks) {
  // The leaders of nodes or of rows are few, but outnumber the children of a tree's root.
  const bool are_leaders = count > std::log2(ranks) + 1 && count + 1 >= std::sqrt(ranks);
  switch (peer.rule) {
    case Rule::fixed: return count == 1 || 3 * count > ranks || are_leaders;
    case Rule::opposite: return count == ranks;
    case Rule::last:
    case Rule::mirror:
    case Rule::transpose: return 2 * count > ranks;
    case Rule::parent:
    case Rule::child: return count > 2 && count >= ranks / 8;
    default: return true;
  }
}

std::tuple<Rule, bool, int> simplicity_key(const Peer& peer) {
  int length = 0;
  for (const int distance : peer.by) length += std::abs(distance);
  return {peer.rule, peer.is_on_line, length};
}

PeerRules::PeerRules(const TraceSet& trace_set, int run)
    : trace_set_(trace_set), run_index_(run), run_(trace_set.runs[run]) {
  for (Rank rank = 0; rank < run_.ranks(); ++rank) {
    for (EventRef place{rank, 0}; place.event < std::ssize(run_.rank_traces[rank].events); ++place.event) {
      const Event& event = run_.at(place);
      if (event.channel == none) continue;
      const auto [link, is_new] = links_[kind_of(event)].try_emplace({rank, event.peer});
      const auto blocks = [&](EventRef end) {
        return !trace_set.symbols.event_types[run_.at(end).type].has_request;
      };
      if (is_new)
        link->second = {is_exchange(place), blocks(place) && blocks(event.partner), rank, event.partner.rank};
    }
  }
  for (auto& [kind, links] : links_) choose_rules(std::get<2>(kind), links);
}

const std::vector<Peer>& PeerRules::rules_of(EventRef place) const {
  const Event& event = run_.at(place);
  return links_.at(kind_of(event)).at({place.rank, event.peer}).rules;
}

PeerRules::Kind PeerRules::kind_of(const Event& event) const {
  return {event.channel, event.type, trace_set_.splits.of(run_index_, event.communicator)};
}

// Returns whether both ranks send and receive in the same order, which a request and its reply do not.
bool PeerRules::is_exchange(EventRef place) const {
  const auto has_reverse = [&](EventRef end, int side) {
    const auto& events = run_.rank_traces[end.rank].events;
    const auto role_at = [&](int pos) { return trace_set_.symbols.event_types[events[pos].type].role; };
    const int next = end.event + side;
    return next >= 0 && events[next].partner.rank == events[end.event].partner.rank &&
           role_at(next) != role_at(end.event);
  };
  const EventRef partner = run_.at(place).partner;
  return (has_reverse(place, 1) && has_reverse(partner, -1)) ||
         (has_reverse(place, -1) && has_reverse(partner, 1));
}

// Returns whether the links form rings, in which each peer has such a link too. A request and its reply do
// not count as a ring of two.
bool PeerRules::forms_rings(const std::vector<Link*>& links) {
  std::map<Rank, Rank> next;
  for (const Link* link : links) next[link->from] = link->to;
  return std::ranges::all_of(links, [&](const Link* link) {
    return next.contains(link->to) && (next[link->to] != link->from || link->is_exchange || !link->blocks);
  });
}

std::set<int> PeerRules::irregular_channels() const {
  // The largest numbers of rules and of peers, by channel.
  std::map<int, std::pair<std::size_t, std::size_t>> maxima;
  for (const auto& [kind, links] : links_) {
    std::set<Peer> rules;
    std::map<Rank, std::size_t> peers;
    auto& [max_rules, max_peers] = maxima[std::get<0>(kind)];
    for (const auto& [ends, link] : links) {
      rules.insert(link.rules.front());
      max_peers = std::max(max_peers, ++peers[link.from]);
    }
    max_rules = std::max(max_rules, rules.size());
  }
  std::set<int> irregular;
  for (const auto& [channel, counts] : maxima) {
    if (counts.first > 4 + 2 * counts.second) irregular.insert(channel);
  }
  return irregular;
}

// Selects rules greedily, by the number of unexplained links that each covers. Ties go to the simpler rule. A
// butterfly's links count about half, because it covers both directions where a shift covers one.
void PeerRules::choose_rules(int split, Links& links) const {
  std::map<Peer, std::vector<Link*>> explained;
  for (auto& [ends, link] : links) {
    for (const Peer& peer : rules_for(trace_set_.peer_query(split, run_index_, ends.first), ends.second)) {
      if (peer.rule != Rule::flip || link.is_exchange) explained[peer].push_back(&link);
    }
  }
  const auto sort_key = [&](const Peer& peer) {
    const auto unexplained =
        std::ranges::count_if(explained[peer], [](const Link* link) { return link->rules.empty(); });
    return std::tuple(-unexplained * (peer.rule == Rule::flip ? 51 : 100), simplicity_key(peer), peer);
  };
  std::set<decltype(sort_key({}))> ranking;
  for (const auto& [peer, covered_links] : explained) {
    const bool is_ring = peer.rule == Rule::wrap || peer.rule == Rule::opposite;
    if (is_plausible(peer, static_cast<int>(covered_links.size()), run_.ranks()) &&
        (!is_ring || forms_rings(covered_links)))
      ranking.insert(sort_key(peer));
  }
  while (!ranking.empty()) {
    const auto best = ranking.extract(ranking.begin()).value();
    const Peer& peer = std::get<2>(best);
    if (const auto current_key = sort_key(peer); current_key == best) {
      for (Link* link : explained[peer]) link->rules.push_back(peer);
    } else if (std::get<0>(current_key) < 0) {
      ranking.insert(current_key);
    }
  }
}

}  // namespace forerun::scale
