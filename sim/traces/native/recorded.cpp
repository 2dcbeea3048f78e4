#include "traces/native/recorded.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/error.hpp"
#include "core/text.hpp"
#include "platform/node_list.hpp"
#include "traces/native/core_sharing.hpp"
#include "traces/native/handoff_order.hpp"
#include "traces/native/polling_loop.hpp"
#include "traces/native/progress_tests.hpp"
#include "traces/native/recorded_compute.hpp"
#include "traces/native/recorded_gpu.hpp"
#include "traces/native/recorded_mpi_io.hpp"
#include "traces/native/recorded_thread.hpp"
#include "traces/native/recording_notes.hpp"
#include "traces/native/recording_stats.hpp"

namespace forerun::traces::native {
namespace {

// Returns the process that waits for this process's end. Programs that this process replaced by exec are
// skipped.
const Process* waiting_parent(const Process* process) {
  while (process->parent != nullptr && process->parent->id == process->id) process = process->parent;
  return process->parent;
}

// Returns the rank's main thread. Without MPI, the first process may be a script that only waits, so the
// busiest process is used. If that process is a worker, the process that it works for is used instead.
ThreadId main_thread_of(const ProcessRankMap::RankProcesses& rank_processes) {
  const Process* first = rank_processes.processes.front();
  if (first->mpi_rank) return {first, first->main_thread};
  const Process* busiest = std::ranges::max(rank_processes.processes, {},
                                            [](const Process* entry) { return entry->threads.at(0).busy; });
  return {employer_of(*busiest, *first), 0};
}

// Gives a rank thread to each recorded thread that lives during the run. The main thread of its process, or
// of the parent process, starts that rank thread and may join it.
std::map<ThreadId, RankThreadPlan> plan_rank_threads(const ProcessRankMap::RankProcesses& rank_processes,
                                                     Rank rank, Recording& recording) {
  std::map<ThreadId, RankThreadPlan> plans;
  std::vector<ThreadId> order;
  const auto main_id = main_thread_of(rank_processes);
  for (const Process* process : rank_processes.processes) {
    for (const auto& [number, thread] : process->threads) {
      const ThreadId id{process, number};
      if (id != main_id && (thread.end <= rank_processes.begin || thread.start >= rank_processes.end))
        continue;
      plans[id] = {.thread = thread,
                   .rank_thread = id == main_id ? rank : recording.add_thread(rank, recording.world().size()),
                   .keeps_sleeps = number == process->main_thread || thread.calls_mpi};
      order.push_back(id);
    }
  }
  const auto main_plan_of = [&](const Process* process) {
    const auto found = process != nullptr ? plans.find({process, process->main_thread}) : plans.end();
    return found != plans.end() ? &found->second : nullptr;
  };
  for (const auto& [process, number] : order) {
    auto& plan = plans[{process, number}];
    const bool is_process = number == process->main_thread;
    if (auto* starter = main_plan_of(is_process ? process->parent : process);
        starter != nullptr && plan.thread.start > rank_processes.begin) {
      plan.is_started_by_another = true;
      starter->starts.push_back(&plan);
    }
    if (auto* joiner = main_plan_of(is_process ? waiting_parent(process) : process))
      joiner->joins.push_back(&plan);
  }
  for (auto& [id, plan] : plans) {
    std::ranges::stable_sort(plan.starts, {},
                             [](const RankThreadPlan* entry) { return entry->thread.start; });
    std::ranges::stable_sort(plan.joins, {}, [](const RankThreadPlan* entry) { return entry->thread.end; });
  }
  plan_handoffs(rank_processes, plans);
  return plans;
}

// The state that all ranks share while they are read.
struct SharedState {
  std::string name;
  Recording& recording;
  RecordedHost host;
  Definitions definitions;
  RecordingSummary totals;
  NcclGroups groups;
  RecordedMpiIo::Shared mpi_io;
  GpuUse gpus;
  bool keeps_core_sharing = false;
  Seconds cost_of_core_sharing;  // of all ranks
};

class ProcessReader {
 public:
  ProcessReader(SharedState& shared, const ProcessRankMap::RankProcesses& rank_processes, Rank rank,
                const Process& process, const std::map<ThreadId, RankThreadPlan>& plans)
      : shared_(shared),
        rank_processes_(rank_processes),
        rank_(rank),
        operations_(shared.definitions),
        stats_(shared.totals, shared.recording.phases, operations_),
        do_members_call_(process.do_members_call),
        window_polls_(process.window_polls),
        mpi_io_(process, shared.mpi_io, operations_, stats_),
        gpu_(process, rank, shared.groups, shared.gpus, shared.recording.trace_warnings) {
    for (const auto& [number, thread] : process.threads) {
      auto& state = threads_[number];
      state.clock = thread.start;
      if (!shared.keeps_core_sharing)
        state.core_sharing = CoreSharing(shared.host.ranks_per_core.at(process.host));
      const auto plan = plans.find({&process, number});
      if (plan == plans.end()) continue;
      state.is_main_thread = plan->second.rank_thread == rank;
      const auto name =
          fmt::format("{}, rank {}{}", shared.name, rank,
                      state.is_main_thread ? "" : fmt::format(", process {}, thread {}", process.id, number));
      state.operations.emplace(shared.recording, rank, plan->second,
                               Source::keep({.name = name, .kind = Source::Kind::events}),
                               shared.totals.is_partial);
    }
    Archive::read(*process.part, [this](const Record& record) { read(record); });
    for (auto& [number, state] : threads_) {
      if (!state.operations) continue;
      for (const auto& held : state.loop.release()) state.operations->add(held);
      state.operations->finish();
    }
    gpu_.finish();
    auto& between_polls = shared.totals.compute_between_polls;
    between_polls = std::max(between_polls, to_seconds(tests_.possible_waiting()));
  }

