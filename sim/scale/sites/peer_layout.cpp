#include "scale/sites/peer_layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/text.hpp"

namespace forerun::scale {
namespace {

using Layout = PeerGraph::Layout;
using Pairs = std::map<std::pair<Rank, Rank>, double>;

double share_of(const Pairs& pairs, const auto& holds) {
  double part = 0;
  double total = 0;
  for (const auto& [pair, count] : pairs) {
    part += holds(pair.first, pair.second) ? count : 0;
    total += count;
  }
  return total > 0 ? part / total : 0;
}

Pairs pairs_of(const PeerLayout& pattern, int ranks, double degree, bool is_turned) {
  const int size =
      pattern.shape == GroupShape::all ? ranks : std::min(ranks, static_cast<int>(std::lround(degree)) + 1);
  const int groups = ranks / size;
  const PeerGraph graph(pattern.layout, size, pattern.dimensions, degree, is_turned);
  Pairs pairs;
  for (int member = 0; member < size; ++member) {
    const auto links = graph.links_of(member, true, 0, graph.edges());
    for (int group = 0; group < groups; ++group) {
      const auto rank_of = [&](std::int64_t position) {
        return static_cast<Rank>(pattern.shape == GroupShape::strided
                                     ? position * groups + group
                                     : std::int64_t{group} * size + position);
      };
      for (const auto& [edge, peer] : links) pairs[{rank_of(member), rank_of(peer)}] = 1;
    }
  }
  return pairs;
}

// Adds the differences in the share of messages that would leave a node, for nodes of 2, 4, 8 and more ranks,
// to the share of messages that go to other peers. Only a mesh may have many of those, because partitioners
// number its parts in their own ways.
double mismatch(const Pairs& traced, const Pairs& modelled, int ranks, bool is_mesh) {
  double sum = 0;
  for (int node = 2; node < ranks; node *= 2) {
    const auto leaves = [&](Rank from, Rank to) { return from / node != to / node; };
    sum += std::abs(share_of(traced, leaves) - share_of(modelled, leaves));
  }
  const double missed = share_of(traced, [&](Rank from, Rank to) { return !modelled.contains({from, to}); });
  return sum + missed + (missed > 0.2 && !is_mesh ? 1 : 0);
}

std::optional<Layout> layout_of_hub(const Pairs& pairs, int ranks) {
  constexpr double min_share = 0.7;
  std::vector<double> counts(ranks);
  for (const auto& [pair, count] : pairs) {
    counts[pair.first] += count;
    counts[pair.second] += count;
  }
  const auto hub = std::ranges::max_element(counts) - counts.begin();
  const double inwards = share_of(pairs, [&](Rank, Rank to) { return to == hub; });
  const double outwards = share_of(pairs, [&](Rank from, Rank) { return from == hub; });
  if (inwards + outwards < min_share || std::ranges::count(counts, 0.0) > ranks / 2) return std::nullopt;
  return inwards > min_share ? Layout::gather : outwards > min_share ? Layout::scatter : Layout::star;
}

}  // namespace

std::string PeerLayout::name() const {
  std::vector<std::string_view> names;
  split_words(PeerGraph::layout_names, names);
  return std::string(names.at(static_cast<std::size_t>(layout)));
}

std::string PeerLayout::description() const {
  if (is_lattice()) return fmt::format("neighbours in a {}-D {}", dimensions, name());
  if (layout == Layout::all)
    return shape == GroupShape::all ? "a loop over all ranks" : "a loop over the ranks of a group";
  return layout == Layout::self ? "messages of each rank to itself" : "messages to or from one rank";
}

// The peers of a lattice stop multiplying as the ranks do, while a group of a grid goes on growing.
PeerLayout find_peer_layout(const CallSite& site, const Runs& runs) {
  if (site.shape == GroupShape::alone) return {Layout::self};
  int run = static_cast<int>(runs.size()) - 1;
  while (site.uses[run].calls == 0) --run;
  const SiteUse& use = site.uses[run];
  const int ranks = runs[run].ranks();
  if (const auto layout = layout_of_hub(use.pairs, ranks)) return {*layout};
  if (use.width > 0.75 * (ranks - 1)) return {Layout::all};
  std::vector<PeerLayout> candidates{{Layout::all, 3, GroupShape::consecutive},
                                     {Layout::all, 3, GroupShape::strided}};
  const auto levels_off_from = [&](int earlier) {
    constexpr double max_lattice_exponent = 0.6;
    const SiteUse& before = site.uses[std::max(earlier, 0)];
    return before.calls == 0 ||
           use.width < before.width *
                           std::pow(1.0 * ranks / runs[std::max(earlier, 0)].ranks(), max_lattice_exponent);
  };
  if (use.width <= 6 || levels_off_from(run - 1) || levels_off_from(run - 2)) {
    // A planar mesh has fewer than six neighbours on average, and a line fewer than two.
    for (const auto& [dimensions, max_degree] : {std::pair(1, 2.0), {2, 5.5}, {3, 1e9}}) {
      candidates.insert(candidates.begin(), {Layout::grid, dimensions});
      if (use.width <= max_degree) candidates.insert(candidates.begin() + 1, {Layout::mesh, dimensions});
    }
  }
  return *std::ranges::min_element(candidates, {}, [&](const PeerLayout& pattern) {
    const auto mismatch_of = [&](bool is_turned) {
      return mismatch(use.pairs, pairs_of(pattern, ranks, use.width, is_turned), ranks,
                      pattern.layout == Layout::mesh);
    };
    return std::min(mismatch_of(false), mismatch_of(true));
  });
}

}  // namespace forerun::scale
