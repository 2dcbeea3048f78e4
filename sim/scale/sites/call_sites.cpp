#include "scale/sites/call_sites.hpp"

#include <algorithm>
#include <numeric>

namespace forerun::scale {
namespace {

using Role = EventType::Role;

// A site or a phase is minor if it has less than this share of each total of its kind.
constexpr double max_minor_share = 0.01;

struct SiteKey {
  int type = none;
  int caller = none;
  GroupShape shape = GroupShape::all;

  auto operator<=>(const SiteKey&) const = default;
};

GroupShape shape_of(const Communicator& members, int ranks) {
  if (members.size() == ranks) return GroupShape::all;
  if (members.size() == 1) return GroupShape::alone;
  const bool is_consecutive =
      std::abs(members.rank_at(members.size() - 1) - members.rank_at(0)) < members.size();
  return is_consecutive ? GroupShape::consecutive : GroupShape::strided;
}

// A sender's degree is the number of equally used peers that would spread its messages as widely. Peers that
// get a few stray messages so count for little.
double sum_of_degrees(const SiteUse& use) {
  std::map<Rank, std::pair<double, double>> sums;
  for (const auto& [pair, count] : use.pairs) {
    if (pair.first == pair.second) continue;
    auto& [messages, squares] = sums[pair.first];
    messages += count;
    squares += count * count;
  }
  double total = 0;
  for (const auto& [sender, sum] : sums) total += sum.first * sum.first / sum.second;
  return total;
}

// A model of sites runs its GPU work in one stream, and allocates nothing.
bool is_modelled(const EventType& type) {
  return type.role != Role::end && !type.action.starts_with("gpu_");
}

class SiteFinder {
 public:
  SiteFinder(const Runs& runs, const SymbolTable& symbols) : runs_(runs), symbols_(symbols) {}

  CallSites find() {
    name_sites();
    CallSites result;
    for (int site = 0; site < sites_.size(); ++site) {
      const auto& [type, caller, shape] = sites_[site];
      result.sites.push_back({type, caller, shape, std::vector<SiteUse>(runs_.size())});
    }
    for (std::size_t run = 0; run < runs_.size(); ++run) measure(run, result.sites);
    result.phases = find_phases(result.sleep);
    return result;
  }

 private:
  const EventType& type_of(const Event& event) const { return symbols_.event_types[event.type]; }

  // A receive belongs to the site of its send. Without the names of functions, tags tell messages apart.
  SiteKey key_of(const Run& run, EventRef place) const {
    const Event& event = run.at(place);
    const EventType& type = type_of(event);
    if (type.role == Role::receive) return key_of(run, event.partner);
    if (!is_modelled(type)) return {};
    const Communicator& members = run.communicators[event.communicator];
    const bool is_to_itself = type.has_peer() && members.rank_at(event.peer) == place.rank;
    const bool has_caller = !symbols_.callers[event.caller].empty();
    return {event.type,
            !type.file.empty()                    ? none
            : has_caller || event.channel == none ? event.caller
                                                  : none - 1 - event.channel,
            type.role == Role::collective ? shape_of(members, run.ranks())
            : is_to_itself                ? GroupShape::alone
                                          : GroupShape::all};
  }

  int site_of(const Run& run, EventRef place) const { return site_by_key_.at(key_of(run, place)); }

  // Visits every event but the receives.
  void for_each_call(const Run& run, const auto& visit) const {
    for (Rank rank = 0; rank < run.ranks(); ++rank) {
      for (int index = 0; const Event& event : run.rank_traces[rank].events) {
        if (type_of(event).role != Role::receive) visit(EventRef{rank, index}, size_of(event));
        ++index;
      }
    }
  }

  // Returns the first quantity, made a total where it is a mean or one extent of a shape.
  double size_of(const Event& event) const {
    const auto& [first, second, third, fourth] = event.quantities;
    return type_of(event).has_shape()  ? first * second * third * std::max(fourth, 1.0)
           : type_of(event).has_blocks ? first * second
                                       : first;
  }

