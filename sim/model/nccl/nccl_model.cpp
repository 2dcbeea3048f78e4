#include "model/nccl/nccl_model.hpp"

#include <fmt/format.h>

#include "core/error.hpp"
#include "core/text.hpp"
#include "model/gpu/gpu_model.hpp"

namespace forerun::model {
namespace {

using NcclSettingsByType = SharedSettings<std::vector<NcclSettings>>;

std::unique_ptr<Model> read_nccl_by_type(Machine& machine) {
  std::vector<NcclSettings> settings;
  for (const auto& type : machine.network->nodes().types())
    settings.push_back(read_nccl(machine.platform, type.gpu));
  return std::make_unique<NcclSettingsByType>(std::move(settings));
}

}  // namespace

const ModelType NcclModel::type{.platform_schemas = {&nccl_schema},
                                .make_shared = read_nccl_by_type,
                                .calibration = {{"nccl",
                                                 "NCCL",
                                                 Category::communication,
                                                 {"nccl.", "network.", "node.nic", "node.gpu.part",
                                                  "node.gpu_link.", "node.host_link."}}},
                                .override_rules = nccl_override_rules,
                                .add_free_parameters = add_nccl_parameters};

NcclModel::NcclModel(JobContext& job)
    : job_(job),
      gpu_(job.get<GpuModel>()),
      links_(gpu_.devices.links()),
      settings_(job.machine.get<NcclSettingsByType>().settings.at(
          job.network.nodes().type_index(job.placement.node_of(0)))),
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
  auto queued = call;
  if (!call.blocks.empty()) {
    std::vector<Bytes> copy(call.blocks.begin(), call.blocks.end());
    queued.blocks = copy;
    queued_blocks_.emplace(queued.blocks.data(), std::move(copy));
  }
  return gpu_.launch(thread, queued, call.stream, call.is_recorded, call.stream == no_stream);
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
  for (int member = 0; member < members.size(); ++member) {
    const Rank rank = members.rank_at(member);
    gpus.push_back(links_.address_of(rank));
    if (const auto [first, is_new] = users.emplace(gpus.back(), rank); !is_new)
      throw Conflict(
          where,
          fmt::format("ranks {} and {} share a GPU, which NCCL does not allow within a communicator",
                      first->second, rank),
          "set ranks_per_gpu: 1");
  }
  CommunicatorState state{NcclCommunicator(std::move(gpus), patterns_, job_.engine.links(), settings_),
                          CollectiveMatcher<Collective>(members)};
  return communicators_.emplace(members.id(), std::move(state)).first->second;
}

void NcclModel::start(Rank rank, const op::GpuCollective& call, const Location& where, Callback done) {
  const auto& members = *call.communicator;
  auto& [gpus, matcher] = communicator_of(members, where);
  auto& instance = matcher.enter(members.member_of(rank),
                                 make_collective_entry(rank, "NCCL ", call.kind, call.root, where));
  auto& caller = instance.callers.emplace_back(
      Caller{rank, call.bytes, done, call.kind, where, gpus.sms_of_collective(call.kind, call.bytes)});
  if (!call.blocks.empty()) caller.blocks = std::move(queued_blocks_.extract(call.blocks.data()).mapped());
  gpu_.devices.lend_sms(rank, caller.sms);
  const int simulated = job_.fold.simulated_members(members);
  if (instance.entered < (call.callers > 0 ? call.callers : simulated) || !instance.mismatched.empty())
    return;
  has_absent_members_ |= instance.entered < simulated;

  Collective& collective = running_.take() = {std::move(instance.callers), job_.engine.now()};
  matcher.close(instance);
  const auto schedule = schedule_of(call, collective, gpus, where);
  const Seconds flow_start = job_.engine.now() + schedule.startup;
  const Callback part_done = latches_.after(2, Callback::to<&NcclModel::end>(this, collective));
  for (const auto& member : collective.callers)
    latency_.add(member.rank, schedule.startup + schedule.min_duration);
  job_.engine.at(flow_start + schedule.min_duration, part_done);
  job_.transfer(flow_start, folded(*schedule.route, members), schedule.bytes, part_done);
}

// The links of a pattern never change, but its cap depends on the call.
Route& NcclModel::folded(Route& pattern, const Communicator& members) {
  const auto* communicator = job_.fold.find(members);
  if (communicator == nullptr || !communicator->acts_as_whole) return pattern;
  const auto [entry, is_new] = folded_patterns_.try_emplace(&pattern, pattern);
  Route& route = entry->second;
  if (is_new) job_.fold.fold_route(route, communicator->copies);
  route.cap = pattern.cap;
  route.capped_by = pattern.capped_by;
  return route;
}

NcclCommunicator::Schedule NcclModel::schedule_of(const op::GpuCollective& call, const Collective& collective,
                                                  NcclCommunicator& gpus, const Location& where) {
  const auto& callers = collective.callers;
  const Bytes largest = std::ranges::max_element(callers, {}, &Caller::bytes)->bytes;
  // The blocks of members that a trace lacks are unknown, so such a call counts as an even alltoall.
  if (call.kind == CollectiveKind::alltoallv && std::ssize(callers) == call.communicator->size()) {
    std::vector<std::span<const Bytes>> blocks(callers.size());
    for (const auto& caller : callers) blocks[call.communicator->member_of(caller.rank)] = caller.blocks;
    return gpus.alltoallv(blocks);
  }
  const auto schedule = gpus.collective(call.kind, largest);
  if (!schedule.choice) return schedule;
  choices_[{call.kind, schedule.choice->algorithm, schedule.choice->protocol}].add(largest);
  if (!first_size_mismatch_ && std::ranges::count(callers, largest, &Caller::bytes) < std::ssize(callers))
    first_size_mismatch_ = where;
  return schedule;
}

