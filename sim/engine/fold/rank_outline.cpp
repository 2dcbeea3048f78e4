#include "engine/fold/rank_outline.hpp"

#include <xxhash.h>

#include "model/mpi/algorithms/stages.hpp"
#include "ops/field_bits.hpp"

namespace forerun::engine {
namespace {

using model::Envelope;
using model::collective::Phase;
using model::collective::Step;

// Reading longer lists of blocks on every rank would cost more than simulating them in lockstep.
constexpr std::size_t max_blocks = 1024;

template <class Op, class... Others>
constexpr bool is_one_of = (std::is_same_v<Op, Others> || ...);

// Whether the operation involves only its own node, and does the same in any order of simultaneous events.
template <class Op>
bool is_local(const Op& operation) {
  if constexpr (std::is_same_v<Op, op::Wait>) {
    using enum op::Wait::Mode;
    return operation.blocks && (operation.wait_mode == all || operation.wait_mode == oldest);
  } else if constexpr (std::is_same_v<Op, op::Control>) {
    return operation.action != op::Control::Action::cancel;
  } else if constexpr (std::is_same_v<Op, op::Mark>) {
    return operation.what != op::Mark::Of::epoch_end;  // The epochs' means do not weight their threads.
  } else {
    return is_one_of<Op, op::Compute, op::Delay, op::Iteration, op::Signal, op::Await, op::Copy, op::GpuSync,
                     op::GpuMemory>;
  }
}

void require(bool condition) {
  if (!condition) throw NotFoldable();
}

}  // namespace

RankOutline::RankOutline(model::JobContext& job, workload::Workload& workload, JobGraph& graph)
    : job_(job),
      workload_(workload),
      graph_(graph),
      mpi_(job.get<model::MpiModel>()),
      nccl_(job.get<model::NcclModel>()),
      gpus_(job.get<model::GpuModel>().devices) {}

Colour RankOutline::read(Rank rank) {
  rank_ = rank;
  colour_ = 0;
  if (!planned_calls_.empty()) planned_calls_.clear();
  if (!long_labels_.empty()) long_labels_.clear();
  graph_.begin_rank(rank);

  const auto [host_memory, gpu_memory] = workload_.footprint(rank);
  const auto& recorded_sharers = workload_.recorded_cpu().sharers;
  add_number(bits_of(host_memory));
  add_number(bits_of(gpu_memory));
  if (!recorded_sharers.empty()) add_number(recorded_sharers[rank]);
  require(workload_.program().outline(rank, *this));
  hash_words();
  graph_.end_rank(colour_);
  return colour_;
}

void RankOutline::hash_words() {
  colour_ =
      key_of(colour_, XXH3_64bits(words_.data(), std::exchange(word_count_, 0) * sizeof(std::uint64_t)));
}

void RankOutline::add_random_draw() {
  add_number(rank_);
  graph_.distinguish_node();
}

void RankOutline::add(const Operation::Action& action) {
  ++effort_;
  add_number(action.index());
  std::visit(
      [this](const auto& operation) {
        add_fields(operation);
        if constexpr (requires { add_contacts(operation); }) {
          add_contacts(operation);
        } else {
          require(is_local(operation));
        }
      },
      action);
}

template <class Op>
void RankOutline::add_fields(const Op& operation) {
  for_each_field(operation, [this]<class T>(const OperationField& field, const T& member) {
    if constexpr (std::is_same_v<T, std::span<const Label>>) {
      add_number(member.size());
      for (const Label label : member) add_label(label);
    } else if constexpr (std::is_same_v<T, std::span<const Bytes>>) {
      require(member.size() <= max_blocks);
      add_number(bits_of(member));
    } else if constexpr (std::is_same_v<T, Label>) {
      field.low == field::label("").low ? add_label(member) : add_number(member);
    } else if constexpr (!std::is_same_v<T, const Communicator*>) {
      if (field.role != OperationField::Role::peer) add_number(bits_of(member));
    }
  });
}

// A trace may build a label from a peer, so long labels are numbered in the order of their first use.
inline void RankOutline::add_label(Label label) {
  constexpr Label first_long = Label{1} << 32U;
  add_number(label < first_long
                 ? label
                 : first_long + long_labels_.try_emplace(mix(label), long_labels_.size()).first->second);
}

// The two directions of a TCP stream affect each other, but their twins are different streams.
void RankOutline::add_contacts(const op::Send& send) {
  require(!mpi_.transport().protocol().has_one_stream);
  add_number(send.to == no_peer
                 ? no_peer
                 : graph_.send_port({send.to, Envelope::context_of(send.communicator, false)}));
}

void RankOutline::add_contacts(const op::Receive& receive) {
  require(receive.from != any_source && receive.communicator != nullptr);
  add_number(receive.from == no_peer
                 ? no_peer
                 : graph_.receive_port({receive.from, Envelope::context_of(receive.communicator, false)}));
}

JobGraph::Group& RankOutline::join(const Communicator& communicator) {
  auto& group = graph_.join(communicator);
  add_number(group.ports[communicator.member_of(rank_)]);
  return group;
}

// All members of a communicator in one node are simulated, so their plans need no channels.
void RankOutline::add_contacts(const op::Collective& call) {
  auto& group = join(*call.communicator);
  if (group.is_in_one_node) return;
  require(!mpi_.transport().protocol().has_one_stream &&
          model::Collectives::has_independent_plans(call.kind));
  const auto key = hash_values(call.communicator, call.kind, call.bytes, call.blocks, call.root,
                               call.request == blocking, call.is_on_gpu);
  if (!planned_calls_.insert(key).second) return;

  auto& planned = calls_[key];
  if (!planned) {
    auto [described, planner] = mpi_.collectives().choose_plan(call);
    planned = std::make_unique<PlannedCall>(PlannedCall{std::move(described), planner});
  }
  add_plan(planned->planner(planned->call.member(call.communicator->member_of(rank_))), group);
}

void RankOutline::add_collective_channel(const Communicator& communicator, int member, bool sends) {
  const JobGraph::Port port{communicator.rank_at(member), Envelope::context_of(&communicator, true)};
  add_number(sends ? graph_.send_port(port) : graph_.receive_port(port));
}

void RankOutline::add_plan(model::collective::Plan plan, JobGraph::Group& group) {
  while (const Step* step = plan.next()) {
    ++effort_;
    add_number(bits_of(step->kind) * 2 + bits_of(step->skips_empty));
    if (step->kind == Step::Kind::phase) {
      add_phase(*step->phase, group);
    } else if (step->kind == Step::Kind::overlap) {
      for (auto& part : *step->plans) add_plan(std::move(part), group);
    } else if (step->kind != Step::Kind::wait) {
      for (const auto word : {bits_of(step->pieces.size()), bits_of(step->repeats),
                              bits_of(step->packed) << 32U | bits_of(step->rotated)})
        add_number(word);
      add_collective_channel(*group.communicator, step->peer, step->kind == Step::Kind::send);
    }
  }
  add_number(-1);
}

// A phase within a node has all its members. A phase between nodes runs in lockstep or message by message,
// depending on when its members enter, so it needs the channels of both.
void RankOutline::add_phase(const Phase& phase, JobGraph::Group& group) {
  const auto& view = phase.member;
  const auto key = hash_values(phase.pattern, phase.planner, view.level, view.size, view.place,
                               view.data.first, view.data.length);
  add_number(key);
  if (view.level == model::collective::Member::Level::node) return;
  require(model::can_fold(phase));
  group.acts_as_whole = true;
  if (model::may_run_by_message(phase)) add_plan(phase.planner(view), group);

  const auto [entry, is_new] = offsets_.try_emplace(key_of(key, bits_of(view.call)));
  if (is_new) {
    for (const auto& stage : model::collective::stages_of(phase, [](const Step&) {}))
      std::ranges::copy(stage.peers, std::back_inserter(entry.value()));
  }
  for (const int offset : entry->second) {
    const int back = phase.symmetry == Phase::Symmetry::shift ? view.size - offset : offset;
    for (const auto& [distance, sends] : {std::pair(offset, true), std::pair(back, false)})
      add_collective_channel(*group.communicator,
                             view.member_at(peer_of(phase.symmetry, view.size, view.me, distance)), sends);
  }
}

// A GPU runs kernels in the order of their arrival, so they must all come from one queue. Only a rank's own
// recorded kernels never wait for each other.
void RankOutline::add_contacts(const op::Kernel& kernel) {
  const auto gpu = gpus_.number_of(rank_);
  if (gpu >= kernel_queues_.size()) kernel_queues_.resize(gpu + 1);
  const std::pair queue(rank_, kernel.is_recorded ? no_stream : kernel.stream);
  require(std::exchange(kernel_queues_[gpu], queue).value_or(queue) == queue);
}

void RankOutline::add_contacts(const op::GpuMessage& message) {
  const JobGraph::Port port{message.peer, model::Channel::nccl_context(*message.communicator)};
  auto& gpus = nccl_.gpus_of(*message.communicator);
  add_number(gpus.sms_of_message(message.bytes));
  if (!message.sends) return add_number(graph_.receive_port(port));
  std::optional<Vertex> path;
  if (!graph_.has_send_port(port)) {
    const Route& route = *nccl_.schedule_of(rank_, message).route;
    add_number(bits_of(route.cap));
    path = graph_.add_route(route);
  }
  add_number(graph_.send_port(port, path));
}

// The group's edge to the path of a call has everything else that determines the call's time.
void RankOutline::add_contacts(const op::GpuCollective& call) {
  require(call.callers == 0);
  auto& group = join(*call.communicator);
  if (group.is_in_one_node) return;
  require(call.kind != CollectiveKind::alltoallv);
  group.acts_as_whole = true;
  if (!nccl_calls_.insert(hash_values(call.communicator, call.kind, call.bytes)).second) return;
  auto& gpus = nccl_.gpus_of(*call.communicator);
  const auto schedule = gpus.collective(call.kind, call.bytes);
  const auto [pattern, is_new] = nccl_patterns_.try_emplace(schedule.route);
  if (is_new) pattern->second = graph_.add_route(*schedule.route);
  graph_.graph.add_edge(
      group.vertex, pattern->second,
      hash_values(call.kind, call.bytes, schedule.bytes, schedule.startup, schedule.min_duration,
                  schedule.route->cap, gpus.sms_of_collective(call.kind, call.bytes)));
}

// Locks, caches and queues serve their clients in some order, so no two clients are alike.
void RankOutline::add_file_use() {
  add_number(rank_);
  if (!file_users_.insert(job_.placement.node_of(rank_)).second) return;
  require(2 * file_users_.size() <= job_.placement.nodes().size());
  graph_.distinguish_node();
  graph_.distinguish_storage_links();
}

}  // namespace forerun::engine
