#include "traces/native/recorded.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"
#include "platform/node_list.hpp"
#include "traces/native/polling_loop.hpp"
#include "traces/native/progress_tests.hpp"
#include "traces/native/recorded_gpu.hpp"
#include "traces/native/recorded_thread.hpp"
#include "traces/native/recording_stats.hpp"
#include "traces/native/remarks.hpp"

namespace forerun::traces::native {
namespace {

using ThreadId = std::pair<const Process*, Field>;

// Returns the process that waits for this process's end. Programs that this process replaced by exec are
// skipped.
const Process* reaper_of(const Process* process) {
  while (process->parent != nullptr && process->parent->id == process->id) process = process->parent;
  return process->parent;
}

// Returns the rank's main thread. Without MPI, the first process may be a script that only waits, so the
// busiest process is used.
ThreadId own_thread_of(const ProcessRankMap::Role& role) {
  const Process* first = role.processes.front();
  if (first->mpi_rank) return {first, first->own_lane};
  return {std::ranges::max(role.processes, {}, [](const Process* one) { return one->threads.at(0).busy; }),
          0};
}

// Gives a rank thread to each recorded thread that lives during the run. The main thread of its process, or
// of the parent process, starts that rank thread and may join it.
std::map<ThreadId, LanePlan> plan_lanes(const ProcessRankMap::Role& role, Rank rank, Recording& recording) {
  std::map<ThreadId, LanePlan> plans;
  std::vector<ThreadId> order;
  const auto own = own_thread_of(role);
  for (const Process* process : role.processes) {
    for (const auto& [number, thread] : process->threads) {
      const ThreadId id{process, number};
      if (id != own && (thread.end <= role.begin || thread.start >= role.end)) continue;
      plans[id] = {.thread = thread,
                   .lane = id == own ? rank : recording.add_thread(rank, recording.world().size()),
                   .keeps_sleeps = number == process->own_lane || thread.calls_mpi};
      order.push_back(id);
    }
  }
  const auto own_plan_of = [&](const Process* process) {
    const auto found = process != nullptr ? plans.find({process, process->own_lane}) : plans.end();
    return found != plans.end() ? &found->second : nullptr;
  };
  for (const auto& [process, number] : order) {
    auto& plan = plans[{process, number}];
    const bool is_process = number == process->own_lane;
    if (auto* starter = own_plan_of(is_process ? process->parent : process);
        starter != nullptr && plan.thread.start > role.begin) {
      plan.is_started_by_another = true;
      starter->starts.push_back(&plan);
    }
    if (auto* joiner = own_plan_of(is_process ? reaper_of(process) : process)) joiner->joins.push_back(&plan);
  }
  for (auto& [id, plan] : plans) {
    std::ranges::stable_sort(plan.starts, {}, [](const LanePlan* one) { return one->thread.start; });
    std::ranges::stable_sort(plan.joins, {}, [](const LanePlan* one) { return one->thread.end; });
  }
  return plans;
}

// The state that all ranks share while they are read.
struct Reading {
  std::string name;
  Recording& recording;
  Definitions definitions;
  RecordingSummary totals;
  NcclGroups groups;
  GpuUse gpus;
};

class ProcessReader {
 public:
  ProcessReader(Reading& reading, const ProcessRankMap::Role& role, Rank rank, const Process& process,
                const std::map<ThreadId, LanePlan>& plans)
      : reading_(reading),
        role_(role),
        rank_(rank),
        operations_(reading.definitions),
        ledger_(reading.totals, reading.recording.phases, operations_),
        gpu_(process, rank, reading.groups, reading.gpus, reading.recording.omissions) {
    for (const auto& [number, thread] : process.threads) {
      auto& lane = lanes_[number];
      lane.clock = thread.start;
      const auto plan = plans.find({&process, number});
      if (plan == plans.end()) continue;
      lane.is_ranks_own = plan->second.lane == rank;
      const auto name =
          fmt::format("{}, rank {}{}", reading.name, rank,
                      lane.is_ranks_own ? "" : fmt::format(", process {}, thread {}", process.id, number));
      lane.operations.emplace(reading.recording, rank, plan->second,
                              Source::keep({.name = name, .kind = Source::Kind::events}),
                              reading.totals.is_partial);
    }
    Archive::read(*process.part, [this](const Record& record) { read(record); });
    for (auto& [number, lane] : lanes_) {
      if (!lane.operations) continue;
      for (const auto& held : lane.loop.release()) lane.operations->add(held);
      lane.operations->finish();
    }
    gpu_.finish();
    auto& between_polls = reading.totals.compute_between_polls;
    between_polls = std::max(between_polls, to_seconds(tests_.doubtful_compute()));
  }

