#include "model/mpi/grouped/lockstep.hpp"

#include <algorithm>

#include "model/mpi/grouped/ring_sample.hpp"

namespace forerun::model {

using collective::Stage;

void Lockstep::run(const PhaseState& state, std::span<const int> newcomers, Callback done) {
  Seconds work;
  auto stages = collective::stages_of(state.phase, [&](const collective::Step& step) {
    work += count_work(transport_, state.first_rank(), step, step.pieces.size());
  });
  Run& run = runs_.take() = {&state, std::move(stages), 0, done};
  if (!newcomers.empty()) run.is_newcomer.resize(state.size());
  for (const int member : newcomers) run.is_newcomer[member] = true;
  // A wave is routed at once, before further members enter.
  if (work == Seconds()) return advance(run);
  engine_.at(engine_.now() + work, Callback::to<&Lockstep::advance>(this, run));
}

void Lockstep::run_ring(const PhaseState& state, Callback done) {
  const RingTime time = time_ring(state, transport_, engine_.links());
  const int size = state.size();
  const std::array both_ways{1, size - 1};
  const std::size_t ways = state.phase.pattern == collective::Phase::Pattern::two_way_ring ? 2 : 1;
  find_groups(state, std::span(both_ways).first(ways), {});

  // In two ways, a message has two blocks, and each way has half of the messages.
  const double messages = time.rounds / static_cast<double>(ways);
  const Bytes bytes = state.phase.member.data.length * ((size - 1.0) / size / messages);
  const Rank first = state.first_rank();
  const auto& [local, remote] = groups_;
  transport_.count_latency(first, true, time.local_latency * messages);
  transport_.count_latency(first, false, time.remote_latency * messages);
  done = latches_.after(1 + (local.messages > 0 ? 1 : 0) + (remote.messages > 0 ? 1 : 0), done);
  engine_.at(engine_.now() + time.remaining, done);
  for (auto& group : groups_) {
    if (group.messages == 0) continue;
    auto& path = group.path;
    transport_.count_overhead(first, path.is_local,
                              transport_.overhead(path.is_local) *
                                  (2 * messages * group.messages / (local.messages + remote.messages)));
    path.data.latency = {};
    transport_.move(engine_.now(), path, bytes, done, messages * time.share_left / static_cast<double>(ways));
  }
}

// In a folded phase, one message's path already has the load of the messages that it represents.
void Lockstep::add(const PhaseState& state, Rank from, Rank to, int messages) {
  state.find_path(transport_, from, to, message_path_);
  auto& group = groups_.at(message_path_.is_local ? 0 : 1);
  group.path.add(message_path_, state.representatives.empty() ? messages : 1);
  group.messages += messages;
  group.latencies += message_path_.data.latency * messages;
}

// Neighbouring members mostly share their adapters, and so do their peers, so one route serves them all.
void Lockstep::add_members(const PhaseState& state, int offset, const std::vector<bool>& is_newcomer) {
  const auto& placement = transport_.placement();
  Rank from = 0;
  Rank to = 0;
  int messages = 0;
  for (int member = 0; member < state.size(); ++member) {
    const int peer = peer_of(state.phase.symmetry, state.size(), member, offset);
    if (!is_newcomer.empty() && ((!is_newcomer[member] && !is_newcomer[peer]) ||
                                 std::max(state.entered_at[member], state.entered_at[peer]) > engine_.now()))
      continue;
    const Rank sender = state.rank_at(member);
    const Rank receiver = state.rank_at(peer);
    if (messages > 0 && (state.is_on_gpu || placement[sender].endpoint != placement[from].endpoint ||
                         placement[receiver].endpoint != placement[to].endpoint))
      add(state, from, to, std::exchange(messages, 0));
    from = sender;
    to = receiver;
    ++messages;
  }
  if (messages > 0) add(state, from, to, messages);
}

void Lockstep::find_groups(const PhaseState& state, std::span<const int> offsets,
                           const std::vector<bool>& is_newcomer) {
  groups_ = {};
  for (const int offset : offsets) {
    if (state.representatives.empty()) add_members(state, offset, is_newcomer);
    for (const auto& [number, members] : state.representatives)
      add(state, state.rank_at(number),
          state.rank_at(peer_of(state.phase.symmetry, state.size(), number, offset)), members);
    for (auto& group : groups_) group.path.merge_repeated_links();
  }
}

void Lockstep::advance(Run& run) {
  if (run.next == run.stages.size()) {
    engine_.at(engine_.now(), run.done);
    return runs_.release(run);
  }
  const Stage& stage = run.stages[run.next++];
  find_groups(*run.state, stage.peers, run.is_newcomer);
  const auto is_eager = [&](const Group& group) {
    return group.messages == 0 || stage.bytes <= transport_.eager_limit(group.path.is_local);
  };
  const auto& [local, remote] = groups_;
  const double total_messages = local.messages + remote.messages;
  if (total_messages == 0) return advance(run);
  const Seconds mean_overhead =
      (transport_.overhead(true) * local.messages + transport_.overhead(false) * remote.messages) /
      total_messages;
  const Seconds mean_latency = (local.latencies + remote.latencies) / total_messages;
  const bool is_pipeline = stage.messages == 1 &&
                           run.state->phase.symmetry == collective::Phase::Symmetry::shift &&
                           is_eager(local) && is_eager(remote);
  // The peers are a sample. Each of them represents this many messages of a member.
  const double messages_per_sample = stage.messages / static_cast<double>(stage.peers.size());
  const Rank first = run.state->first_rank();
  const bool has_first_member = run.is_newcomer.empty() || run.is_newcomer.front();

  const auto used_groups =
      std::ranges::count_if(groups_, [](const Group& group) { return group.messages > 0; });
  const Callback done =
      latches_.after(1 + static_cast<int>(used_groups), Callback::to<&Lockstep::advance>(this, run));
  const Seconds posting = mean_overhead * (2.0 * stage.messages * stage.rounds);
  engine_.at(engine_.now() + posting + (is_pipeline ? mean_latency * stage.rounds : Seconds()), done);
  for (auto& group : groups_) {
    if (group.messages == 0) continue;
    auto& path = group.path;
    if (has_first_member)
      transport_.count_overhead(first, path.is_local,
                                transport_.overhead(path.is_local) *
                                    (2.0 * stage.messages * stage.rounds * group.messages / total_messages));
    const int crossings = transport_.protocol().has_handshake && !is_eager(group) ? 3 : 1;
    const Seconds latency = (is_pipeline ? mean_latency : path.data.latency * crossings) * stage.rounds;
    const Seconds overhead =
        (is_pipeline ? mean_overhead : transport_.overhead(path.is_local)) * (2.0 * stage.rounds);
    // In a pipeline, the local and the remote messages are each delayed only by their share of all messages,
    // so the smaller group starts to move earlier.
    const Seconds start_delay = (latency + overhead) * (is_pipeline ? group.messages / total_messages : 1);
    if (has_first_member && (&group == &remote || remote.messages == 0))
      transport_.count_latency(first, path.is_local, latency);
    path.data.latency = {};
    path.data.priority = path.adapters.priority = messages_per_sample;
    path.data.cap = path.data.cap * messages_per_sample;
    transport_.move(engine_.now() + start_delay, path, stage.bytes, done, messages_per_sample * stage.rounds);
  }
}

}  // namespace forerun::model
