#include "model/mpi/collectives.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace forerun::model {
namespace {

using collective::Step;

constexpr Bytes reduced_by_one_flop{sizeof(double)};

// Members of so large a communicator, which mostly wait early in their plans, make those again when they go
// on. A plan takes more memory than all the rest of a waiting rank.
constexpr int crowd = 1 << 14;
constexpr int few_steps = 12;

// What flows down from a root has the root's size, whatever the others say.
bool is_from_root(CollectiveKind kind) {
  return kind == CollectiveKind::bcast || kind == CollectiveKind::scatter;
}

// What rules go by. For a reduce-scatter that is the whole vector, as in the libraries.
Bytes size_for_rules(const op::Collective& call) {
  const int size = call.communicator->size();
  const Bytes whole = collective::size_of({0, size, size}, call.kind, call.bytes, call.blocks);
  return collective::has_one_vector(call.kind) || call.kind == CollectiveKind::reduce_scatter ? whole
                                                                                              : whole / size;
}

}  // namespace

Collectives::Collectives(FlowEngine& engine, const Nodes& nodes, Transport& transport, MpiLibrary& library,
                         Messaging& messaging)
    : engine_(engine),
      nodes_(nodes),
      placement_(transport.placement()),
      transport_(transport),
      library_(library),
      messaging_(messaging),
      lockstep_(engine, transport),
      reductions_(
          {"platform.node.cpu.speed", "compute", "the busiest rank does the arithmetic of reductions"}) {}

Request& Collectives::start(Rank rank, const op::Collective& call, const Location& where) {
  const auto& members = *call.communicator;
  const int member = members.member_of(rank);
  const Entry entry{rank, call.kind, call.root, where};
  CollectiveInstance& meeting = company_of(members).attendance.enter(member, entry);
  Request& request = messaging_.new_request(Request::Kind::collective, {.tag = static_cast<int>(call.kind)});
  if (!entry.agrees_with(meeting.first)) return request;  // it never completes

  if (meeting.algorithm == nullptr) choose_for(meeting, call);
  if (!first_size_mismatch_ && call.bytes != meeting.first_bytes && !is_from_root(call.kind) &&
      !has_blocks(call.kind)) {
    first_size_mismatch_ = where;
  }
  if (member == call.root) meeting.bytes = call.bytes;
  const bool is_lockstep = meeting.symmetry != collective::Symmetry::none;
  if (is_lockstep) meeting.waiting.push_back(&request);
  if (is_lockstep && std::ssize(meeting.waiting) < members.size()) return request;

  Run& run = runs_.take();
  run.owner = this;
  run.blocks.assign(call.blocks.begin(), call.blocks.end());
  run.call = call;
  run.call.blocks = run.blocks;
  run.rank = rank;
  run.meeting = &meeting;
  run.request = &request;
  run.steps = 0;
  run.has_ended = false;
  plan(run, is_lockstep ? 0 : member);
  is_lockstep ? go_in_lockstep(run) : advance(run);
  return request;
}

void Collectives::plan(Run& run, int member) {
  const auto& members = *run.call.communicator;
  run.plan = run.meeting->algorithm->plan(
      {members.size(), member, run.call.root, &run.meeting->library, &company_of(members).teams});
  run.is_planned = true;
  for (int step = 0; step < run.steps; ++step) run.plan.next();
}

// The first member chooses for all, so that sizes that differ in a trace cannot split them.
void Collectives::choose_for(CollectiveInstance& meeting, const op::Collective& call) {
  const int size = call.communicator->size();
  const bool is_uneven = std::ranges::adjacent_find(call.blocks, std::not_equal_to()) != call.blocks.end();
  meeting.first_bytes = call.bytes;
  meeting.began = engine_.now();
  meeting.algorithm =
      &library_.choose({call.kind, call.request != blocking, size, size_for_rules(call), is_uneven});
  meeting.library = [this, size, bytes = call.bytes](CollectiveKind kind) {
    return library_.choose({kind, false, size, bytes}).plan;
  };
  if (size >= library_.protocol().lockstep_from && !is_uneven && call.kind != CollectiveKind::alltoallv)
    meeting.symmetry = meeting.algorithm->symmetry(size);
}

void Collectives::go_in_lockstep(Run& run) {
  auto stages =
      collective::stages_of(std::move(run.plan), [&](const Step& step) { return count_work(run, step); });
  lockstep_.run(*run.call.communicator, run.meeting->symmetry, std::move(stages), take_work(run),
                Callback::to<&Collectives::finish_in_lockstep>(this, run), run.call.is_on_gpu);
}