void NcclModel::end(Collective& collective) {
  latest_transfers_.resize(job_.placement.ranks());
  for (const auto& caller : collective.callers) {
    latest_transfers_[caller.rank] = job_.engine.now() - collective.began;
    gpu_.devices.lend_sms(caller.rank, -caller.sms);
    job_.engine.at(job_.engine.now(), caller.done);
  }
  running_.release(collective);
}

void NcclModel::start(Rank rank, const op::GpuMessage& call, const Location& where, Callback done) {
  auto& gpus = communicator_of(*call.communicator, where).gpus;
  // The calls of a group share one kernel, which lasts at least as long as the last of them.
  const UnmatchedMessage own{rank, call, where, done, call.joins_next ? 0 : gpus.sms_of_message(call.bytes)};
  gpu_.devices.lend_sms(rank, own.sms);
  const int context = Channel::nccl_context(*call.communicator);
  const auto entry = unmatched_
                         .try_emplace(call.sends ? job_.fold.twin_of({rank, call.peer, context})
                                                 : Channel{call.peer, rank, context})
                         .first;
  auto& queue = entry->second;
  if (queue.empty() || queue.front().call.sends == call.sends) return queue.push_back(own);

  const UnmatchedMessage other = queue.front();
  queue.pop_front();
  if (queue.empty()) unmatched_.erase(entry);
  auto& both_sides = running_.take() = {{{.rank = rank, .done = done, .sms = own.sms},
                                         {.rank = other.rank, .done = other.done, .sms = other.sms}},
                                        job_.engine.now()};
  transfer(call.sends ? own : other, call.sends ? other.rank : rank, both_sides);
}

NcclCommunicator::Schedule NcclModel::schedule_of(Rank sender, const op::GpuMessage& send) {
  return gpus_of(*send.communicator)
      .message(links_.address_of(sender), links_.address_of(send.peer), send.bytes);
}

void NcclModel::transfer(const UnmatchedMessage& send, Rank receiver, Collective& both_sides) {
  const Bytes bytes = send.call.bytes;
  Seconds departure = job_.engine.now();
  if (!patterns_.share_domain(links_.address_of(send.rank), links_.address_of(send.call.peer)))
    departure = free_at_[send.rank] =
        std::max(free_at_[send.rank], departure) + settings_.messages.overhead_of(bytes);
  const auto schedule = schedule_of(send.rank, send.call);
  latency_.add(receiver, schedule.startup + schedule.route->latency);
  if (job_.fold.is_used()) job_.fold.fold_route(*schedule.route, job_.fold.multiplicity(send.rank));
  job_.transfer(departure + schedule.startup, *schedule.route, bytes,
                Callback::to<&NcclModel::end>(this, both_sides));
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
  for (const auto& [channel, queue] : unmatched_) {
    const auto& [rank, call, where, done, sms] = queue.front();
    deadlock.add_wait(rank, fmt::format("in the NCCL {} at {} for {}", call.sends ? "send" : "receive",
                                        to_string(where), deadlock.name_of(call.peer)));
  }
}

void NcclModel::add_activity(Activity& activity) const {
  if (!message_sizes_.is_empty()) activity["nccl.messages"] = message_sizes_;
  for (int kind = 0; const auto& sizes : collective_sizes_) {
    const auto own_kind = static_cast<CollectiveKind>(kind++);
    if (sizes.is_empty()) continue;
    auto& range = activity[fmt::format(
        "nccl.{}", name_of(own_kind == CollectiveKind::alltoallv ? CollectiveKind::alltoall : own_kind))];
    range.add(sizes.low);
    range.add(sizes.high);
  }
}

void NcclModel::explain(const Result& result, Findings& findings) const {
  if (first_size_mismatch_)
    findings.warnings.push_back(
        fmt::format("ranks give different sizes to the NCCL collective at {}; the largest size is used",
                    to_string(*first_size_mismatch_)));
  if (!job_.has_run("nccl.")) return;
  if (const auto& obsolete = job_.machine.platform.obsolete(); !obsolete.empty())
    findings.warnings.push_back(
        fmt::format("NCCL's own rules choose its algorithms, so forerun ignores {}; fit the platform again, "
                    "or remove that",
                    join_words(obsolete)));
  const double exposed = result.share_of(Category::communication);
  const auto& calibration = job_.machine.platform.calibrated();
  if (!calibration || !calibration->has_measured("nccl")) {
    findings.notes.push_back(
        {settings_.measured_on.empty()
             ? "NCCL's latencies and efficiencies come from its own tuning tables, not from a calibration."
             : fmt::format(
                   "NCCL's costs are not calibrated: those within a node were measured on the {}, and "
                   "those between nodes come from its own tuning tables.",
                   settings_.measured_on),
         exposed * error_of_unmeasured_values});
  }
  std::vector<std::string> choices;
  for (const auto& [choice, sizes] : choices_) {
    const auto& [kind, algorithm, protocol] = choice;
    choices.push_back(fmt::format("{} with {} for {} of {}{}", name_of(algorithm), name_of(protocol),
                                  name_of(kind), to_string(sizes.low),
                                  sizes.high > sizes.low ? " to " + to_string(sizes.high) : ""));
  }
  if (!choices.empty()) findings.notes.push_back({fmt::format("NCCL chooses {}.", join_words(choices)), 0});
}

}  // namespace forerun::model
