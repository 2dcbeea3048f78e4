#include "model/mpi/collectives.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace forerun::model {
namespace {

using collective::Step;

// In a communicator of at least this size, a member that waits early in its plan frees the plan, and
// recreates it when it continues. A plan takes more memory than everything else that a waiting rank holds.
constexpr int large_communicator = 1 << 14;
constexpr int max_replayed_steps = 12;

constexpr int lanes = 4;

// A bcast or a scatter uses the root's size, whatever size the other members give.
bool is_from_root(CollectiveKind kind) {
  return kind == CollectiveKind::bcast || kind == CollectiveKind::scatter;
}

bool has_private_sizes(CollectiveKind kind) {
  using enum CollectiveKind;
  return kind == gatherv || kind == scatterv || kind == alltoallv;
}

}  // namespace

Collectives::Collectives(FlowEngine& engine, Transport& transport, MpiLibrary& library, Messaging& messaging)
    : engine_(engine),
      transport_(transport),
      library_(library),
      messaging_(messaging),
      phases_(engine, transport, library.shared_buffer()) {}

Request& Collectives::start(Rank rank, const op::Collective& call, const Location& where) {
  const auto& members = *call.communicator;
  const int member = members.member_of(rank);
  const auto entry = make_collective_entry(rank, "", call.kind, call.root, where);
  CollectiveInstance& instance = state_of(members).matcher.enter(member, entry);
  Request& request = messaging_.new_request(Request::Kind::collective, {.tag = static_cast<int>(call.kind)});
  if (instance.entered == 1) instance.began = engine_.now();
  if (!entry.matches(instance.first)) return request;  // The request never completes.

  instance.members = &members;
  Run& run = new_run(instance, rank, member);
  run.request = &request;
  if (instance.planner == nullptr && is_from_root(call.kind) && member != call.root) {
    instance.before_root.push_back(&run);
    return request;
  }
  if (instance.planner == nullptr) choose_algorithm(instance, call);
  if (has_private_sizes(call.kind)) {
    run.own_call = std::make_unique<collective::Call>(describe(call));
  } else if (!is_from_root(call.kind) && call.blocks.empty() && instance.call.starts.empty() &&
             call.bytes != instance.call.bytes) {
    if (instance.call.bytes > Bytes()) run.scale = call.bytes / instance.call.bytes;
    if (!first_size_mismatch_ && !has_blocks(call.kind)) first_size_mismatch_ = where;
  }
  if (instance.empty_blocks) {
    // Members that enter at the same instant learn of each other's empty blocks before they post receives.
    instance.empty_blocks->enter(member, call, messaging_);
    engine_.at(engine_.now(), Callback::to<&Collectives::advance>(this, run));
    return request;
  }
  for (Run* early : std::exchange(instance.before_root, {})) advance(*early);
  advance(run);
  return request;
}

collective::Call Collectives::describe(const op::Collective& call) {
  collective::Call described{.library = &library_,
                             .groups = &state_of(*call.communicator).groups,
                             .kind = call.kind,
                             .is_immediate = call.request != blocking,
                             .size = call.communicator->size(),
                             .root = call.root,
                             .bytes = call.bytes,
                             .element = library_.protocol().element_size,
                             .has_shared_memory = !call.is_on_gpu};
  described.set_blocks(call.blocks);
  if (!has_private_sizes(call.kind)) described.group_from = library_.protocol().lockstep_from;
  return described;
}

bool Collectives::has_independent_plans(CollectiveKind kind) {
  return !is_from_root(kind) && !has_private_sizes(kind);
}

// Traces hold the agreement on a new communicator or file as an allreduce without data.
bool Collectives::skips_empty(const collective::Call& call) const {
  return call.kind != CollectiveKind::allreduce && library_.skips_empty(call.kind, call.is_immediate);
}

