// Builds the step for a send or a receive: its peer, the ranks that run it, and its size.
#include <algorithm>

#include "scale/guards.hpp"
#include "scale/step.hpp"

namespace forerun::scale {
namespace {

struct PeerCandidate {
  Peer peer;
  PeerText text;
  bool is_constant;
};

// Returns the candidate peer rules. A progression starts from the round in which its counter is 0.
std::vector<PeerCandidate> candidates_for(const Site& site, bool skips_self) {
  const Evidence& evidence = site.evidence();
  std::vector<PeerCandidate> all;
  const auto add_from = [&](const std::string& counter, std::initializer_list<Progression> progressions) {
    const auto origin = std::find_if(site.visits.rbegin(), site.visits.rend(), [&](const Visit& visit) {
      site.terms.move_to(visit.point);
      return site.terms[counter]() == 0;
    });
    for (const Peer& peer : origin->column->peers) {
      for (const auto progression : progressions) {
        if (peer.after(progression, 1))
          all.push_back({peer,
                         peer.text(evidence.grid, site.setting.split != 0, skips_self, progression, counter),
                         progression == Progression::constant});
      }
    }
  };
  add_from("0", {Progression::constant});
  for (const auto& counter : site.setting.counters())
    add_from(counter, {Progression::doubling, Progression::counting});
  std::ranges::stable_partition(all,
                                [](const PeerCandidate& one) { return one.peer.rule != Peer::Rule::anyone; });
  return all;
}

struct Trial {
  Membership ranks;
  int misses = 0;  // wrong peers in the smaller runs
};

// Tests a candidate on all runs. Returns nothing if the candidate gives a wrong peer in the largest run.
std::optional<Trial> try_out(const PeerCandidate& candidate, const Site& site) {
  const bool is_any = candidate.peer.rule == Peer::Rule::anyone;
  const Expression& peer = site.terms[is_any ? "0" : candidate.text.peer];
  const Expression& exists = site.terms[all_of(candidate.text.conditions)];
  Trial trial;
  for (const auto& visit : site.visits) {
    if (site.setting.without_repeats(visit.point) != visit.point) continue;
    auto place = visit.places().begin();
    for (Rank rank = 0; rank < site.evidence().runs[visit.point.run].ranks(); ++rank) {
      if (site.evidence().splits.seat(site.setting.split, visit.point.run, rank).member == none) continue;
      site.terms.move_to(visit.at(rank), site.setting.split);
      if (place == visit.places().end() || place->rank != rank) {
        if (exists() != 0) trial.ranks.out.push_back(visit.at(rank));
      } else if (const int actual = site.event(visit, *place++).peer;
                 is_any || (exists() != 0 && peer() == actual)) {
        trial.ranks.in.push_back(visit.at(rank));
      } else if (visit.point.run == site.evidence().largest()) {
        return std::nullopt;
      } else {
        ++trial.misses;
      }
    }
  }
  return trial;
}

}  // namespace

std::optional<Step> message_step(const Site& site, bool skips_self) {
  const Form& form = site.evidence().form_of(*site.visits.back().column);
  std::optional<Step> best;
  int fewest = 0;
  Setting setting = site.setting;
  for (const auto& candidate : candidates_for(site, skips_self)) {
    if (best && fewest == 0) break;
    const auto trial = try_out(candidate, site);
    if (!trial || (best && trial->misses >= fewest)) continue;
    Setting own = site.setting;
    own.axis = candidate.peer.axis();
    const bool has_distance = candidate.is_constant && candidate.peer.rule <= Peer::Rule::flip;
    const int distance =
        std::abs(std::ranges::max(candidate.peer.by, {}, [](int by) { return std::abs(by); }));
    const auto guard = fit_guard(trial->ranks, own, has_distance ? distance : 0, site.terms);
    if (!guard) continue;
    best = {.when = all_of({*guard, all_of(candidate.text.conditions)}),
            .verb = form.verb,
            .keys = {{form.role == Form::Role::send ? "to" : "from", candidate.text.peer}}};
    fewest = trial->misses;
    setting = own;
  }
  if (best && form.role == Form::Role::send)
    best->keys.emplace_back("bytes",
                            fit_amount(site.samples(0), setting, Spread::kept, site.terms).jittered());
  return best;
}

}  // namespace forerun::scale
