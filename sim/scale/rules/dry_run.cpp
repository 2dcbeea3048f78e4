#include "scale/rules/dry_run.hpp"

#include <algorithm>
#include <list>

#include "core/error.hpp"
#include "workload/workload.hpp"

namespace forerun::scale {
namespace {

constexpr std::int64_t max_operations = 50'000'000;

struct Call {
  Rank rank;
  int line;
  Label label;
  Rank peer = 0;
  int tag = 0;
  int context = 0;
  bool is_send = false;
  bool is_done = false;
};

using Handle = std::shared_ptr<Call>;

struct RankState {
  std::unique_ptr<OperationStream> stream;
  Outcome outcome;
  std::vector<Handle> open;
  std::vector<Handle> awaited;
  std::list<Handle> arrived;
  std::list<Handle> posted;
  std::map<int, int> collectives;  // by communicator
  bool has_ended = false;
};

class DryRunner {
 public:
  explicit DryRunner(Program& program) : ranks_(program.facts().job.ranks) {
    for (Rank rank = 0; rank < std::ssize(ranks_); ++rank) {
      ranks_[rank].stream = std::move(program.open(rank, 0).front());
      ready_.push_back(rank);
    }
  }

  DryRun run_all() && {
    do {
      while (!ready_.empty()) {
        rank_ = ready_.back();
        ready_.pop_back();
        advance(ranks_[rank_]);
      }
    } while (release_sends());
    for (const auto& state : ranks_) {
      for (const auto* calls : {&state.arrived, &state.posted}) {
        for (const auto& call : *calls) result_.failures.insert(call->line);
      }
    }
    for (const auto& [key, calls] : collectives_) result_.failures.insert(calls.front()->line);
    return std::move(result_);
  }

 private:
  void advance(RankState& state) {
    while (!state.has_ended &&
           std::ranges::all_of(state.awaited, [](const Handle& call) { return call->is_done; })) {
      state.awaited.clear();
      Operation operation;
      state.has_ended = !state.stream->next(state.outcome, operation);
      if (++result_.operations > max_operations) throw InputError({}, "the model yields too many operations");
      line_ = static_cast<int>(operation.where.line);
      if (!state.has_ended) std::visit([this](const auto& action) { run(action); }, operation.action);
    }
  }

  // Completes every blocked send as if it were buffered, and returns whether any rank can continue.
  bool release_sends() {
    for (const auto& state : ranks_) {
      for (const auto& call : state.awaited) {
        if (!call->is_send || call->is_done) continue;
        result_.waiting_sends.insert(call->line);
        finish(*call);
      }
    }
    return !ready_.empty();
  }

  Handle begin(Call call) {
    auto handle = std::make_shared<Call>(call);
    (call.label == blocking ? ranks_[rank_].awaited : ranks_[rank_].open).push_back(handle);
    return handle;
  }

  void finish(Call& call) {
    call.is_done = true;
    ready_.push_back(call.rank);
  }

  void post(const Handle& call) {
    RankState& receiver = ranks_[call->is_send ? call->peer : rank_];
    auto& unmatched_calls = call->is_send ? receiver.posted : receiver.arrived;
    const auto partner = std::ranges::find_if(unmatched_calls, [&](const Handle& other) {
      const auto& [send, receive] = call->is_send ? std::tie(*call, *other) : std::tie(*other, *call);
      return send.context == receive.context && (receive.peer == any_source || receive.peer == send.rank) &&
             (receive.tag == any_tag || receive.tag == send.tag);
    });
    if (partner == unmatched_calls.end())
      return (call->is_send ? receiver.arrived : receiver.posted).push_back(call);
    const Call& send = call->is_send ? *call : **partner;
    if ((call->is_send ? **partner : *call).label == blocking) receiver.outcome = {true, send.rank, send.tag};
    finish(*call);
    finish(**partner);
    unmatched_calls.erase(partner);
  }

  void run(const op::Send& send) {
    if (send.to == no_peer) return;
    const auto call = begin({rank_, line_, send.request, send.to, send.tag, send.communicator->id(), true,
                             send.mode == SendMode::buffered});
    post(call);
  }

  void run(const op::Receive& receive) {
    if (receive.from == no_peer) return;
    post(begin({rank_, line_, receive.request, receive.from, receive.tag, receive.communicator->id()}));
  }

  // The order within a GPU stream is ignored, but each message must find its partner.
  void run(const op::GpuMessage& message) {
    post(std::make_shared<Call>(
        Call{rank_, line_, 0, message.peer, 0, -1 - message.communicator->id(), message.sends}));
  }

  void enter_collective(const Communicator& members, Label request) {
    const std::pair key{members.id(), ranks_[rank_].collectives[members.id()]++};
    auto& calls = collectives_[key];
    calls.push_back(begin({rank_, line_, request}));
    if (std::ssize(calls) < members.size()) return;
    for (const auto& call : calls) finish(*call);
    collectives_.erase(key);
  }

  void run(const op::Collective& call) { enter_collective(*call.communicator, call.request); }
  void run(const op::GpuCollective& call) {
    enter_collective(*call.communicator, call.stream == no_stream ? blocking : -2);
  }

  void run(const op::Wait& wait) {
    RankState& state = ranks_[rank_];
    std::erase_if(state.open, [&](const Handle& call) {
      const bool is_awaited = std::ranges::count(wait.requests, call->label) > 0;
      if (is_awaited) state.awaited.push_back(call);
      return is_awaited;
    });
  }

  template <class Local>
  void run(const Local& /*involves_no_other_rank*/) {}

  std::vector<RankState> ranks_;
  std::vector<Rank> ready_;
  std::map<std::pair<int, int>, std::vector<Handle>> collectives_;
  Rank rank_ = 0;
  int line_ = 0;
  DryRun result_;
};

}  // namespace

DryRun dry_run(Node model, int ranks) {
  model.set("ranks", Node::scalar(std::to_string(ranks)));
  traces::Recordings unused_recordings;
  try {
    const workload::Workload workload(std::move(model), 1, unused_recordings, nullptr);
    return DryRunner(workload.program()).run_all();
  } catch (const InputError&) {  // A peer is not a rank, or a queue has no worker.
    return {.failures = {0}};
  }
}

}  // namespace forerun::scale