 private:
  struct ThreadState {
    Ticks clock{};
    bool is_main_thread = false;
    std::optional<RecordedThread> operations;
    Field failed_polls = 0;    // in the latest polling loop
    std::vector<bool> layers;  // the library calls under way, and whether each is a selection that was kept
    PollingLoop loop;
    RecordedCompute work;
    CoreSharing core_sharing;
  };

  using MatchKey = std::tuple<std::size_t, const Communicator*, Rank, int>;

  void read(const Record& record) {
    ++records_;
    if (record.kind == Kind::lane) recorded_thread_ = record.fields[0];
    auto action = operations_.read(record, rank_);
    mpi_io_.define(record);
    if (record.kind == Kind::work) return read_work(record, find_definition(threads_, recorded_thread_));
    if (!record.timing) return stats_.define(record);
    auto& [clock, is_main_thread, thread, failed_polls, layers, loop, recorded_work, core_sharing] =
        find_definition(threads_, recorded_thread_);
    const Ticks from = std::exchange(clock, clock + record.timing->total());
    const bool is_outside = !thread || clock <= rank_processes_.begin || from >= rank_processes_.end;
    const auto on_gpu =
        gpu_.read(record, action, recorded_thread_, clock, is_outside ? nullptr : &thread->where());
    auto work = recorded_work.take(record.timing->compute, shared_.host);
    if (is_outside) return stats_.add_outside(record);
    stats_.add(record, recorded_thread_, is_main_thread);
    if (window_polls_.is_waiting(recorded_thread_, records_)) return skip_window_poll(record, *thread, clock);
    for (const auto& held : loop.release_before(record, stats_)) thread->add(held);
    const Ticks start = std::max(from, rank_processes_.begin);
    const Ticks compute = std::min(record.timing->compute, std::min(clock, rank_processes_.end) - start);
    if (compute < record.timing->compute)
      work = work.part(to_seconds(compute) / to_seconds(record.timing->compute));
    shared_.cost_of_core_sharing += core_sharing.correct(*record.timing, work);
    work.phase = stats_.phase_of(record);
    stats_.add_compute(work);
    if (thread->advance(start, compute, clock, work) && is_main_thread) stats_.count_as_waiting(record);
    const bool is_progress_test = tests_.is_progress_test(record, stats_);
    if (is_gpu_call(record)) return add_gpu_call(record, on_gpu, threads_[recorded_thread_]);
    if (record.kind == Kind::polls) failed_polls = record.fields[0];
    // The recorded time of failed polls includes waiting and time in which the MPI library yielded its core,
    // so only the number of polls is replayed.
    if (is_time_of_failed_polls(record))
      action = op::Delay{.category = Category::communication, .failed_polls = failed_polls};
    mpi_io_.read(record, recorded_thread_, thread->where(), action, [this](const Operation::Action& due) {
      add(due, threads_[recorded_thread_], threads_[recorded_thread_].clock);
    });
    if (action && loop.hold(*action)) return;
    const auto* wait = action ? std::get_if<op::Wait>(&*action) : nullptr;
    if (is_progress_test && wait != nullptr && threads_.size() == 1) {
      thread->defer(*wait);
    } else if (action) {
      add(*action, threads_[recorded_thread_], clock - record.timing->call);
    }
    if (record.kind == Kind::selection || record.kind == Kind::mpi_access)
      layers.push_back(action.has_value());
    if (record.kind == Kind::done && !layers.empty()) {
      if (layers.back()) thread->add(op::Mark{op::Mark::Of::selection_end});
      layers.pop_back();
    }
    if (record.kind == Kind::join) thread->join(clock);
    if (record.kind == Kind::outcome)
      thread_that_posted(record.fields[0], *thread)
          .add_outcome(record.fields[0], operations_.peer(record.fields[1]),
                       static_cast<int>(record.fields[2]));
    if (record.kind == Kind::unmodelled) add_unmodelled(record, *thread);
  }