void Collectives::finish_in_lockstep(Run& run) {
  for (Request* request : std::exchange(run.meeting->waiting, {})) {
    company_of(*run.call.communicator).attendance.leave(*run.meeting);
    messaging_.complete(*request, engine_.now());
  }
  runs_.release(run);
}

// Notes what the rank itself has to do for a step, and returns the size of its message.
Bytes Collectives::count_work(Run& run, const Step& step) const {
  const auto& call = run.call;
  const auto& protocol = library_.protocol();
  const Bytes size = collective::size_of(
      step.pieces, call.kind, is_from_root(call.kind) ? run.meeting->bytes : call.bytes, call.blocks);
  if (step.kind == Step::Kind::combine && protocol.charges_reductions)
    run.reducing += Flops(size / reduced_by_one_flop) / nodes_[placement_.node_of(run.rank)].core_speed;
  if (step.kind == Step::Kind::send && step.pieces.bit != 0)
    run.packing += protocol.block_overhead * step.pieces.count + size / protocol.pack_rate;
  return size;
}

Seconds Collectives::take_work(Run& run) {
  reductions_.add(run.rank, run.reducing);
  transport_.count_packing(run.rank, run.packing);
  return std::exchange(run.reducing, {}) + std::exchange(run.packing, {});
}

void Collectives::advance(Run& run) {
  const auto& members = *run.call.communicator;
  if (!run.is_planned && !run.has_ended) plan(run, members.member_of(run.rank));
  while (!run.has_ended) {
    const Step* step = run.plan.next();
    ++run.steps;
    run.has_ended = step == nullptr;
    if (!run.has_ended && step->kind != Step::Kind::wait) {
      post(run, *step);
    } else if (!run.round.empty()) {
      run.is_planned = members.size() < crowd || run.steps > few_steps;
      if (!run.is_planned) run.plan = {};
      messaging_.make_progress(run.rank);
      run.round_began = engine_.now();
      run.pending = 1;
      for (Request* request : run.round) {
        if (request->is_done) continue;
        request->waiter = &run;
        ++run.pending;
      }
      return part_done(run);
    }
  }
  finish(run);
}

void Collectives::post(Run& run, const Step& step) {
  const auto& call = run.call;
  const Rank peer = call.communicator->rank_at(step.peer);
  const int context = Envelope::context_of(call.communicator, true);
  const auto tag = static_cast<int>(run.meeting->number % std::numeric_limits<int>::max());
  const Bytes size = count_work(run, step);
  if (step.kind == Step::Kind::send) {
    run.round.push_back(
        &messaging_.send({run.rank, peer, context, tag, call.is_on_gpu}, size, SendMode::standard));
  } else {
    run.round.push_back(&messaging_.receive({peer, run.rank, context, tag}));
  }
}

void Collectives::part_done(Run& run) {
  if (--run.pending > 0) return;
  const Request& last = **std::ranges::max_element(run.round, std::less(), &Request::done_at);
  const Seconds ended = std::max(last.done_at, engine_.now());
  if (run.call.request == blocking)
    messaging_.count_wait(run.rank, std::min(ended - run.round_began, Seconds(last.latency)),
                          messaging_.is_local(last.envelope));
  for (Request* request : run.round) messaging_.release(*request);
  run.round.clear();

  engine_.at(ended + take_work(run), Callback::to<&Collectives::advance>(this, run));
}

void Collectives::finish(Run& run) {
  run.plan = {};
  company_of(*run.call.communicator).attendance.leave(*run.meeting);
  messaging_.complete(*run.request, engine_.now());
  runs_.release(run);
}

Collectives::CommunicatorState& Collectives::company_of(const Communicator& communicator) {
  if (communicator.id() >= std::ssize(companies_)) companies_.resize(communicator.id() + 1);
  auto& company = companies_[communicator.id()];
  if (company) return *company;
  std::vector<int> nodes(communicator.size());
  for (int member = 0; member < communicator.size(); ++member)
    nodes[member] = placement_.node_of(communicator.rank_at(member));
  company = std::make_unique<CommunicatorState>(
      CommunicatorState{CollectiveMatcher(communicator), collective::NodeGroups(nodes)});
  return *company;
}

bool Collectives::has_open_from(Seconds time) const {
  return std::ranges::any_of(
      companies_, [&](const auto& company) { return company && company->attendance.has_open_from(time); });
}

std::vector<Absence> Collectives::absences() const {
  std::vector<Absence> all;
  for (const auto& company : companies_) {
    if (auto absence = company ? company->attendance.first_absence() : std::nullopt) {
      all.push_back(std::move(*absence));
    }
  }
  return all;
}

}  // namespace forerun::model