  // Returns each key's largest share of the calls or of the bytes of its kind, in any run.
  std::map<SiteKey, double> largest_shares() const {
    std::map<SiteKey, double> shares;
    for (const Run& run : runs_) {
      std::map<SiteKey, std::array<double, 2>> by_key;
      std::map<std::pair<Role, bool>, std::array<double, 2>> by_kind;
      for_each_call(run, [&](EventRef place, double size) {
        auto& [calls, bytes] = by_key[key_of(run, place)];
        ++calls;
        bytes += size;
      });
      by_key.erase(SiteKey());
      const auto kind_of = [&](const SiteKey& key) {
        return std::pair(symbols_.event_types[key.type].role, symbols_.event_types[key.type].file.empty());
      };
      for (const std::size_t total : {0, 1}) {
        for (const auto& [key, sums] : by_key) by_kind[kind_of(key)].at(total) += sums.at(total);
        for (const auto& [key, sums] : by_key)
          shares[key] =
              std::max(shares[key], sums.at(total) / std::max(by_kind[kind_of(key)].at(total), 1e-30));
      }
    }
    return shares;
  }

  void name_sites() {
    site_by_key_[SiteKey()] = none;
    for (const auto& [key, share] : largest_shares()) {
      EventType type = symbols_.event_types[key.type];
      std::string caller = key.caller >= 0 ? symbols_.callers[key.caller]
                           : key.caller < none
                               ? "tag " + std::to_string(symbols_.channels[none - 1 - key.caller].first)
                               : "";
      if (std::exchange(type.has_request, false)) type.action.erase(0, 1);
      std::erase_if(type.settings, [](const auto& setting) {
        return setting.first == "stream" || setting.first == "with_next" || setting.first == "mode";
      });
      if (share < max_minor_share) caller.clear();
      if (share < max_minor_share && !type.file.empty() && type.role == Role::local)
        type.file = type.settings.empty() ? "other files" : "other shared files";
      site_by_key_[key] = sites_.number_of({type, caller, key.shape});
    }
  }

  void measure(std::size_t index, std::vector<CallSite>& sites) const {
    const Run& run = runs_[index];
    std::vector<double> callers(sites.size());
    for (Rank rank = 0; rank < run.ranks(); ++rank) {
      for (const auto& [site, batches] :
           add_calls(run, rank, [&](int number) -> SiteUse& { return sites[number].uses[index]; })) {
        ++callers[site];
        double& rounds = sites[site].uses[index].rounds;
        rounds = sites[site].type.role == Role::local ? std::max(rounds, batches) : rounds + batches;
      }
    }
    std::vector<double> links(sites.size());
    for (const EventRef place : longest_chain(run, symbols_)) ++links[site_of(run, place)];
    for_each_call(run, [&](EventRef place, double size) {
      const int site = site_of(run, place);
      if (site == none) return;
      SiteUse& use = sites[site].uses[index];
      SizeClass& sizes = size * use.calls > 2 * use.quantities[0] ? use.large : use.small;
      sizes = {sizes.calls + 1, sizes.bytes + size, sizes.squares + size * size};
      use.element = size >= 1 && use.element > 0 ? std::gcd(use.element, std::llround(size)) : 0;
    });
    for (std::size_t site = 0; site < sites.size(); ++site) {
      SiteUse& use = sites[site].uses[index];
      if (use.calls == 0) continue;
      if (sites[site].type.role != Role::local)
        use.rounds = std::max(use.rounds / callers[site], links[site]);
      use.width = use.pairs.empty() ? use.width / use.calls : sum_of_degrees(use) / callers[site];
      use.time /= use.calls;
    }
  }

