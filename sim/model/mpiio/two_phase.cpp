#include "model/mpiio/two_phase.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "fabric/pause.hpp"

namespace forerun::model {

const Call& FileLengths::write(const Call& call) {
  auto& length = lengths_[call.file.id];
  length = std::max(length, call.end());
  return call;
}

Call FileLengths::read_before(Call write) const {
  const auto written = lengths_.find(write.file.id);
  const Bytes length = std::max(write.file.set->size, written != lengths_.end() ? written->second : Bytes());
  const double existing = std::clamp((length - write.offset) / (write.end() - write.offset), 0.0, 1.0);
  write.bytes = Bytes(std::round(write.bytes.value() * existing));
  write.writes = false;
  return write;
}

TwoPhase::TwoPhase(const MpiIoSettings& settings, FlowEngine& engine, Transport& transport,
                   FileSystem& file_system, FileLengths& lengths)
    : settings_(settings),
      engine_(engine),
      transport_(transport),
      file_system_(file_system),
      lengths_(lengths),
      copying_({"platform.mpiio.copy_rate", subsystem::storage,
                "the aggregators of MPI-IO gather the pieces; the hint cb_nodes sets how many there are"}),
      slowest_target_({"platform.storage.target.jitter", subsystem::storage,
                       "each round of collective I/O waits for the slowest of the file's targets"}),
      logged_exchange_({"workload.trace.mpiio", subsystem::storage,
                        "MPI-IO exchanges and sorts its pieces for as long as the log shows"}) {}

void TwoPhase::add_bottlenecks(Bottlenecks& bottlenecks) const {
  for (const auto* time : {&copying_, &slowest_target_, &logged_exchange_})
    bottlenecks.push_back(time->bottleneck());
}

bool TwoPhase::is_by_stripe(const Call& call) const {
  return call.writes && settings_.is_by_stripe.value_or(file_system_.kind().gathers_by_stripe &&
                                                        call.file.tier == FileSet::Tier::file_system);
}

// ROMIO takes at most as many aggregators from a node as cb_config_list allows, whatever cb_nodes says.
// Cray's library has no such limit. The Lustre driver then takes a divisor or a multiple of the stripe count,
// so that each target has the same writers in every round.
int TwoPhase::count_aggregators(const Call& call, StripeLayout layout, int nodes, int ranks) const {
  const auto& hints = call.file.set->hints;
  const bool is_cray = settings_.per_target > 0;
  const int per_target =
      std::min(hints.per_target > 0 ? hints.per_target : std::max(settings_.per_target, 1), ranks);
  const std::int64_t per_node =
      is_cray || hints.per_node == IoHints::every_rank ? ranks : std::max(hints.per_node, 1);
  const std::int64_t for_targets = std::int64_t{per_target} * layout.count;
  const auto wanted = hints.aggregators > 0 ? hints.aggregators : is_cray ? for_targets : ranks;
  auto count = std::min({wanted, per_node * nodes, std::int64_t{ranks}});
  if (!is_by_stripe(call)) return static_cast<int>(count);
  if (!is_cray) count = std::min(count, for_targets);
  while (count % layout.count != 0 && layout.count % count != 0) --count;
  return static_cast<int>(count);
}

// Aggregators are assigned to the nodes round-robin.
std::vector<const Portion*> TwoPhase::choose_aggregators(std::span<const Portion> portions,
                                                         StripeLayout layout) const {
  std::map<NodeIndex, std::vector<const Portion*>> on_node;
  for (const auto& portion : portions) on_node[portion.client.endpoint.node].push_back(&portion);
  const int count = count_aggregators(portions.front().call, layout, static_cast<int>(on_node.size()),
                                      static_cast<int>(portions.size()));
  std::vector<const Portion*> aggregators;
  for (std::size_t slot = 0; std::ssize(aggregators) < count; ++slot) {
    for (const auto& [node, members] : on_node) {
      if (slot < members.size()) aggregators.push_back(members[slot]);
    }
  }
  aggregators.resize(count);
  return aggregators;
}

// The drivers of file systems with locks align the ranges to the stripes. The generic one needs
// striping_unit.
Domains TwoPhase::divide(const Owners& owners, const Call& call, StripeLayout layout, int aggregators) const {
  if (is_by_stripe(call)) return Domains::by_stripe(owners.whole(), aggregators, byte_count(layout.size));
  const auto& files = *call.file.set;
  const Bytes unit = file_system_.kind().locking.reach ? layout.size : files.stripe_size;
  auto ranges = divide_evenly(owners.whole(), aggregators, byte_count(unit));
  for (auto& range : ranges) range = owners.selected_in(range).first;
  return Domains::by_range(std::move(ranges),
                           byte_count(files.hints.buffer > Bytes() ? files.hints.buffer : settings_.buffer));
}

// Looks at no more than `sampled` of the rounds, which then stand for all of them.
TwoPhase::Work TwoPhase::work_of(const Owners& owners, const Domains& domains, int aggregator, Window rounds,
                                 std::int64_t sampled) {
  Work work{.stride = domains.step() > domains.buffer() ? to_bytes(domains.step()) : Bytes()};
  sampled = std::min(sampled, rounds.size());
  const double weight = static_cast<double>(rounds.size()) / static_cast<double>(sampled);
  for (std::int64_t sample = 0; sample < sampled; ++sample) {
    const auto round = rounds.begin + rounds.size() * sample / sampled;
    auto window = domains.window(aggregator, round);
    const auto [selected, bytes] = owners.selected_in(window);
    if (bytes == 0) continue;
    if (domains.is_by_stripe())
      window = {selected.begin, round + 1 == domains.rounds() ? selected.end : window.end};
    if (work.windows == 0) work.first = window;
    work.windows += weight;
    work.with_holes += bytes < window.size() ? weight : 0;
    work.bytes += to_bytes(window.size()) * weight;
    work.selected += to_bytes(bytes) * weight;
  }
  return work;
}

// If the work is one round and the client caches writes, the cache overlaps the write with the next round.
// Otherwise the write runs beside the exchange of the same rounds.
Task TwoPhase::aggregate(const Portion* aggregator, const Owners* owners, Work work) {
  const auto& client = aggregator->client;
  Call call = aggregator->call;
  const bool is_cached = file_system_.caches_writes(call.file);
  const bool writes_behind = call.writes && settings_.writes_behind.value_or(is_cached);
  const bool overlaps = writes_behind && (work.windows > 1 || !is_cached);
  call.offset = to_bytes(work.first.begin);
  call.bytes = Bytes(std::round(work.bytes.value()));
  call.calls = work.windows;
  call.stride = work.windows > 1 ? work.stride : Bytes();
  call.bypasses_cache = call.writes && !writes_behind;
  if (!call.writes) co_await file_system_.perform_call(client, call);
  if (call.writes && work.with_holes > 0) {
    const Bytes to_fill(std::round(call.bytes.value() * work.with_holes / work.windows));
    co_await file_system_.perform_call(client, lengths_.read_before(call.part({}, to_fill)));
  }
  Latch written;
  if (overlaps) file_system_.perform_call(client, lengths_.write(call)).start(written.hold());

  const Seconds began = engine_.now();
  const auto sources = owners->ranks_in(work.first);
  Latch exchange;
  double remote = 0;
  for (const auto& [rank, part] : sources) {
    if (rank == aggregator->rank && sources.size() == 1) continue;
    transport_.find_path(call.writes ? rank : aggregator->rank, call.writes ? aggregator->rank : rank, path_);
    path_.data.latency = path_.data.latency * work.windows;
    transport_.move(engine_.now(), path_, work.selected / work.windows * part, exchange.hold(), work.windows);
    remote += path_.is_local ? 0 : part;
  }
  co_await exchange;
  const Seconds copying = work.selected / settings_.copy_rate + work.selected * remote / settings_.pack_rate;
  const Seconds unexplained = std::max(work.logged_exchange - (engine_.now() - began) - copying, Seconds());
  copying_.add(aggregator->rank, copying);
  logged_exchange_.add(aggregator->rank, unexplained);
  co_await Pause(engine_,
                 copying + unexplained + (overlaps ? call.bytes / file_system_.thread_rate() : Seconds()));

  if (call.writes && !overlaps) co_await file_system_.perform_call(client, lengths_.write(call));
  co_await written;
}

Task TwoPhase::run(std::span<const Portion> portions) {
  const Owners owners(portions);
  if (owners.bytes() == 0) co_return;
  const auto& call = portions.front().call;
  const auto layout = file_system_.layout_of(call.file, call.where, to_bytes(owners.whole().end - 1));
  const auto aggregators = choose_aggregators(portions, layout);
  const auto domains = divide(owners, call, layout, static_cast<int>(aggregators.size()));
  const auto rounds = domains.rounds();

  transport_.find_path(portions.front().rank, portions.back().rank, path_);
  const auto ranks = static_cast<double>(portions.size());
  const Seconds agreement =
      (path_.data.latency + transport_.overhead(path_.is_local) * 2) * (2 * std::ceil(std::log2(ranks))) +
      settings_.rank_overhead * ranks;
  const Bytes per_round = to_bytes(owners.whole().size()) / static_cast<double>(rounds);
  const Seconds slowest = file_system_.delay_of_slowest(layout, objects_per_call(layout, per_round),
                                                        per_round / domains.aggregators());
  const Seconds logged_exchange =
      to_bytes(owners.bytes()) / call.file.set->logged.exchange_rate / static_cast<double>(rounds);

  // The first and the last round may be short, so each of them is simulated individually.
  constexpr int window_budget = 1024;    // for all aggregators together
  constexpr double lookup_budget = 2e6;  // of windows in the ranks' views
  const auto steps = std::min<std::int64_t>(rounds, std::clamp(window_budget / domains.aggregators(), 4, 16));
  const auto sampled = static_cast<std::int64_t>(std::max(
      1.0,
      lookup_budget / static_cast<double>(steps * domains.aggregators()) / (owners.is_dense() ? 1 : ranks)));
  const FlowOwner owner = portions.front().client.owner;
  for (std::int64_t i = 0, round = 0; i < steps && !engine_.is_cancelled(owner); ++i) {
    const auto end = i + 1 == steps ? rounds : i == 0 ? 1 : 1 + (rounds - 2) * i / (steps - 2);
    const auto times = static_cast<double>(end - round);
    slowest_target_.add(0, slowest * times);
    co_await Pause(engine_, (agreement + slowest) * times);
    Latch round_done;
    for (int index = 0; index < domains.aggregators(); ++index) {
      auto work = work_of(owners, domains, index, {round, end}, sampled);
      work.logged_exchange = logged_exchange * times;
      if (work.windows > 0) aggregate(aggregators[index], &owners, work).start(round_done.hold());
    }
    co_await round_done;
    round = end;
  }
}

}  // namespace forerun::model