std::pair<collective::Call, collective::Planner> Collectives::choose_plan(const op::Collective& call) {
  auto shared = describe(call);
  // Without a list of blocks, an empty block says nothing about the other members, whose sizes then scale a
  // plan for single bytes.
  if (has_blocks(call.kind) && call.blocks.empty() && call.bytes == Bytes()) shared.bytes = Bytes(1);
  const auto first = shared.member(0);
  const auto planner = library_.choose(query_for(call.kind, first, shared.is_immediate)).plan;
  const bool is_empty = skips_empty(shared) && !has_private_sizes(call.kind) && first.data.length == Bytes();
  return {std::move(shared), is_empty ? collective::empty_plan : planner};
}

void Collectives::choose_algorithm(CollectiveInstance& instance, const op::Collective& call) {
  std::tie(instance.call, instance.planner) = choose_plan(call);
  instance.is_on_gpu = call.is_on_gpu;
  if (has_private_sizes(call.kind) && skips_empty(instance.call))
    instance.empty_blocks.emplace(instance.call.size);
}

Collectives::Run& Collectives::new_run(CollectiveInstance& instance, Rank rank, int member) {
  Run& run = runs_.take();
  run.owner = this;
  run.instance = &instance;
  run.parent = nullptr;
  run.rank = rank;
  run.member = member;
  run.lane = 0;
  run.steps = 0;
  run.scale = 1;
  run.repeats = 1;
  run.is_planned = false;
  run.has_ended = false;
  return run;
}

// Creates the member's plan, and skips the steps that the member has already taken.
void Collectives::plan(Run& run) {
  auto member = (run.own_call ? *run.own_call : run.instance->call).member(run.member);
  member.skips_empty = run.instance->empty_blocks.has_value();
  run.plan = run.instance->planner(member);
  run.is_planned = true;
  for (int step = 0; step < run.steps; ++step) run.plan.next();
}

void Collectives::free_plan_if_large(Run& run) {
  if (run.instance->call.size < large_communicator || run.steps > max_replayed_steps || run.parent != nullptr)
    return;
  run.is_planned = false;
  run.plan = {};
}

bool Collectives::prefetch(const Run& run, int /*stage*/) const {
  messaging_.prefetch_rank(run.rank);
  prefetch_object(run.request);
  prefetch_object(run.round.data());
  run.plan.prefetch();
  return false;
}

void Collectives::advance(Run& run) {
  if (!run.is_planned && !run.has_ended) plan(run);
  while (!run.has_ended) {
    const Step* step = run.plan.next();
    ++run.steps;
    run.has_ended = step == nullptr;
    if (run.has_ended || step->kind == Step::Kind::wait) {
      if (!run.round.empty()) return wait_for_round(run);
    } else if (step->kind == Step::Kind::phase) {
      return enter_phase(run, *step->phase);
    } else if (step->kind == Step::Kind::overlap) {
      return fork(run, *step->plans);
    } else {
      post(run, *step);
    }
  }
  finish(run);
}

void Collectives::post(Run& run, const Step& step) {
  auto& instance = *run.instance;
  const bool is_send = step.kind == Step::Kind::send;
  if (step.skips_empty &&
      (instance.empty_blocks && !is_send ? instance.empty_blocks->is_known_empty(step.peer, run.member)
                                         : step.pieces.size() == Bytes()))
    return;
  const Rank peer = instance.members->rank_at(step.peer);
  const int context = Envelope::context_of(instance.members, true);
  const auto tag = static_cast<int>((instance.number * lanes + run.lane) % std::numeric_limits<int>::max());
  const Bytes size = step.pieces.size() * run.scale;
  run.work += count_work(transport_, run.rank, step, size);
  run.repeats = std::max(run.repeats, step.repeats);
  if (is_send) {
    run.round.push_back(&messaging_.send({run.rank, peer, context, tag, instance.is_on_gpu}, size,
                                         SendMode::standard,
                                         (run.own_call ? *run.own_call : instance.call).buffers()));
    return;
  }
  run.round.push_back(&messaging_.receive({peer, run.rank, context, tag}));
  if (instance.empty_blocks) instance.empty_blocks->add_receive(step.peer, run.member, *run.round.back());
}

