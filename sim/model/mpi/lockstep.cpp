#include "model/mpi/lockstep.hpp"

#include <algorithm>

namespace forerun::model {
namespace {

using collective::Stage;

// Adds `times` copies of a route to `sum`, which keeps the highest latency and the lowest rate cap.
void add_copies(Route& sum, const Route& route, int times) {
  for (const auto& hop : route.hops) sum.add(hop.link, static_cast<double>(hop.share) * times);
  sum.latency = std::max(sum.latency, route.latency);
  if (route.cap >= sum.cap) return;
  sum.cap = route.cap;
  sum.capped_by = route.capped_by;
}

}  // namespace

void Lockstep::run(const Communicator& members, collective::Symmetry symmetry, std::vector<Stage> stages,
                   Seconds work, Callback done, bool is_on_gpu) {
  Run& run = runs_.take() = {&members, symmetry, std::move(stages), 0, done, is_on_gpu};
  engine_.at(engine_.now() + work, Callback::to<&Lockstep::advance>(this, run));
}

void Lockstep::add(Rank from, Rank to, int messages, bool is_on_gpu) {
  transport_.find_path(from, to, message_path_, is_on_gpu);
  auto& group = groups_.at(message_path_.is_local ? 0 : 1);
  add_copies(group.path.data, message_path_.data, messages);
  add_copies(group.path.adapters, message_path_.adapters, messages);
  add_copies(group.path.to_host, message_path_.to_host, messages);
  add_copies(group.path.to_gpu, message_path_.to_gpu, messages);
  group.path.is_local = message_path_.is_local;
  group.messages += messages;
  group.latencies += message_path_.data.latency * messages;
}

// Neighbouring members mostly share their adapters, and so do their peers, so one route serves them all.
void Lockstep::find_groups(const Run& run, const Stage& stage) {
  groups_ = {};
  const auto& members = *run.members;
  const auto& placement = transport_.placement();
  for (const int offset : stage.peers) {
    const auto pair = [&](int member) {
      return std::pair(members.rank_at(member),
                       members.rank_at(peer_of(run.symmetry, members.size(), member, offset)));
    };
    for (int first = 0, next = 0; first < members.size(); first = next) {
      const auto [from, to] = pair(first);
      for (++next; next < members.size(); ++next) {
        const auto [sender, receiver] = pair(next);
        if (run.is_on_gpu || placement[sender].endpoint != placement[from].endpoint ||
            placement[receiver].endpoint != placement[to].endpoint)
          break;
      }
      add(from, to, next - first, run.is_on_gpu);
    }
    for (auto& [path, messages, latencies] : groups_) {
      for (Route* route : {&path.data, &path.adapters, &path.to_host, &path.to_gpu})
        route->merge_repeated_links();
    }
  }
}

void Lockstep::advance(Run& run) {
  if (run.next == run.stages.size()) {
    engine_.at(engine_.now(), run.done);
    return runs_.release(run);
  }
  const Stage& stage = run.stages[run.next++];
  find_groups(run, stage);
  const auto is_eager = [&](const Group& group) {
    return group.messages == 0 || stage.bytes <= transport_.eager_limit(group.path.is_local);
  };
  const auto& [local, remote] = groups_;
  const double total_messages = local.messages + remote.messages;
  const Seconds mean_overhead =
      (transport_.overhead(true) * local.messages + transport_.overhead(false) * remote.messages) /
      total_messages;
  const Seconds mean_latency = (local.latencies + remote.latencies) / total_messages;
  const bool is_pipeline = stage.messages == 1 && run.symmetry == collective::Symmetry::shift &&
                           is_eager(local) && is_eager(remote);
  // The peers are a sample. Each of them represents this many messages of a member.
  const double messages_per_sample = stage.messages / static_cast<double>(stage.peers.size());
  const Rank first = run.members->rank_at(0);

  const auto used_groups =
      std::ranges::count_if(groups_, [](const Group& group) { return group.messages > 0; });
  const Callback done =
      latches_.after(1 + static_cast<int>(used_groups), Callback::to<&Lockstep::advance>(this, run));
  const Seconds posting = mean_overhead * (2.0 * stage.messages * stage.rounds);
  engine_.at(engine_.now() + posting + (is_pipeline ? mean_latency * stage.rounds : Seconds()), done);
  for (auto& group : groups_) {
    if (group.messages == 0) continue;
    auto& path = group.path;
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
    if (&group == &remote || remote.messages == 0) transport_.count_latency(first, path.is_local, latency);
    path.data.latency = {};
    path.data.priority = path.adapters.priority = messages_per_sample;
    path.data.cap = path.data.cap * messages_per_sample;
    transport_.move(engine_.now() + start_delay, path, stage.bytes, done, messages_per_sample * stage.rounds);
  }
}

}  // namespace forerun::model