 private:
  struct Lane {
    Ticks clock{};
    bool is_ranks_own = false;
    std::optional<RecordedThread> operations;
    Field failed_polls = 0;    // in the latest polling loop
    std::vector<bool> layers;  // the library calls under way, and whether each is a selection that was kept
    PollingLoop loop;
  };

  using Queue = std::tuple<std::size_t, const Communicator*, Rank, int>;

  void read(const Record& record) {
    if (record.kind == Kind::lane) lane_ = record.fields[0];
    auto action = operations_.read(record, rank_);
    if (!record.timing) return ledger_.define(record);
    auto& [clock, is_ranks_own, lane, failed_polls, layers, loop] = defined(lanes_, lane_);
    const Ticks from = std::exchange(clock, clock + record.timing->total());
    const bool is_outside = !lane || clock <= role_.begin || from >= role_.end;
    const auto on_gpu = gpu_.read(record, action, lane_, clock, is_outside ? nullptr : &lane->where());
    if (is_outside) return ledger_.add_outside(record);
    ledger_.add(record, lane_, is_ranks_own);
    for (const auto& held : loop.release_before(record, ledger_)) lane->add(held);
    const Ticks start = std::max(from, role_.begin);
    lane->advance(start, std::min(record.timing->compute, std::min(clock, role_.end) - start), clock,
                  ledger_.phase_of(record));
    const bool is_amid_work = tests_.is_amid_work(record, ledger_);
    if (is_of_gpu(record)) return add_gpu_call(record, on_gpu, lanes_[lane_]);
    if (record.kind == Kind::polls) failed_polls = record.fields[0];
    // The recorded time of failed polls holds waiting, and time in which the library gave its core away.
    if (is_time_of_failed_polls(record))
      action = op::Delay{.category = Category::communication, .failed_polls = failed_polls};
    if (action && loop.hold(*action)) return;
    const auto* wait = action ? std::get_if<op::Wait>(&*action) : nullptr;
    if (is_amid_work && wait != nullptr && lanes_.size() == 1) {
      lane->defer(*wait);
    } else if (action) {
      add(*action, lanes_[lane_], clock - record.timing->call);
    }
    if (record.kind == Kind::selection || record.kind == Kind::mpi_access)
      layers.push_back(action.has_value());
    if (record.kind == Kind::done && !layers.empty()) {
      if (layers.back()) lane->add(op::Mark{op::Mark::Of::selection_end});
      layers.pop_back();
    }
    if (record.kind == Kind::join) lane->join(clock);
    if (record.kind == Kind::outcome)
      poster_of(record.fields[0], *lane)
          .add_outcome(record.fields[0], operations_.peer(record.fields[1]),
                       static_cast<int>(record.fields[2]));
    if (record.kind == Kind::unmodelled) add_unmodelled(record, *lane);
  }

  RecordedThread& poster_of(Label request, RecordedThread& own) {
    if (own.has_open(request)) return own;
    for (auto& [number, lane] : lanes_) {
      if (lane.operations && lane.operations->has_open(request)) return *lane.operations;
    }
    return own;
  }

  // MPI matches collectives, and messages with the same envelope, in the order of their calls, whichever
  // threads make them.
  void keep_order(const Operation::Action& action, Lane& lane, Ticks called_at) {
    std::optional<Queue> queue;
    if (const auto* call = std::get_if<op::Collective>(&action))
      queue = {action.index(), call->communicator, 0, 0};
    if (const auto* send = std::get_if<op::Send>(&action))
      queue = {action.index(), send->communicator, send->to, send->tag};
    if (const auto* receive = std::get_if<op::Receive>(&action); receive != nullptr && receive->from >= 0)
      queue = {action.index(), receive->communicator, receive->from, receive->tag};
    if (queue) follow(std::exchange(latest_in_[*queue], &lane), lane, called_at);
  }

  static void follow(Lane* earlier, Lane& lane, Ticks called_at) {
    if (earlier != nullptr && earlier != &lane && earlier->clock <= called_at)
      lane.operations->follow(*earlier->operations);
  }

  void add_gpu_call(const Record& record, const RecordedGpu::Replay& replay, Lane& lane) {
    const Ticks length = record.timing.value().call;
    for (const Field other : replay.follows) {
      if (auto& earlier = lanes_[other]; earlier.operations) follow(&earlier, lane, lane.clock - length);
    }
    Seconds working;
    for (auto action : replay.actions) {
      if (auto* work = std::get_if<op::Compute>(&action)) {
        work->phase = ledger_.phase_of(record);
        working += work->time;
      }
      lane.operations->add(action);
    }
    if (!lane.is_ranks_own) return;
    reading_.totals.times.compute += working;
    reading_.totals.times.polling += std::max(to_seconds(length) - working, Seconds());
  }