void Collectives::wait_for_round(Run& run) {
  free_plan_if_large(run);
  messaging_.make_progress(run.rank);
  run.round_began = engine_.now();
  run.pending = 1;
  for (Request* request : run.round) {
    if (request->is_done) continue;
    request->waiter = &run;
    ++run.pending;
  }
  part_done(run);
}

void Collectives::part_done(Run& run) {
  if (--run.pending > 0) return;
  const Request& last = **std::ranges::max_element(run.round, std::less(), &Request::done_at);
  Seconds ended = std::max(last.done_at, engine_.now());
  if (last.envelope.source != no_peer) {  // Otherwise the receive of an empty block has been cancelled.
    const bool is_local = messaging_.is_local(last.envelope);
    // Each further segment that a message represents has its own latency and overheads.
    const Seconds latency = Seconds(last.latency) * (run.repeats - 1);
    if (!run.instance->call.is_immediate)
      messaging_.count_wait(run.rank, std::min(ended - run.round_began, Seconds(last.latency)) + latency,
                            is_local);
    ended += latency + transport_.overhead(is_local) * (2 * (run.repeats - 1));
  }
  for (Request* request : run.round) messaging_.release(*request);
  run.round.clear();
  run.repeats = 1;

  engine_.at(ended + std::exchange(run.work, {}), Callback::to<&Collectives::advance>(this, run));
}

void Collectives::enter_phase(Run& run, collective::Phase phase) {
  free_plan_if_large(run);
  phases_.enter(phase, *run.instance->members, run.lane, run.instance->is_on_gpu, run);
}

// The parent continues when all the plans have ended.
void Collectives::fork(Run& parent, std::span<collective::Plan> plans) {
  parent.pending = static_cast<int>(plans.size());
  for (int lane = parent.lane; auto& plan : plans) {
    Run& child = new_run(*parent.instance, parent.rank, parent.member);
    child.parent = &parent;
    child.lane = lane++;
    child.scale = parent.scale;
    child.plan = std::move(plan);
    child.is_planned = true;
    engine_.at(engine_.now(), Callback::to<&Collectives::advance>(this, child));
  }
}

void Collectives::finish(Run& run) {
  run.plan = {};
  run.own_call.reset();
  if (run.parent == nullptr) {
    state_of(*run.instance->members)
        .matcher.leave(*run.instance, transport_.fold().simulated_members(*run.instance->members));
    messaging_.complete(*run.request, engine_.now());
  } else if (--run.parent->pending == 0) {
    advance(*run.parent);
  }
  runs_.release(run);
}

Collectives::CommunicatorState& Collectives::state_of(const Communicator& communicator) {
  if (communicator.id() >= std::ssize(communicators_)) communicators_.resize(communicator.id() + 1);
  auto& state = communicators_[communicator.id()];
  if (state) return *state;
  std::vector<int> nodes(communicator.size());
  for (int member = 0; member < communicator.size(); ++member)
    nodes[member] = transport_.placement().node_of(communicator.rank_at(member));
  state = std::make_unique<CommunicatorState>(
      CommunicatorState{CollectiveMatcher<SharedState>(communicator), collective::NodeGroups(nodes)});
  return *state;
}

bool Collectives::has_open_from(Seconds time) const {
  return std::ranges::any_of(communicators_, [&](const auto& state) {
    return state && state->matcher.oldest() != nullptr && state->matcher.oldest()->began <= time;
  });
}

void Collectives::describe_deadlock(Deadlock& deadlock) const {
  for (const auto& state : communicators_) {
    if (state) state->matcher.describe_deadlock(deadlock);
  }
}

}  // namespace forerun::model
