#include "model/mpiio/two_phase.hpp"

#include <cmath>
#include <map>

#include "core/random.hpp"
#include "fabric/pause.hpp"

namespace forerun::model {

// Finds the ranks whose bytes lie in a window.
class TwoPhase::Owners {
 public:
  explicit Owners(std::span<const Portion> portions) {
    for (const auto& portion : portions) {
      if (portion.view.bytes() > 0) by_begin_.push_back(&portion);
      bytes += portion.view.bytes();
    }
    std::ranges::stable_sort(by_begin_, {}, [](const Portion* portion) { return portion->view.begin(); });
    for (const Portion* portion : by_begin_)
      reached_.push_back(whole.end = std::max(whole.end, portion->view.end()));
    if (bytes > 0) whole.begin = by_begin_.front()->view.begin();
  }

  // Returns one rank for each of a few nodes, with that node's fraction of the window's bytes. If there are
  // very many ranks, it samples them.
  std::vector<std::pair<Rank, double>> ranks_in(Window window) const {
    constexpr std::ptrdiff_t max_sampled_ranks = 512;
    constexpr std::size_t max_nodes = 8;
    const auto first = std::ranges::upper_bound(reached_, window.begin) - reached_.begin();
    const auto end = std::ranges::lower_bound(by_begin_, window.end, {},
                                              [](const Portion* portion) { return portion->view.begin(); }) -
                     by_begin_.begin();
    std::map<NodeIndex, std::pair<Rank, double>> nodes;
    const auto step = (std::max<std::ptrdiff_t>(end - first, 1) / max_sampled_ranks) | 1;
    for (auto i = first; i < end; i += step) {
      const auto& portion = *by_begin_[i];
      const auto bytes_in_window =
          portion.view.bytes_below(window.end) - portion.view.bytes_below(window.begin);
      if (bytes_in_window > 0)
        nodes.try_emplace(portion.client.endpoint.node, portion.rank, 0).first->second.second +=
            static_cast<double>(bytes_in_window);
    }
    if (nodes.empty() && step > 1) return {{by_begin_[first + window.begin % (end - first)]->rank, 1}};

    // If there are too many nodes, neighbours are grouped, and each window picks a different node to
    // represent a group.
    const auto group_size = divide_up(nodes.size(), max_nodes);
    std::vector<std::pair<Rank, double>> groups;
    double sum = 0;
    for (std::size_t i = 0; const auto& [node, node_share] : nodes) {
      if (i % group_size == 0) groups.emplace_back(node_share.first, 0);
      if (i++ % group_size == mix(window.begin) % group_size) groups.back().first = node_share.first;
      groups.back().second += node_share.second;
      sum += node_share.second;
    }
    for (auto& [rank, part] : groups) part /= sum;
    return groups;
  }

  Window whole;
  std::int64_t bytes = 0;

