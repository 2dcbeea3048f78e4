#include "model/nccl/nccl.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/error.hpp"

namespace forerun::model {

Nccl::Nccl(FlowEngine& engine, Network& network, GpuLinks& links, const NcclSettings& settings)
    : engine_(engine),
      links_(links),
      settings_(settings),
      patterns_(engine.links(), network, links, settings),
      latency_({"platform.nccl", "latency", "a GPU waits for the steps of NCCL's calls"}) {}

Nccl::CommunicatorState& Nccl::company_of(const Communicator& members, const Location& where) {
  if (const auto known = companies_.find(members.id()); known != companies_.end()) return known->second;
  std::map<GpuAddress, Rank> users;
  std::vector<GpuAddress> gpus;
  bool may_reduce_in_switch = true;
  for (int member = 0; member < members.size(); ++member) {
    const Rank rank = members.rank_at(member);
    gpus.push_back(links_.address_of(rank));
    may_reduce_in_switch &= links_.spec_of(gpus.back()).has_switch_reduction;
    if (const auto [first, is_new] = users.emplace(gpus.back(), rank); !is_new)
      throw Conflict(where,
                     fmt::format("ranks {} and {} share a GPU, which NCCL does not allow in one group",
                                 first->second, rank),
                     "set ranks_per_gpu: 1");
  }
  CommunicatorState company{
      NcclCommunicator(std::move(gpus), patterns_, engine_.links(), settings_, may_reduce_in_switch),
      std::vector<std::int64_t>(members.size())};
  return companies_.emplace(members.id(), std::move(company)).first->second;
}

void Nccl::start(Rank rank, const op::GpuCollective& call, const Location& where, Callback done) {
  const auto& members = *call.communicator;
  auto& company = company_of(members, where);
  const auto number = company.calls[members.member_of(rank)]++;
  auto& meeting = company.open[number];
  meeting.push_back({rank, call, where, done});
  was_used_ = true;
  if (std::ssize(meeting) < (call.callers > 0 ? call.callers : members.size())) return;
  has_absentees_ |= std::ssize(meeting) < members.size();
  Bytes largest;
  for (const auto& arrival : meeting) {
    if (arrival.call.kind != call.kind || arrival.call.root != call.root) return;  // it never ends
    if (arrival.call.bytes != call.bytes && !first_size_mismatch_ && call.kind != CollectiveKind::alltoall)
      first_size_mismatch_ = where;
    largest = std::max(largest, arrival.call.bytes);
  }
  run(running_.take() = std::move(meeting), company.clique.choose(call.kind, largest));
  company.open.erase(number);
}

void Nccl::run(Meeting& meeting, const NcclCommunicator::Schedule& way) {
  const Seconds start = engine_.now() + way.lead;
  const Callback done = joins_.after(2, Callback::to<&Nccl::end>(this, meeting));
  for (const auto& arrival : meeting) latency_.add(arrival.rank, way.lead + way.least);
  engine_.at(start + way.least, done);
  engine_.transfer(start, *way.route, way.bytes, done);
}

void Nccl::end(Meeting& meeting) {
  for (const auto& arrival : meeting) engine_.at(engine_.now(), arrival.done);
  running_.release(meeting);
}

void Nccl::start(Rank rank, const op::GpuMessage& call, const Location& where, Callback done) {
  const Rank sender = call.sends ? rank : call.peer;
  const Rank receiver = call.sends ? call.peer : rank;
  const auto entry = halves_.try_emplace({call.communicator->id(), sender, receiver}).first;
  auto& queue = entry->second;
  was_used_ = true;
  if (queue.empty() || queue.front().call.sends == call.sends) return queue.push_back({call, where, done});
  const Half other = queue.front();
  queue.pop_front();
  if (queue.empty()) halves_.erase(entry);

  const Bytes bytes = (call.sends ? call : other.call).bytes;
  const auto from = links_.address_of(sender);
  const auto to = links_.address_of(receiver);
  const auto& messages = settings_.messages;
  Seconds start = engine_.now();
  if (from.node != to.node)
    start = free_at_[sender] = std::max(free_at_[sender], start) +
                               (bytes <= messages.small_limit ? messages.small_overhead : messages.overhead);
  auto route = patterns_.message(from, to);
  patterns_.limit_to_channels(from, 1, route);
  latency_.add(receiver, messages.base + route.latency);
  auto& both = running_.take() = {{.done = done}, {.done = other.done}};
  engine_.transfer(start + messages.base, route, bytes, Callback::to<&Nccl::end>(this, both));
}

std::vector<Nccl::Stuck> Nccl::stuck() const {
  std::vector<Stuck> all;
  for (const auto& [id, company] : companies_) {
    if (company.open.empty()) continue;
    const auto& meeting = company.open.begin()->second;
    std::map<std::string, std::set<Rank>> by_call;
    for (const auto& [rank, call, where, done] : meeting)
      by_call[fmt::format("{}{} at {}", name_of(call.kind),
                          has_root(call.kind) ? fmt::format(" with root {}", call.root) : "",
                          to_string(where))]
          .insert(rank);
    const auto& members = *meeting.front().call.communicator;
    std::vector<Rank> missing;
    for (int member = 0; member < members.size(); ++member) {
      if (company.calls[member] <= company.open.begin()->first) missing.push_back(members.rank_at(member));
    }
    for (const auto& [call, ranks] : by_call) all.push_back({call, {ranks.begin(), ranks.end()}, missing});
  }
  for (const auto& [key, queue] : halves_) {
    const auto& [id, sender, receiver] = key;
    const auto& [call, where, done] = queue.front();
    all.push_back({fmt::format("{} at {}", call.sends ? "send" : "receive", to_string(where)),
                   {call.sends ? sender : receiver},
                   {call.peer}});
  }
  return all;
}

}  // namespace forerun::model
