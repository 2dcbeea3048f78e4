#include "model/mpi/grouped/grouped_phases.hpp"

#include <algorithm>
#include <numeric>

namespace forerun::model {
namespace {

using Pattern = collective::Phase::Pattern;

// Members that enter within this time of each other count as entering together.
constexpr Seconds same_instant{2e-11};

// A wave of a direct exchange has at least this share of the members, or half of those that are left.
constexpr int waves_per_exchange = 128;

bool uses_shared_buffer(const collective::Phase& phase) {
  return phase.pattern == Pattern::shared_bcast || phase.pattern == Pattern::shared_reduce;
}

}  // namespace

// Late members change such a phase in ways that only its messages show, and those are cheap to simulate.
bool may_run_by_message(const collective::Phase& phase) {
  constexpr int max_members = 256;
  return !uses_shared_buffer(phase) &&
         (phase.pattern == Pattern::butterfly || phase.member.size <= max_members);
}

// Waves and the samples of rings depend on the numbers of the members.
bool can_fold(const collective::Phase& phase) {
  return phase.pattern == Pattern::butterfly || phase.pattern == Pattern::shifts;
}

void GroupedPhases::enter(const collective::Phase& phase, const Communicator& communicator, int lane,
                          bool is_on_gpu, PhaseMember& member) {
  const auto& view = phase.member;
  const Key key{view.call, phase.pattern, view.level, view.member_at(0), lane, view.data.first.value()};
  const auto [entry, is_new] = open_.try_emplace(key);
  OpenPhase& open = entry->second;
  if (is_new) {
    open.phase = phase;
    open.is_on_gpu = is_on_gpu;
    open.key = key;
    open.communicator = &communicator;
  }
  const auto* folded = view.level == collective::Member::Level::node ? nullptr : fold_.find(communicator);
  if (folded != nullptr && folded->acts_as_whole) {
    open.newcomers.push_back(static_cast<int>(open.members.size()));
    open.members.push_back(&member);
    open.representatives.push_back({view.me, folded->represented.at(open.rank_at(view.me))});
    open.entered += open.representatives.back().members;
  } else {
    open.entered_at.resize(view.size, Seconds::infinite());
    open.members.resize(view.size);
    open.entered_at[view.me] = engine_.now();
    open.members[view.me] = &member;
    open.newcomers.push_back(view.me);
    ++open.entered;
  }

  if (open.is_by_message) return send_by_message(open);
  const bool has_wave =
      phase.pattern == Pattern::direct &&
      std::ssize(open.newcomers) >= std::min(view.size / waves_per_exchange, view.size - open.entered);
  if (open.is_full() || has_wave || may_run_by_message(phase) || uses_shared_buffer(phase)) review_soon(open);
}

void GroupedPhases::review_soon(OpenPhase& open) {
  if (std::exchange(open.is_review_due, true)) return;
  engine_.at(engine_.now() + (open.is_full() ? Seconds() : same_instant),
             Callback::to<&GroupedPhases::review>(this, open));
}

void GroupedPhases::review(OpenPhase& open) {
  open.is_review_due = false;
  if (may_run_by_message(open.phase) && !open.is_full()) return send_by_message(open);
  switch (open.phase.pattern) {
    case Pattern::shared_bcast: return serve_shared_bcast(open);
    case Pattern::shared_reduce: return serve_shared_reduce(open);
    case Pattern::direct:
      ++open.running_waves;
      return lockstep_.run(open, std::exchange(open.newcomers, {}),
                           Callback::to<&GroupedPhases::wave_done>(this, open));
    case Pattern::butterfly:
    case Pattern::shifts: return lockstep_.run(open, {}, departure(open, std::exchange(open.newcomers, {})));
    default: return lockstep_.run_ring(open, departure(open, std::exchange(open.newcomers, {})));
  }
}

void GroupedPhases::send_by_message(OpenPhase& open) {
  open.is_by_message = true;
  for (const int position : std::exchange(open.newcomers, {})) {
    auto view = open.phase.member;
    view.me = open.representatives.empty() ? position : open.representatives[position].number;
    open.members[position]->send_messages(open.phase.planner(view));
    ++open.left;
  }
  close_if_over(open);
}

void GroupedPhases::serve_shared_bcast(OpenPhase& open) {
  const int root = open.phase.member.root;
  const bool fits = shared_memory_.fits(open);
  if (fits ? open.members[root] == nullptr : !open.is_full()) return;
  auto readers = std::exchange(open.newcomers, {});
  if (fits && std::erase(readers, root) > 0)
    engine_.at(engine_.now() + shared_memory_.time_to_write(open), departure(open, {root}));
  if (!readers.empty()) shared_memory_.broadcast(open, readers, departure(open, readers));
}

void GroupedPhases::serve_shared_reduce(OpenPhase& open) {
  if (shared_memory_.fits(open)) {
    auto writers = std::exchange(open.newcomers, {});
    std::erase(writers, open.phase.member.root);
    if (!writers.empty())
      engine_.at(engine_.now() + shared_memory_.time_to_write(open), departure(open, std::move(writers)));
    open.newcomers.assign(open.is_full() ? 1 : 0, open.phase.member.root);
  }
  if (open.is_full()) shared_memory_.reduce(open, departure(open, std::exchange(open.newcomers, {})));
}

// Every member needs a message from the last one, so all leave together.
void GroupedPhases::wave_done(OpenPhase& open) {
  if (--open.running_waves > 0 || !open.is_full() || !open.newcomers.empty()) return;
  std::vector<int> everyone(open.size());
  std::iota(everyone.begin(), everyone.end(), 0);
  departure(open, std::move(everyone))();
}

Callback GroupedPhases::departure(OpenPhase& open, std::vector<int> members) {
  return Callback::to<&GroupedPhases::depart>(this, departures_.take() = {&open, std::move(members)});
}

// The phase closes first, because its members may go on to another phase with the same key.
void GroupedPhases::depart(Departure& departure) {
  OpenPhase& open = *departure.open;
  std::vector<PhaseMember*> leaving;
  leaving.reserve(departure.members.size());
  for (const int number : std::exchange(departure.members, {})) leaving.push_back(open.members[number]);
  departures_.release(departure);
  open.left += static_cast<int>(leaving.size());
  close_if_over(open);
  for (PhaseMember* member : leaving) member->phase_done();
}

void GroupedPhases::close_if_over(const OpenPhase& open) {
  if (open.is_full() && open.left == std::ssize(open.members)) open_.erase(Key(open.key));
}

}  // namespace forerun::model
