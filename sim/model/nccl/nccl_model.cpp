#include "model/nccl/nccl_model.hpp"

#include <fmt/format.h>

#include "core/error.hpp"
#include "model/gpu/gpu_model.hpp"

namespace forerun::model {

const ModelType NcclModel::type{
    .platform_schemas = {&nccl_schema},
    .make_shared = [](Machine& machine) -> std::unique_ptr<Model> {
      return std::make_unique<SharedSettings<NcclSettings>>(read_nccl(machine.platform.top().child("nccl")));
    },
    .calibration = {{"nccl",
                     "NCCL",
                     Category::communication,
                     {"nccl.", "network.", "node.nics", "node.gpu.part", "node.gpu_link.",
                      "node.host_link."}}},
    .override_rules = nccl_override_rules,
    .add_free_parameters = add_nccl_parameters};

NcclModel::NcclModel(JobContext& job)
    : job_(job),
      gpu_(job.get<GpuModel>()),
      links_(gpu_.devices.links()),
      settings_(job.machine.get<SharedSettings<NcclSettings>>().settings),
      patterns_(job.engine.links(), job.network, links_, settings_),
      latency_(
          {"platform.nccl", subsystem::latency, "the GPU of rank {} waits for the steps of NCCL calls"}) {
  gpu_.communicate = [this](Rank rank, const Operation& operation, Callback done) {
    if (const auto* call = std::get_if<op::GpuCollective>(&operation.action))
      return start(rank, *call, operation.where, done);
    start(rank, std::get<op::GpuMessage>(operation.action), operation.where, done);
  };
}

bool NcclModel::run(Thread& thread, const op::GpuCollective& call) {
  collective_sizes_[static_cast<std::size_t>(call.kind)].add(call.bytes);
  return gpu_.launch(thread, call, call.stream, call.is_recorded, call.stream == no_stream);
}

bool NcclModel::run(Thread& thread, const op::GpuMessage& call) {
  message_sizes_.add(call.bytes);
  return gpu_.launch(thread, call, call.stream, call.is_recorded || call.joins_next,
                     call.stream == no_stream && !call.joins_next);
}

NcclModel::CommunicatorState& NcclModel::communicator_of(const Communicator& members, const Location& where) {
  if (const auto known = communicators_.find(members.id()); known != communicators_.end())
    return known->second;
  std::map<GpuAddress, Rank> users;
  std::vector<GpuAddress> gpus;
  bool may_reduce_in_switch = true;
  for (int member = 0; member < members.size(); ++member) {
    const Rank rank = members.rank_at(member);
    gpus.push_back(links_.address_of(rank));
    may_reduce_in_switch &= links_.spec_of(gpus.back()).has_switch_reduction;
    if (const auto [first, is_new] = users.emplace(gpus.back(), rank); !is_new)
      throw Conflict(
          where,
          fmt::format("ranks {} and {} share a GPU, which NCCL does not allow within a communicator",
                      first->second, rank),
          "set ranks_per_gpu: 1");
  }
  CommunicatorState state{
      NcclCommunicator(std::move(gpus), patterns_, job_.engine.links(), settings_, may_reduce_in_switch),
      CollectiveMatcher<Collective>(members)};
  return communicators_.emplace(members.id(), std::move(state)).first->second;
}

void NcclModel::start(Rank rank, const op::GpuCollective& call, const Location& where, Callback done) {
  const auto& members = *call.communicator;
  auto& [gpus, matcher] = communicator_of(members, where);
  auto& instance = matcher.enter(members.member_of(rank),
                                 make_collective_entry(rank, "NCCL ", call.kind, call.root, where));
  instance.callers.push_back({rank, call.bytes, done, call.kind, where});
  if (instance.entered < (call.callers > 0 ? call.callers : members.size()) || !instance.mismatched.empty())
    return;
  has_absent_members_ |= instance.entered < members.size();

  Collective& collective = running_.take() = {std::move(instance.callers)};
  matcher.close(instance);
  const auto [smallest, largest] = std::ranges::minmax(collective.callers, {}, &Caller::bytes);
  if (smallest.bytes != largest.bytes && !first_size_mismatch_ && call.kind != CollectiveKind::alltoall)
    first_size_mismatch_ = where;

  const auto schedule = gpus.choose(call.kind, largest.bytes);
  const Seconds flow_start = job_.engine.now() + schedule.startup;
  const Callback part_done = latches_.after(2, Callback::to<&NcclModel::end>(this, collective));
  for (const auto& caller : collective.callers)
    latency_.add(caller.rank, schedule.startup + schedule.min_duration);
  job_.engine.at(flow_start + schedule.min_duration, part_done);
  job_.transfer(flow_start, *schedule.route, schedule.bytes, part_done);
}

void NcclModel::end(Collective& collective) {
  for (const auto& caller : collective.callers) job_.engine.at(job_.engine.now(), caller.done);
  running_.release(collective);
}

void NcclModel::start(Rank rank, const op::GpuMessage& call, const Location& where, Callback done) {
  const Rank sender = call.sends ? rank : call.peer;
  const Rank receiver = call.sends ? call.peer : rank;
  const auto entry = unmatched_.try_emplace({call.communicator->id(), sender, receiver}).first;
  auto& queue = entry->second;
  if (queue.empty() || queue.front().call.sends == call.sends) return queue.push_back({call, where, done});

  const UnmatchedMessage other = queue.front();
  queue.pop_front();
  if (queue.empty()) unmatched_.erase(entry);
  const Bytes bytes = (call.sends ? call : other.call).bytes;
  const auto from = links_.address_of(sender);
  const auto to = links_.address_of(receiver);
  const auto& messages = settings_.messages;
  Seconds departure = job_.engine.now();
  if (from.node != to.node)
    departure = free_at_[sender] =
        std::max(free_at_[sender], departure) +
        (bytes <= messages.small_limit ? messages.small_overhead : messages.overhead);
  auto route = patterns_.message(from, to);
  patterns_.limit_to_channels(from, 1, route);
  latency_.add(receiver, messages.base + route.latency);
  auto& both_sides = running_.take() = {{{.done = done}, {.done = other.done}}};
  job_.transfer(departure + messages.base, route, bytes, Callback::to<&NcclModel::end>(this, both_sides));
}

void NcclModel::describe_deadlock(Deadlock& deadlock) const {
  for (const auto& [id, state] : communicators_) {
    state.matcher.describe_deadlock(deadlock);
    for (const auto& [number, instance] : state.matcher.open()) {
      for (const auto& caller : instance.callers)
        deadlock.add_wait(caller.rank,
                          fmt::format("in the NCCL {} at {}", name_of(caller.kind), to_string(caller.where)));
    }
  }
  for (const auto& [key, queue] : unmatched_) {
    const auto& [id, sender, receiver] = key;
    const auto& [call, where, done] = queue.front();
    deadlock.add_wait(call.sends ? sender : receiver,
                      fmt::format("in the NCCL {} at {} for {}", call.sends ? "send" : "receive",
                                  to_string(where), deadlock.name_of(call.peer)));
  }
}

void NcclModel::add_activity(Activity& activity) const {
  if (!message_sizes_.is_empty()) activity["nccl.messages"] = message_sizes_;
  for (int kind = 0; const auto& sizes : collective_sizes_) {
    const auto name = name_of(static_cast<CollectiveKind>(kind++));
    if (!sizes.is_empty()) activity[fmt::format("nccl.{}", name)] = sizes;
  }
}

void NcclModel::explain(const Result& result, Findings& findings) const {
  constexpr double error_of_shared_gpu = 0.15;
  if (first_size_mismatch_)
    findings.warnings.push_back(
        fmt::format("ranks give different sizes to the NCCL collective at {}; the largest size is used",
                    to_string(*first_size_mismatch_)));
  if (!job_.has_run("nccl.")) return;
  const double exposed = result.share_of(Category::communication);
  if (job_.machine.platform.document().tree.find("nccl") == nullptr)
    findings.notes.push_back(
        {"NCCL's latencies and efficiencies come from its own tuning tables, not from a calibration.",
         exposed * error_of_unmeasured_values});
  const double busy = std::max(result.share_of("platform.network"), result.share_of("platform.nccl"));
  findings.notes.push_back(omission_note("the SMs that NCCL takes from concurrent kernels",
                                         std::max(busy - exposed, 0.0) * error_of_shared_gpu));
}

}  // namespace forerun::model