  void add(const Operation::Action& action, Lane& lane, Ticks called_at) {
    auto& own = lane.operations.value();
    if (lanes_.size() == 1) return own.add(action);
    keep_order(action, lane, called_at);
    if (const auto* wait = std::get_if<op::Wait>(&action)) {
      for (const Label request : wait->requests) {
        if (auto& poster = poster_of(request, own); &poster != &own) own.wait_for(poster, request);
      }
    }
    own.add(action);
  }

  void add_unmodelled(const Record& record, RecordedThread& lane) {
    const bool is_mapping = record.fields[0] == static_cast<Field>(Category::io);
    lane.add(op::Delay{to_seconds(record.timing.value().call),
                       is_mapping ? Category::io : Category::communication});
    if (record.site == 0) return;
    reading_.recording.omissions.add(
        ledger_.function_of(record),
        is_mapping ? "maps a file into memory, and the reads and writes through that mapping are not recorded"
                   : "is not modelled, and keeps its recorded duration",
        lane.where());
  }

  Reading& reading_;
  const ProcessRankMap::Role& role_;
  Rank rank_;
  OperationReader operations_;
  RecordingStats ledger_;
  RecordedGpu gpu_;
  ProgressTests tests_;
  std::map<Field, Lane> lanes_;
  std::map<Queue, Lane*> latest_in_;
  Field lane_ = 0;
};

Ticks length_of(const ProcessRankMap::Role& role) {
  Ticks last = role.begin;
  for (const Process* process : role.processes) {
    for (const auto& [number, thread] : process->threads) last = std::max(last, thread.end);
  }
  return std::min(last, role.end) - role.begin;
}

}  // namespace

std::unique_ptr<Program> read_recorded(const Archive& archive) {
  const ProcessRankMap cast(archive);
  const auto ranks = static_cast<int>(cast.ranks.size());
  ProgramFacts facts{.job = {ranks}, .has_recorded_compute = true, .warnings = cast.warnings};
  std::vector<NodeIndex> cut_off;
  std::map<std::string, int> hosts;
  Ticks length{};
  for (Rank rank = 0; rank < ranks; ++rank) {
    const auto& role = cast.ranks[rank];
    if (!role.is_complete) cut_off.push_back(rank);
    facts.job.recorded_hosts.push_back(
        hosts.try_emplace(role.processes.front()->host, static_cast<int>(hosts.size())).first->second);
    length = std::max(length, length_of(role));
    for (const Process* process : role.processes) facts.read_from.push_back(process->part->file);
  }
  facts.read_from.erase(std::unique(facts.read_from.begin(), facts.read_from.end()), facts.read_from.end());
  if (length == Ticks())
    throw InputError(Location::whole_file(archive.name()),
                     "the trace is partial, and ends before anything happens");
  if (!cut_off.empty()) {
    facts.warnings.push_back(
        fmt::format("the trace is partial: it stops before the end of rank{} {}, and covers the first {}",
                    cut_off.size() > 1 ? "s" : "", to_node_list(cut_off), to_string(to_seconds(length))));
  }

  auto recording = std::make_unique<Recording>(Pairing::Unpaired::mended);
  recording->world() = Communicator::world(ranks);
  Reading reading{
      archive.name(),
      *recording,
      Definitions(*recording),
      {.hosts = static_cast<int>(hosts.size()), .is_partial = !cut_off.empty(), .size = archive.size()},
      NcclGroups(cast, *recording)};
  reading.totals.facts = own_thread_of(cast.ranks.front()).first->facts;
  for (Rank rank = 0; rank < ranks; ++rank) {
    const auto plans = plan_lanes(cast.ranks[rank], rank, *recording);
    for (const Process* process : cast.ranks[rank].processes) {
      const ProcessReader reader(reading, cast.ranks[rank], rank, *process, plans);
    }
  }
  facts.recorded_time = to_seconds(length);
  add_notes(cast, reading.totals, to_seconds(length), facts);
  if (auto warning = on_spinning_threads(cast); !warning.empty())
    facts.warnings.push_back(std::move(warning));
  reading.gpus.describe(facts, reading.totals);
  facts.recorded = std::move(reading.totals);
  recording->finish(std::move(facts));
  return recording;
}

}  // namespace forerun::traces::native
