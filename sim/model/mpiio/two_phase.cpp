#include "model/mpiio/two_phase.hpp"

#include <algorithm>
#include <cmath>

#include "fabric/pause.hpp"

namespace forerun::model {

Call FileLengths::write(const Call& call) {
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

// If the work is one round and the client caches writes, the cache overlaps the write with the next round.
// Otherwise the write runs beside the exchange of the same rounds.
Task TwoPhase::aggregate(const Portion* aggregator, Work work) {
  const auto& client = aggregator->client;
  Call call = aggregator->call;
  const bool is_cached = file_system_.caches_writes(call.file);
  const bool writes_behind = call.writes && settings_.writes_behind.value_or(is_cached);
  const bool overlaps = writes_behind && (work.windows > 1 || !is_cached);
  call.offset = to_bytes(work.first.begin);
  call.bytes = Bytes(std::round(work.bytes.value()));
  call.calls = work.calls;
  call.stride = work.calls > 1 ? work.stride : Bytes();
  call.bypasses_cache = call.writes && !writes_behind;
  if (!call.writes) co_await file_system_.perform_call(client, call);
  if (call.writes && work.calls_with_holes > 0) {
    Call to_fill = call.part({}, Bytes(std::round(work.bytes_with_holes.value())));
    to_fill.calls = work.calls_with_holes;
    co_await file_system_.perform_call(client, lengths_.read_before(to_fill));
  }
  Latch written;
  if (overlaps) file_system_.perform_call(client, lengths_.write(call)).start(written.hold());

  const Seconds began = engine_.now();
  const auto sources = work.owners->ranks_in(work.first);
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

Task TwoPhase::run(std::span<const Portion> portions, const Owners& owners, const CollectivePlan& plan,
                   StripeLayout layout) {
  const auto& call = portions.front().call;
  const auto aggregators = static_cast<int>(plan.aggregators.size());
  const auto rounds = plan.rounds();

  transport_.find_path(portions.front().rank, portions.back().rank, path_);
  const auto ranks = static_cast<double>(portions.size());
  const Seconds agreement =
      (path_.data.latency + transport_.overhead(path_.is_local) * 2) * (2 * std::ceil(std::log2(ranks))) +
      settings_.rank_overhead * ranks;
  const Bytes per_round = to_bytes(owners.whole().size()) / static_cast<double>(rounds);
  const Seconds slowest =
      file_system_.delay_of_slowest(layout, objects_per_call(layout, per_round), per_round / aggregators);
  const Seconds logged_exchange =
      to_bytes(owners.bytes()) / call.file.set->logged.exchange_rate / static_cast<double>(rounds);

  // The first and the last round may be short, so each of them is simulated individually.
  constexpr int window_budget = 1024;    // for all aggregators together
  constexpr double lookup_budget = 2e6;  // of windows in the ranks' views
  const auto steps = std::min<std::int64_t>(rounds, std::clamp(window_budget / aggregators, 4, 16));
  const auto sampled = static_cast<std::int64_t>(std::max(
      1.0, lookup_budget / static_cast<double>(steps * aggregators) / (owners.is_dense() ? 1 : ranks)));
  const FlowOwner owner = portions.front().client.owner;
  for (std::int64_t i = 0, round = 0; i < steps && !engine_.is_cancelled(owner); ++i) {
    const auto end = i + 1 == steps ? rounds : i == 0 ? 1 : 1 + (rounds - 2) * i / (steps - 2);
    const auto times = static_cast<double>(end - round);
    slowest_target_.add(0, slowest * times);
    co_await Pause(engine_, (agreement + slowest) * times);
    Latch round_done;
    for (int index = 0; index < aggregators; ++index) {
      auto work = plan.work_of(index, {round, end}, sampled);
      work.logged_exchange = logged_exchange * times;
      if (work.windows > 0) aggregate(plan.aggregators[index], work).start(round_done.hold());
    }
    co_await round_done;
    round = end;
  }
}

}  // namespace forerun::model
