#include "scale/frontier.hpp"

#include <algorithm>

namespace forerun::scale {
namespace {

using Role = Form::Role;
using Rule = Peer::Rule;

constexpr int lookahead = 32;
constexpr int long_lag = 8;
constexpr int most_candidates = 24;

}  // namespace

Frontier::Frontier(const Evidence& evidence, int run)
    : evidence_(evidence), number_(run), run_(evidence.runs[run]), next_(run_.ranks()) {
  for (const auto& course : run_.courses) {
    auto& own = meetings_.emplace_back();
    for (int at = 0; at < std::ssize(course.events); ++at) {
      if (is_meeting(course.events[at])) own.push_back(at);
    }
  }
  for (Rank rank = 0; rank < run_.ranks(); ++rank) count_turns(rank);
}

void Frontier::count_turns(Rank rank) {
  const auto& events = run_.courses[rank].events;
  auto& turns = turns_.emplace_back(events.size());
  int at = 0;
  for (const int meeting : meetings_[rank]) {
    std::map<std::tuple<int, int, Rank>, std::vector<int>> by_kind;
    for (; at < meeting; ++at) {
      const Event& event = events[at];
      if (!is_meeting(event))
        by_kind[{event.channel, event.form, event.channel == none ? none : event.partner.rank}].push_back(at);
    }
    for (const auto& [kind, all] : by_kind) {
      for (int number = 0; const int event : all) turns[event] = {number++, static_cast<int>(all.size())};
    }
  }
}

int Frontier::like_left(Place place) const {
  return turn_of(place).of - turn_of(place).number;
}

// Removes the events that belong to a later round of a loop. A rank on an edge of the grid has less to do,
// and reaches the next round early. Returns the occurrence index that is kept, for each count of occurrences.
std::map<int, int> Frontier::drop_early(std::vector<Place>& places) const {
  std::map<int, int> first;
  for (const Place place : places) {
    const auto [number, of] = turn_of(place);
    int& least = first.try_emplace(of, number).first->second;
    least = std::min(least, number);
  }
  std::erase_if(places, [&](Place place) { return turn_of(place).number > first[turn_of(place).of]; });
  return first;
}

bool Frontier::is_meeting(const Event& event) const {
  const Role role = evidence_.vocabulary.forms[event.form].role;
  return role == Role::end || (role == Role::collective && event.communicator == 0);
}

std::pair<int, int> Frontier::left() const {
  std::pair most{0, 0};
  for (Rank rank = 0; rank < run_.ranks() && !has_ended(); ++rank) {
    const auto meeting = std::ranges::lower_bound(meetings_[rank], next_[rank]);
    most = std::max(most, std::pair<int, int>(meetings_[rank].end() - meeting, *meeting - next_[rank]));
  }
  return most;
}

bool Frontier::suits(Place place, int form, int split, const Peer* peer) const {
  const Event& event = run_.at(place);
  if (event.form != form || !evidence_.splits.yields(split, number_, event.communicator)) return false;
  if (peer == nullptr) return true;
  if (peer->rule == Rule::anyone) return gathering_.contains({place.rank, place.event});
  return peer->gives(evidence_.asker(split, number_, place.rank), event.peer);
}

std::vector<Place> Frontier::suited(const Choice& choice, const Peer* peer) const {
  std::vector<Place> places;
  for (Rank rank = 0; rank < run_.ranks() && !has_ended(); ++rank) {
    const Place place{rank, next_[rank]};
    if (!suits(place, choice.form, choice.split, peer)) continue;
    if (peer == nullptr || ((lag_of(place) < 0) == choice.follows_partner &&
                            evidence_.caller_of(run_.at(place)) == choice.caller))
      places.push_back(place);
  }
  drop_early(places);
  const Role role = evidence_.vocabulary.forms[choice.form].role;
  if (role != Role::collective && role != Role::end) return places;
  std::map<int, int> present;
  for (const Place place : places) ++present[run_.at(place).communicator];
  std::erase_if(places, [&](Place place) {
    const int communicator = run_.at(place).communicator;
    return present[communicator] < run_.communicators[communicator].size();
  });
  return places;
}

void Frontier::pass(const std::vector<Place>& places, const Peer* peer) {
  const bool gathers =
      peer != nullptr && (peer->rule == Rule::fixed || peer->rule == Rule::last) && places.size() > 1;
  for (const Place place : places) {
    ++next_[place.rank];
    const Event& event = run_.at(place);
    if (gathers && evidence_.vocabulary.forms[event.form].role == Role::send)
      gathering_.emplace(event.partner.rank, event.partner.event);
  }
}

// Returns how many events the partner has before its side of the message, or -1 if that side is already
// aligned.
int Frontier::lag_of(Place place) const {
  const auto [rank, event] = run_.at(place).partner;
  return rank == none ? 0 : std::max(-1, event - next_[rank]);
}

// Returns whether the rank waits for a message that is far ahead, as on a coarse level of a multigrid. Such a
// rank does not delay a column.
bool Frontier::is_parked(Rank rank) const {
  for (int depth = 0; depth < lookahead; ++depth) {
    const Place place{rank, next_[rank]};
    const Event& event = run_.at(place);
    const Form& form = evidence_.vocabulary.forms[event.form];
    const bool waits =
        !form.has_request || (event.awaited_before != none && event.awaited_before <= place.event + 2);
    if (form.role != Role::receive || !waits || lag_of(place) < 0) return false;
    if (lag_of(place) > long_lag) return true;
    rank = event.partner.rank;
  }
  return false;
}

// Counts the ranks that would join the column if it came a little later.
int Frontier::stragglers(Choice& choice) const {
  const Role role = evidence_.vocabulary.forms[choice.form].role;
  if (role == Role::burst)
    return static_cast<int>(
        std::ranges::count_if(choice.places, [&](Place place) { return lag_of(place) > 0; }));
  const Peer* peer = choice.peers.empty() ? nullptr : choice.peers.data();
  const auto turns = drop_early(choice.places);
  int count = 0;
  auto member = choice.places.begin();
  for (Rank rank = 0; rank < run_.ranks(); ++rank) {
    if (member != choice.places.end() && member->rank == rank) {
      ++member;
      continue;
    }
    const auto& events = run_.courses[rank].events;
    const bool is_any = peer == nullptr || peer->rule == Rule::anyone;
    const int wanted = is_any ? none : peer->of(evidence_.asker(choice.split, number_, rank));
    for (int at = next_[rank]; at < next_[rank] + lookahead && !is_meeting(events[at]); ++at) {
      if ((!is_any && events[at].peer != wanted) || !suits({rank, at}, choice.form, choice.split, peer))
        continue;
      const auto [number, of] = turn_of({rank, at});
      const bool is_early = turns.contains(of) && number > turns.at(of);
      count += is_early || is_parked(rank) ? 0 : 1;
      break;
    }
  }
  return count;
}

// Returns all rules that give the peers of the choice's messages, the likeliest first.
std::vector<Peer> Frontier::rules_of(const Choice& choice) const {
  const auto& places = choice.places;
  auto rules = rules_for(evidence_.asker(choice.split, number_, places[0].rank), run_.at(places[0]).peer);
  rules.push_back({Rule::anyone});
  std::erase_if(rules, [&](const Peer& peer) {
    return (!is_plausible(peer, static_cast<int>(places.size()), run_.ranks()) &&
            peer != choice.peers.front()) ||
           !std::ranges::all_of(places,
                                [&](Place place) { return suits(place, choice.form, choice.split, &peer); });
  });
  std::ranges::stable_sort(rules, {}, simplicity);
  return rules;
}

// Returns the possible next columns, the largest first. Each column of messages has only the rule by which it
// was found.
std::vector<Frontier::Choice> Frontier::candidates() const {
  std::map<std::tuple<int, int, std::optional<Peer>, bool>, std::vector<Place>> by_rule;
  for (Rank rank = 0; rank < run_.ranks(); ++rank) {
    const Place place{rank, next_[rank]};
    const Event& event = run_.at(place);
    const int split = evidence_.splits.of(number_, event.communicator);
    if (event.channel == none) {
      by_rule[{event.form, split, std::nullopt, false}].push_back(place);
      continue;
    }
    for (const Peer& peer : cover_->rules_of(place))
      by_rule[{event.form, split, peer, lag_of(place) < 0}].push_back(place);
    if (gathering_.contains({rank, place.event}))
      by_rule[{event.form, split, Peer{Rule::anyone}, true}].push_back(place);
  }
  std::vector<Choice> all;
  for (auto& [key, places] : by_rule) {
    const auto& [form, split, peer, follows_partner] = key;
    Choice choice{form, split, {}, std::move(places), {}, follows_partner};
    if (peer) choice.peers.push_back(*peer);
    const Role role = evidence_.vocabulary.forms[form].role;
    if (role == Role::collective || role == Role::end) {
      auto whole = suited(choice, nullptr);
      if (whole.empty() && by_rule.size() > 1) continue;
      if (!whole.empty()) choice.places = std::move(whole);
    }
    drop_early(choice.places);
    all.push_back(std::move(choice));
  }
  std::ranges::stable_sort(all, std::greater(), [](const Choice& choice) { return choice.places.size(); });
  return all;
}

// Chooses the column that leaves the smallest share of ranks behind. Among equals, a blocking receive does
// not precede its send, and the column whose partners are nearest wins.
Frontier::Choice Frontier::choose() {
  if (!cover_) cover_.emplace(evidence_, number_);
  auto all = candidates();
  if (all.empty()) {  // the ranks disagree about their collectives, as in a truncated trace
    const auto behind = std::ranges::find_if(run_.courses, [&](const RankTrace& course) {
      return next_[&course - run_.courses.data()] + 1 < std::ssize(course.events);
    });
    const Place place{static_cast<Rank>(behind - run_.courses.begin()), next_[behind - run_.courses.begin()]};
    return {run_.at(place).form, evidence_.splits.of(number_, run_.at(place).communicator), {}, {place}};
  }
  if (std::ssize(all.front().places) == run_.ranks()) all.resize(1);
  std::vector<bool> is_served(run_.ranks());
  std::vector<std::pair<std::tuple<double, bool, int, Role>, Choice*>> scored;
  for (auto& choice : all) {
    if (scored.size() == most_candidates) break;
    if (std::ranges::all_of(choice.places, [&](Place place) { return is_served[place.rank]; })) continue;
    const int behind = stragglers(choice);
    int lag = lag_of(choice.places.front());
    for (const Place place : choice.places) {
      lag = std::min(lag, lag_of(place));
      if (behind == 0) is_served[place.rank] = true;
    }
    const double share = behind / static_cast<double>(behind + choice.places.size());
    const Form& form = evidence_.vocabulary.forms[choice.form];
    const bool is_ahead_of_cause = form.role == Role::receive && !form.has_request && !choice.follows_partner;
    scored.push_back({{share, is_ahead_of_cause, form.role == Role::local ? -2 : lag, form.role}, &choice});
  }
  Choice& best = *std::ranges::min(scored).second;
  if (!best.peers.empty()) best.peers = rules_of(best);
  best.caller = evidence_.caller_of(run_.at(best.places.front()));
  return std::move(best);
}

}  // namespace forerun::scale
