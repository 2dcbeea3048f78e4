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
  std::vector<std::pair<Rank, double>> of(Window window) const {
    constexpr std::ptrdiff_t max_asked = 512;
    constexpr std::size_t max_nodes = 8;
    const auto first = std::ranges::upper_bound(reached_, window.begin) - reached_.begin();
    const auto end = std::ranges::lower_bound(by_begin_, window.end, {},
                                              [](const Portion* portion) { return portion->view.begin(); }) -
                     by_begin_.begin();
    std::map<NodeIndex, std::pair<Rank, double>> nodes;
    const auto step = (std::max<std::ptrdiff_t>(end - first, 1) / max_asked) | 1;
    for (auto i = first; i < end; i += step) {
      const auto& portion = *by_begin_[i];
      const auto held = portion.view.bytes_below(window.end) - portion.view.bytes_below(window.begin);
      if (held > 0)
        nodes.try_emplace(portion.client.endpoint.node, portion.rank, 0).first->second.second +=
            static_cast<double>(held);
    }
    if (nodes.empty() && step > 1) return {{by_begin_[first + window.begin % (end - first)]->rank, 1}};

    // If there are too many nodes, neighbours are grouped, and each window picks a different node to
    // represent a group.
    const auto lump = divide_up(nodes.size(), max_nodes);
    std::vector<std::pair<Rank, double>> lumps;
    double sum = 0;
    for (std::size_t i = 0; const auto& [node, own] : nodes) {
      if (i % lump == 0) lumps.emplace_back(own.first, 0);
      if (i++ % lump == mix(window.begin) % lump) lumps.back().first = own.first;
      lumps.back().second += own.second;
      sum += own.second;
    }
    for (auto& [rank, part] : lumps) part /= sum;
    return lumps;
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

  std::vector<const Portion*> dealt;
  for (std::size_t slot = 0; std::ssize(dealt) < count; ++slot) {
    for (const auto& [node, members] : on_node) {
      if (slot < members.size()) dealt.push_back(members[slot]);
    }
  }
  dealt.resize(count);
  return dealt;
}

// A round that represents only itself goes through the client's cache, if there is one.
bool TwoPhase::writes_behind(const Call& call) const {
  const bool is_cached = file_system_.caches_writes(call.file);
  return call.writes && settings_.writes_behind.value_or(is_cached) && (call.times > 1 || !is_cached);
}

Task TwoPhase::aggregate(const Portion* aggregator, const Owners* owners, Window window, double times,
                         bool follows_on) {
  const auto sources = owners->of(window);
  if (sources.empty()) co_return;
  Call call = aggregator->call;
  call.offset = to_bytes(window.begin);
  call.bytes = to_bytes(window.end - window.begin);
  call.times = times;
  call.follows_on = follows_on;
  const double density = std::min(
      1.0, static_cast<double>(owners->bytes) / static_cast<double>(owners->whole.end - owners->whole.begin));

  if (!call.writes) co_await file_system_.carry_out(aggregator->client, call);
  const bool is_behind = writes_behind(call);
  Latch written;
  if (is_behind) file_system_.carry_out(aggregator->client, call).start(written.hold());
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
  if (call.writes && !is_behind) co_await file_system_.carry_out(aggregator->client, call);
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
  const bool is_smeared = call.writes && !domains.is_by_stripe &&
                          settings_.writes_behind.value_or(file_system_.caches_writes(call.file));
  const auto sample = std::min<std::int64_t>(rounds, std::clamp(4096 / domains.aggregators, 4, 32));
  const FlowOwner owner = portions.front().client.owner;
  for (std::int64_t i = 0, round = 0; i < sample && !engine_.is_cancelled(owner); ++i) {
    const auto end = i + 1 == sample ? rounds : i == 0 ? 1 : 1 + (rounds - 2) * i / (sample - 2);
    const auto times = static_cast<double>(end - round);
    co_await Pause(engine_, agreement * times);
    Latch all;
    for (int one = 0; one < domains.aggregators; ++one) {
      // With write-behind the aggregators' rounds drift apart, so they do not all reach the same targets at
      // once.
      const auto window = domains.window(one, round + (is_smeared ? one % (end - round) : 0));
      if (window.end > window.begin)
        aggregate(aggregators[one], &owners, window, times, round > 0 && !domains.is_by_stripe)
            .start(all.hold());
    }
    co_await all;
    round = end;
  }
}

}  // namespace forerun::model
