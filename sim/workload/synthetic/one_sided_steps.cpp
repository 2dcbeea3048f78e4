// Defines the steps for one-sided MPI: the accesses to a window, and the calls that synchronise them.
#include <algorithm>

#include "workload/synthetic/peer_list.hpp"
#include "workload/synthetic/step.hpp"

namespace forerun::workload::synthetic {
namespace {

constexpr Parameter<std::string> window{
    "window", no_default, "Name of the window, if the group has several; each has its own epochs and locks"};
constexpr Parameter<int> target{
    "target", required, "Rank of the target within the group; a negative number skips the step", any_sign};
constexpr Parameter<Bytes> bytes{"bytes", required, "Size of the data"};
constexpr Parameter<Bytes> operand{"bytes", "8 B", "Size of the operand"};
constexpr Parameter<std::string> request{
    "request", no_default,
    "Name of a request that completes once the origin's buffers are free, as with MPI_Rput"};
constexpr Parameter<std::string> lock_type{"type", "exclusive", "Type of the lock", "shared exclusive"};
constexpr Parameter<int> origins{
    "origins", required,
    "Rank or list of ranks that may access the window, or all; negative numbers are skipped", any_sign};
constexpr Parameter<int> targets{
    "targets", required,
    "Rank or list of ranks whose windows are accessed, or all; negative numbers are skipped", any_sign};
constexpr Parameter<bool> no_check{"no_check", "false",
                                   "Whether the call asserts MPI_MODE_NOCHECK, and so needs no message"};
constexpr Parameter<bool> no_precede{
    "no_precede", "false", "Whether the fence asserts MPI_MODE_NOPRECEDE, and so completes no access"};

const Schema access_schema{"put",
                           "step",
                           "Access a window: put, get, accumulate and get_accumulate",
                           {target, bytes, buffers, window, in_group, request}};
const Schema atomic_schema{"fetch_and_op",
                           "step",
                           "Atomic operations on a window: fetch_and_op and compare_and_swap",
                           {target, operand, window, in_group}};
const Schema whole_window_schema{
    "win_create",
    "step",
    "Calls on a whole window: win_create, win_free, win_complete, win_wait, win_unlock_all, "
    "win_flush_all and win_flush_local_all",
    {window, in_group}};
const Schema one_target_schema{
    "win_flush",
    "step",
    "Complete the accesses to one target: win_flush, win_flush_local and win_unlock",
    {target, window, in_group}};
const Schema fence_schema{"win_fence",
                          "step",
                          "Complete all accesses to a window, on all its ranks",
                          {no_precede, window, in_group}};
const Schema post_schema{"win_post",
                         "step",
                         "Let other ranks access this rank's window until win_wait",
                         {origins, no_check, window, in_group}};
const Schema start_schema{"win_start",
                          "step",
                          "Access the windows of other ranks until win_complete",
                          {targets, no_check, window, in_group}};
const Schema lock_schema{
    "win_lock", "step", "Lock the window of one target", {target, lock_type, no_check, window, in_group}};
const Schema lock_all_schema{
    "win_lock_all", "step", "Take a shared lock on the windows of all targets", {no_check, window, in_group}};

// `make` takes the window's communicator and the rank's state. A rank outside the group skips the step.
template <class Make>
CompiledStep make_window_step(const Section& step, Context& context, Make make) {
  const Group* group = &context.groups.named_duplicate(context.groups.find(step, in_group),
                                                       "window " + step.get_if_given(window).value_or(""));
  return [group, make = std::move(make)](RankState& state, std::int64_t part, Operation::Action& action) {
    const Communicator* members = group->of(state.rank);
    if (part > 0 || members == nullptr) return false;
    action = make(*members, state);
    return true;
  };
}

PeerList read_target(const Section& step) {
  PeerList peer(step, target);
  if (peer.listed() != 1) step.refuse(target, "must be one rank");
  return peer;
}

CompiledStep compile_access(AccessKind kind, const Section& step, Context& context) {
  return make_window_step(
      step, context,
      [=, peer = read_target(step), size = step.formula(kind >= AccessKind::fetch_and_op ? operand : bytes),
       is_on_gpu = read_buffers(step, context),
       label = read_request(step, context, false)](const Communicator& members, const RankState& state) {
        auto access = op::RemoteAccess::of(kind, members, peer.at(0, members, state.rank), size(), is_on_gpu);
        access.request = label;
        return access;
      });
}

CompiledStep compile_sync(WindowAction action, const Schema* schema, const Section& step, Context& context) {
  if (schema == &lock_schema && step.get(lock_type) == "exclusive") action = WindowAction::lock_exclusive;
  std::optional<PeerList> peer;
  std::optional<PeerList> group;
  if (schema == &lock_schema || schema == &one_target_schema) peer = read_target(step);
  if (schema == &post_schema || schema == &start_schema)
    group.emplace(step, schema == &post_schema ? origins : targets);
  return make_window_step(step, context,
                          [=, is_asserted = step.get(no_check) || step.get(no_precede)](
                              const Communicator& members, RankState& state) {
                            op::WindowSync call{&members, action, is_asserted,
                                                peer ? peer->at(0, members, state.rank) : all_targets};
                            if (!group) return call;
                            auto& ranks = state.extras().numbers;
                            ranks.clear();
                            for (int i = 0; i < group->size(members); ++i)
                              ranks.push_back(group->at(i, members, state.rank));
                            std::erase(ranks, no_peer);
                            std::ranges::sort(ranks);
                            ranks.erase(std::ranges::unique(ranks).begin(), ranks.end());
                            call.group = ranks;
                            return call;
                          });
}

}  // namespace

std::vector<StepKind> one_sided_steps() {
  std::vector<StepKind> kinds;
  for (int number = 0; number <= static_cast<int>(AccessKind::compare_and_swap); ++number) {
    const auto kind = static_cast<AccessKind>(number);
    kinds.push_back({std::string(name_of(kind)),
                     kind >= AccessKind::fetch_and_op ? &atomic_schema : &access_schema,
                     std::bind_front(compile_access, kind)});
  }
  const auto add = [&](WindowAction action, const Schema& schema, const std::string& suffix = "") {
    kinds.push_back(
        {std::string(name_of(action)) + suffix, &schema, std::bind_front(compile_sync, action, &schema)});
  };
  using enum WindowAction;
  for (const auto action : {create, free, complete, wait}) add(action, whole_window_schema);
  add(fence, fence_schema);
  add(post, post_schema);
  add(start, start_schema);
  add(lock_shared, lock_schema);
  add(lock_shared, lock_all_schema, "_all");
  for (const auto action : {unlock, flush, flush_local}) {
    add(action, one_target_schema);
    add(action, whole_window_schema, "_all");
  }
  return kinds;
}

}  // namespace forerun::workload::synthetic