  // If several members of a team make calls, each of their work records holds a piece of the team's work. A
  // piece follows all pieces and calls that the other members had finished by then.
  void read_work(const Record& record, ThreadState& state) {
    state.work.read_work(record);
    if (!do_members_call_ || !state.operations) return;
    const auto work = state.work.take_team_work(shared_.host);
    if (state.clock >= rank_processes_.end || (state.is_main_thread && state.clock < rank_processes_.begin))
      return;
    team_.insert(recorded_thread_);
    for (const Field other : team_) {
      if (other != recorded_thread_)
        state.operations->start_and_follow(threads_[other].operations.value(), state.clock);
    }
    stats_.add_compute(work);
    state.operations->add(work);
  }

  RecordedThread& thread_that_posted(Label request, RecordedThread& caller) {
    if (caller.has_open(request)) return caller;
    for (auto& [number, state] : threads_) {
      if (state.operations && state.operations->has_open(request)) return *state.operations;
    }
    return caller;
  }

  // MPI matches collectives, and messages with the same envelope, in the order of their calls, whichever
  // threads make them.
  void keep_order(const Operation::Action& action, ThreadState& state, Ticks called_at) {
    std::optional<MatchKey> queue;
    if (const auto* call = std::get_if<op::Collective>(&action))
      queue = {action.index(), call->communicator, 0, 0};
    if (const auto* sync = std::get_if<op::WindowSync>(&action);
        sync != nullptr && sync->action <= WindowAction::wait)
      queue = {action.index(), sync->communicator, 0, 0};
    if (const auto* send = std::get_if<op::Send>(&action))
      queue = {action.index(), send->communicator, send->to, send->tag};
    if (const auto* receive = std::get_if<op::Receive>(&action); receive != nullptr && receive->from >= 0)
      queue = {action.index(), receive->communicator, receive->from, receive->tag};
    if (queue) follow(std::exchange(latest_in_[*queue], &state), state, called_at);
  }

  static void follow(ThreadState* earlier, ThreadState& state, Ticks called_at) {
    if (earlier != nullptr && earlier != &state && earlier->clock <= called_at)
      state.operations->follow(*earlier->operations);
  }

  void add_gpu_call(const Record& record, const RecordedGpu::Replay& replay, ThreadState& state) {
    const Ticks length = record.timing.value().call;
    for (const Field other : replay.follows) {
      if (auto& earlier = threads_[other]; earlier.operations) follow(&earlier, state, state.clock - length);
    }
    Seconds compute_time;
    for (auto action : replay.actions) {
      if (auto* work = std::get_if<op::Compute>(&action)) {
        work->phase = stats_.phase_of(record);
        compute_time += work->time;
      }
      state.operations->add(action);
    }
    if (!state.is_main_thread) return;
    shared_.totals.times.compute += compute_time;
    shared_.totals.times.polling += std::max(to_seconds(length) - compute_time, Seconds());
  }

  void add(const Operation::Action& action, ThreadState& state, Ticks called_at) {
    auto& caller = state.operations.value();
    if (threads_.size() == 1) return caller.add(action);
    keep_order(action, state, called_at);
    if (const auto* wait = std::get_if<op::Wait>(&action)) {
      for (const Label request : wait->requests) {
        if (auto& poster = thread_that_posted(request, caller); &poster != &caller)
          caller.wait_for(poster, request);
      }
    }
    caller.add(action);
  }

  void skip_window_poll(const Record& record, RecordedThread& thread, Ticks end) {
    thread.advance(end, Ticks(), end, {});
    if (record.kind == Kind::remote_access)
      shared_.recording.trace_warnings.add(
          "a one-sided read that polls a window",
          "is waiting, so it is left out; the replay does not wait for the rank that ends the polling",
          thread.where());
  }

  void add_unmodelled(const Record& record, RecordedThread& thread) {
    const bool is_mapping = record.fields[0] == static_cast<Field>(Category::io);
    thread.add(op::Delay{to_seconds(record.timing.value().call),
                         is_mapping ? Category::io : Category::communication});
    if (record.site == 0) return;
    shared_.recording.trace_warnings.add(
        stats_.function_of(record),
        is_mapping ? "maps a file into memory, and the reads and writes through that mapping are not recorded"
                   : "is not modelled, and keeps its recorded duration",
        thread.where());
  }

