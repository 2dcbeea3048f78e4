#include "model/mpi/collectives.hpp"

#include <algorithm>
#include <limits>

namespace forerun {
namespace {

using collective::Step;

constexpr Bytes reduced_by_one_flop{sizeof(double)};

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

Collectives::Collectives(Fabric& fabric, const Nodes& nodes, const Placement& placement, MpiLibrary& library,
                         Messaging& messaging)
    : fabric_(fabric),
      nodes_(nodes),
      placement_(placement),
      library_(library),
      messaging_(messaging),
      reductions_(
          {"platform.node.cpu.speed", "compute", "the busiest rank does the arithmetic of reductions"}) {}

Request& Collectives::start(Rank rank, const op::Collective& call, const Location& where) {
  const auto& members = *call.communicator;
  const int member = members.member_of(rank);
  const Entry entry{rank, call.kind, call.root, where};
  Meeting& meeting = attendance_of(members).enter(member, entry);
  Request& request = messaging_.new_request(Request::Kind::collective, {.tag = static_cast<int>(call.kind)});
  if (!entry.agrees_with(meeting.first)) return request;  // it never completes

  // The first member chooses for all, so that sizes that differ in a trace cannot split them.
  if (meeting.algorithm == nullptr) {
    meeting.first_bytes = call.bytes;
    const bool is_uneven = std::ranges::adjacent_find(call.blocks, std::not_equal_to()) != call.blocks.end();
    meeting.algorithm = &library_.choose(
        {call.kind, call.request != blocking, members.size(), size_for_rules(call), is_uneven});
  }
  if (!first_size_mismatch_ && call.bytes != meeting.first_bytes && !is_from_root(call.kind) &&
      !has_blocks(call.kind)) {
    first_size_mismatch_ = where;
  }
  if (member == call.root) meeting.bytes = call.bytes;

  Run& run = runs_.take();
  run.owner = this;
  run.blocks.assign(call.blocks.begin(), call.blocks.end());
  run.call = call;
  run.call.blocks = run.blocks;
  run.rank = rank;
  run.meeting = &meeting;
  run.request = &request;
  run.library = [this, &run](CollectiveKind kind) {
    return library_.choose({kind, false, run.call.communicator->size(), run.call.bytes}).plan;
  };
  run.plan = meeting.algorithm->plan({members.size(), member, call.root, &run.library});
  run.has_ended = false;
  advance(run);
  return request;
}

void Collectives::advance(Run& run) {
  while (!run.has_ended) {
    const Step* step = run.plan.next();
    run.has_ended = step == nullptr;
    if (!run.has_ended && step->kind != Step::Kind::wait) {
      post(run, *step);
    } else if (!run.round.empty()) {
      run.round_began = fabric_.now();
      run.pending = 1;
      for (Request* request : run.round) {
        if (request->is_done) continue;
        request->on_done = Callback::to<&Run::part_done>(&run);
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
  const auto size = [&] {
    return collective::size_of(step.pieces, call.kind,
                               is_from_root(call.kind) ? run.meeting->bytes : call.bytes, call.blocks);
  };
  if (step.kind == Step::Kind::send) {
    run.round.push_back(&messaging_.send({run.rank, peer, context, tag}, size(), SendMode::standard));
  } else {
    run.round.push_back(&messaging_.receive({peer, run.rank, context, tag}));
  }
  if (step.kind == Step::Kind::combine && library_.protocol().charges_reductions) run.to_reduce += size();
}

void Collectives::part_done(Run& run) {
  if (--run.pending > 0) return;
  const Request& last = **std::ranges::max_element(run.round, std::less(), &Request::done_at);
  const Seconds ended = std::max(last.done_at, fabric_.now());
  if (run.call.request == blocking) messaging_.count_wait(run.rank, ended - run.round_began, last);
  for (Request* request : run.round) messaging_.release(*request);
  run.round.clear();

  const Seconds reducing =
      Flops(run.to_reduce / reduced_by_one_flop) / nodes_[placement_.node_of(run.rank)].core_speed;
  reductions_.add(run.rank, reducing);
  run.to_reduce = {};
  fabric_.at(ended + reducing, Callback::to<&Collectives::advance>(this, run));
}

void Collectives::finish(Run& run) {
  run.plan = {};
  attendance_of(*run.call.communicator).leave(*run.meeting);
  messaging_.complete(*run.request, fabric_.now());
  runs_.give_back(run);
}

Attendance& Collectives::attendance_of(const Communicator& communicator) {
  if (communicator.id() >= std::ssize(attendance_)) attendance_.resize(communicator.id() + 1);
  auto& attendance = attendance_[communicator.id()];
  if (!attendance) attendance = std::make_unique<Attendance>(communicator);
  return *attendance;
}

std::vector<Absence> Collectives::absences() const {
  std::vector<Absence> all;
  for (const auto& attendance : attendance_) {
    if (auto absence = attendance ? attendance->first_absence() : std::nullopt) {
      all.push_back(std::move(*absence));
    }
  }
  return all;
}

}  // namespace forerun