 private:
  std::vector<const Portion*> by_begin_;
  std::vector<std::int64_t> reached_;  // the furthest end among the portions up to each one
};

TwoPhase::TwoPhase(const MpiIoSettings& settings, FlowEngine& engine, Transport& transport,
                   FileSystem& file_system)
    : settings_(settings),
      engine_(engine),
      transport_(transport),
      file_system_(file_system),
      copying_({"platform.mpiio.copy_rate", subsystem::storage,
                "the aggregators of MPI-IO gather the pieces; the hint cb_nodes sets how many there are"}) {}

// Aggregators are assigned to the nodes round-robin. With domains by stripe, their number divides the stripe
// count or is a multiple of it, so that they do not share targets unevenly.
std::vector<const Portion*> TwoPhase::choose_aggregators(std::span<const Portion> portions,
                                                         StripeLayout layout) const {
  std::map<NodeIndex, std::vector<const Portion*>> on_node;
  for (const auto& portion : portions) on_node[portion.client.endpoint.node].push_back(&portion);
  const int hinted = portions.front().call.file.set->hints.aggregators;
  const auto nodes = static_cast<int>(on_node.size());
  int count = hinted > 0                 ? hinted
              : settings_.per_target > 0 ? std::min(settings_.per_target, 1024) * layout.count
              : settings_.is_by_stripe   ? std::min(nodes, layout.count)
                                         : nodes;
  count = std::min(count, static_cast<int>(portions.size()));
  while (settings_.is_by_stripe && count % layout.count != 0 && layout.count % count != 0) --count;

  std::vector<const Portion*> aggregators;
  for (std::size_t slot = 0; std::ssize(aggregators) < count; ++slot) {
    for (const auto& [node, members] : on_node) {
      if (slot < members.size()) aggregators.push_back(members[slot]);
    }
  }
  aggregators.resize(count);
  return aggregators;
}

// Whether the write overlaps the exchange. If the simulated round represents a single round and the client
// caches writes, the cache provides the overlap instead.
bool TwoPhase::writes_behind(const Call& call) const {
  const bool is_cached = file_system_.caches_writes(call.file);
  return call.writes && settings_.writes_behind.value_or(is_cached) && (call.times > 1 || !is_cached);
}

Task TwoPhase::aggregate(const Portion* aggregator, const Owners* owners, Window window, double times,
                         bool follows_on) {
  const auto sources = owners->ranks_in(window);
  if (sources.empty()) co_return;
  Call call = aggregator->call;
  call.offset = to_bytes(window.begin);
  call.bytes = to_bytes(window.end - window.begin);
  call.times = times;
  call.follows_on = follows_on;
  const double density = std::min(
      1.0, static_cast<double>(owners->bytes) / static_cast<double>(owners->whole.end - owners->whole.begin));

  if (!call.writes) co_await file_system_.perform_call(aggregator->client, call);
  const bool is_behind = writes_behind(call);
  Latch written;
  if (is_behind) file_system_.perform_call(aggregator->client, call).start(written.hold());
  Latch exchange;
  double remote = 0;
  for (const auto& [rank, part] : sources) {
    if (rank == aggregator->rank && sources.size() == 1) continue;
    transport_.find_path(call.writes ? rank : aggregator->rank, call.writes ? aggregator->rank : rank, path_);
    path_.data.latency = path_.data.latency * times;
    transport_.move(engine_.now(), path_, call.bytes * density * part, exchange.hold(), times);
    remote += path_.is_local ? 0 : part;
  }
  co_await exchange;
  const Bytes bytes = call.bytes * density * times;
  const Seconds copying = bytes / settings_.copy_rate + bytes * remote / settings_.pack_rate;
  copying_.add(aggregator->rank, copying);
  co_await Pause(engine_, copying + (is_behind ? bytes / file_system_.thread_rate() : Seconds()));
  if (call.writes && !is_behind) co_await file_system_.perform_call(aggregator->client, call);
  co_await written;
}

Task TwoPhase::run(std::span<const Portion> portions) {
  const Owners owners(portions);
  if (owners.bytes == 0) co_return;
  const auto& call = portions.front().call;
  const auto layout = file_system_.layout_of(call.file, call.where);
  const auto aggregators = choose_aggregators(portions, layout);
  const Bytes hinted = call.file.set->hints.buffer;
  const Domains domains{owners.whole, static_cast<int>(aggregators.size()),
                        byte_count(settings_.is_by_stripe ? layout.size
                                   : hinted > Bytes()     ? hinted
                                                          : settings_.buffer),
                        settings_.is_by_stripe};

  transport_.find_path(portions.front().rank, portions.back().rank, path_);
  const auto ranks = static_cast<double>(portions.size());
  const Seconds agreement =
      (path_.data.latency + transport_.overhead(path_.is_local) * 2) * (2 * std::ceil(std::log2(ranks))) +
      settings_.rank_overhead * ranks;

  // The first and the last round may be short, so each of them is simulated individually.
  const auto rounds = domains.rounds();
  const bool is_staggered = call.writes && !domains.is_by_stripe &&
                            settings_.writes_behind.value_or(file_system_.caches_writes(call.file));
  constexpr int window_budget = 4096;  // for all aggregators together
  const auto simulated_rounds =
      std::min<std::int64_t>(rounds, std::clamp(window_budget / domains.aggregators, 4, 32));
  const FlowOwner owner = portions.front().client.owner;
  for (std::int64_t i = 0, round = 0; i < simulated_rounds && !engine_.is_cancelled(owner); ++i) {
    const auto end = i + 1 == simulated_rounds ? rounds
                     : i == 0                  ? 1
                                               : 1 + (rounds - 2) * i / (simulated_rounds - 2);
    const auto times = static_cast<double>(end - round);
    co_await Pause(engine_, agreement * times);
    Latch round_done;
    for (int index = 0; index < domains.aggregators; ++index) {
      // With write-behind the aggregators' rounds drift apart, so they do not all reach the same targets at
      // once.
      const auto window = domains.window(index, round + (is_staggered ? index % (end - round) : 0));
      if (window.end > window.begin)
        aggregate(aggregators[index], &owners, window, times, round > 0 && !domains.is_by_stripe)
            .start(round_done.hold());
    }
    co_await round_done;
    round = end;
  }
}

}  // namespace forerun::model