  SharedState& shared_;
  const ProcessRankMap::RankProcesses& rank_processes_;
  Rank rank_;
  OperationReader operations_;
  RecordingStats stats_;
  bool do_members_call_;
  std::set<Field> team_;  // the threads that have had work records
  const WindowPolls& window_polls_;
  RecordedMpiIo mpi_io_;
  RecordedGpu gpu_;
  ProgressTests tests_;
  std::map<Field, ThreadState> threads_;  // by the recorded thread's number in its process
  std::map<MatchKey, ThreadState*> latest_in_;
  Field recorded_thread_ = 0;
  Field records_ = 0;
};

Ticks run_duration(const ProcessRankMap::RankProcesses& rank_processes) {
  Ticks last = rank_processes.begin;
  for (const Process* process : rank_processes.processes) {
    for (const auto& [number, thread] : process->threads) last = std::max(last, thread.end);
  }
  return std::min(last, rank_processes.end) - rank_processes.begin;
}

}  // namespace

std::unique_ptr<Program> read_recorded(const Archive& archive, const ReadOptions& options) {
  const ProcessRankMap rank_map(archive);
  const auto ranks = static_cast<int>(rank_map.ranks.size());
  ProgramFacts facts{.job = {ranks}, .has_recorded_compute = true, .warnings = rank_map.warnings};
  std::vector<NodeIndex> truncated_ranks;
  std::map<std::string, int> hosts;
  Ticks length{};
  for (Rank rank = 0; rank < ranks; ++rank) {
    const auto& rank_processes = rank_map.ranks[rank];
    if (!rank_processes.is_complete) truncated_ranks.push_back(rank);
    facts.job.recorded_hosts.push_back(
        hosts.try_emplace(rank_processes.processes.front()->host, static_cast<int>(hosts.size()))
            .first->second);
    length = std::max(length, run_duration(rank_processes));
    for (const Process* process : rank_processes.processes) facts.read_from.push_back(process->part->file);
  }
  facts.read_from.erase(std::unique(facts.read_from.begin(), facts.read_from.end()), facts.read_from.end());
  if (length == Ticks())
    throw InputError(Location::whole_file(archive.name()),
                     "the trace is partial, and ends before anything happens");
  if (!truncated_ranks.empty()) {
    facts.warnings.push_back(fmt::format(
        "the trace is partial: it stops before the end of rank{} {}, and covers the first {}",
        truncated_ranks.size() > 1 ? "s" : "", to_node_list(truncated_ranks), to_string(to_seconds(length))));
  }

  auto recording = std::make_unique<Recording>(Pairing::Unpaired::repair);
  recording->world() = Communicator::world(ranks);
  SharedState shared{archive.name(),
                     *recording,
                     RecordedHost(rank_map),
                     Definitions(*recording),
                     {.hosts = static_cast<int>(hosts.size()),
                      .is_partial = !truncated_ranks.empty(),
                      .size = archive.size()},
                     NcclGroups(rank_map, *recording),
                     {files_without_views(rank_map), !truncated_ranks.empty(), recording->trace_warnings}};
  shared.keeps_core_sharing = options.keeps_core_sharing;
  shared.totals.facts = main_thread_of(rank_map.ranks.front()).first->facts;
  for (Rank rank = 0; rank < ranks; ++rank) {
    const auto plans = plan_rank_threads(rank_map.ranks[rank], rank, *recording);
    for (const Process* process : rank_map.ranks[rank].processes) {
      const ProcessReader reader(shared, rank_map.ranks[rank], rank, *process, plans);
    }
  }
  facts.recorded_time = to_seconds(length);
  add_recording_notes(rank_map, shared.totals, to_seconds(length), facts);
  if (auto warning = spinning_threads_warning(rank_map); !warning.empty())
    facts.warnings.push_back(std::move(warning));
  if (const double share =
          shared.cost_of_core_sharing / (shared.cost_of_core_sharing + shared.totals.all_compute);
      share >= 0.01)
    facts.notes.push_back(
        fmt::format("The ranks shared cores, and an estimated {:.0f}% of their compute refilled caches. That "
                    "is left out; to keep it, add --set workload.core_sharing=keep.",
                    100 * share));
  shared.gpus.describe(facts, shared.totals);
  shared.host.describe(facts, shared.totals);
  facts.recorded = std::move(shared.totals);
  recording->finish(std::move(facts));
  return recording;
}

}  // namespace forerun::traces::native