  // Adds a rank's calls to their sites, and returns its number of batches at each. The messages or accesses
  // of a batch are posted without a wait between them.
  std::map<int, double> add_calls(const Run& run, Rank rank, const auto& use_of) const {
    const auto& events = run.rank_traces[rank].events;
    std::vector<bool> follows_wait(events.size() + 1);
    std::map<int, double> batches;
    std::set<int> in_batch;
    for (std::size_t i = 0; i < events.size(); ++i) {
      const Event& event = events[i];
      const EventType& type = type_of(event);
      if (follows_wait[i]) in_batch.clear();
      if (event.awaited_before != none && type.role != Role::send) follows_wait[event.awaited_before] = true;
      if (!type.has_request && (type.role == Role::receive || type.role == Role::collective))
        follows_wait[i + 1] = true;
      const int site = type.role != Role::receive ? site_of(run, {rank, static_cast<int>(i)}) : none;
      if (site == none) continue;
      SiteUse& use = use_of(site);
      const Communicator& members = run.communicators[event.communicator];
      ++use.calls;
      std::ranges::transform(use.quantities, event.quantities, use.quantities.begin(), std::plus());
      use.quantities[0] += size_of(event) - event.quantities[0];
      use.width += members.size();
      use.time += static_cast<double>(i) / static_cast<double>(events.size());
      if (type.has_peer()) ++use.pairs[{rank, members.rank_at(event.peer)}];
      if (in_batch.insert(site).second || !type.has_peer()) ++batches[site];
    }
    return batches;
  }

  std::vector<ComputePhase> find_phases(std::vector<double>& sleep) const {
    sleep.resize(runs_.size());
    std::map<int, ComputePhase> phases;
    std::vector<double> totals(runs_.size());
    for (std::size_t run = 0; run < runs_.size(); ++run) {
      for (const auto& trace : runs_[run].rank_traces) {
        for (Work work : trace.work) {
          sleep[run] += std::exchange(work.quantities[Work::sleep], 0);
          phases.try_emplace(work.phase, work.phase, std::vector<Work>(runs_.size()))
              .first->second.totals[run]
              .add(work);
          totals[run] += work.weight();
        }
      }
    }
    place_phases(phases);
    std::vector<ComputePhase> kept{{none, std::vector<Work>(runs_.size())}};
    for (const auto& [number, phase] : phases) {
      bool is_minor = true;
      for (std::size_t run = 0; run < runs_.size(); ++run)
        is_minor &= phase.totals[run].weight() <= max_minor_share * totals[run];
      if (!is_minor) kept.push_back(phase);
      for (std::size_t run = 0; is_minor && run < runs_.size(); ++run)
        kept.front().totals[run].add(phase.totals[run]);
    }
    return kept;
  }

  // Compute overlaps the latest message or collective that is still open, and otherwise precedes the next
  // call.
  void place_phases(std::map<int, ComputePhase>& phases) const {
    const Run& run = runs_.back();
    std::map<int, std::map<std::pair<int, bool>, double>> places;
    for (Rank rank = 0; rank < run.ranks(); ++rank) {
      const auto& [events, all_work] = run.rank_traces[rank];
      std::map<int, double> own;
      int open = none;
      int next = 0;
      for (const Work& work : all_work) {
        for (; next < work.before; ++next) {
          const Role role = type_of(events[next]).role;
          if (events[next].awaited_before != none && (role == Role::send || role == Role::collective))
            open = next;
        }
        const bool overlaps =
            open != none && events[open].awaited_before >= work.before + (work.follows_wait ? 1 : 0);
        places[work.phase][{site_of(run, {rank, overlaps ? open : work.before}), overlaps}] += work.weight();
        own[work.phase] += work.weight() - work.quantities[Work::sleep];
      }
      double excess = 0;
      for (const auto& [number, phase] : phases)
        excess += own[number] - phase.totals.back().weight() / run.ranks();
      for (const auto& [phase, weight] : own) {
        ComputePhase& entry = phases.at(phase);
        entry.is_serial |= weight > 0.75 * entry.totals.back().weight() && excess > weight / 2;
        entry.imbalance = std::max(entry.imbalance, weight - entry.totals.back().weight() / run.ranks());
      }
    }
    for (const auto& [phase, weights] : places)
      std::tie(phases.at(phase).site, phases.at(phase).overlaps) =
          std::ranges::max_element(weights, {}, [](const auto& entry) { return entry.second; })->first;
  }

  const Runs& runs_;
  const SymbolTable& symbols_;
  Numbering<std::tuple<EventType, std::string, GroupShape>> sites_;
  std::map<SiteKey, int> site_by_key_;
};

}  // namespace

CallSites find_call_sites(const Runs& runs, const SymbolTable& symbols) {
  return SiteFinder(runs, symbols).find();
}

}  // namespace forerun::scale
