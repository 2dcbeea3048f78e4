// MPI's one-sided operations. Each window has a communicator of its own, which identifies it. Targets are
// world ranks.
#pragma once

#include <algorithm>
#include <span>

#include "core/units.hpp"
#include "ops/communicator.hpp"
#include "ops/field.hpp"
#include "ops/kinds.hpp"

namespace forerun::inline ops {

// The names of the steps, such as "put" and "win_fence".
std::string_view name_of(AccessKind kind);
std::string_view name_of(WindowAction action);

namespace op {

// A put, a get, an accumulate or an atomic operation. It completes at a later WindowSync, or through its
// request.
struct RemoteAccess {
  const Communicator* communicator = nullptr;
  Rank target = no_peer;
  AccessKind kind = AccessKind::put;
  bool is_on_gpu = false;
  Bytes sent;
  Bytes fetched;
  Label request = blocking;  // set for MPI_Rput and its like

  // Returns an access to data of this size.
  static RemoteAccess of(AccessKind kind, const Communicator& members, Rank target, Bytes data,
                         bool is_on_gpu) {
    using enum AccessKind;
    const double sent = kind == get ? 0 : kind == compare_and_swap ? 2 : 1;
    const double fetched = kind == put || kind == accumulate ? 0 : 1;
    return {&members, target, kind, is_on_gpu, data * sent, data * fetched};
  }

  static constexpr OperationType type{56, "remote_access"};
  static void fields(auto& self, auto& visit) {
    visit(field::choice("kind", AccessKind::compare_and_swap), self.kind);
    visit({"communicator"}, self.communicator);
    visit(field::with_role(OperationField::Role::peer, "target", no_peer), self.target);
    visit({"sent"}, self.sent);
    visit({"fetched"}, self.fetched);
    visit(field::label("request"), self.request);
    visit({"is_on_gpu"}, self.is_on_gpu);
  }
  std::string_view title() const { return name_of(kind); }
  bool is_valid(Rank rank) const {
    return communicator->contains(rank) &&
           (target == no_peer || (target >= 0 && communicator->contains(target)));
  }
};

// A call that creates or frees a window, opens or closes an epoch, or completes accesses.
struct WindowSync {
  const Communicator* communicator = nullptr;
  WindowAction action = WindowAction::fence;
  // MPI_MODE_NOPRECEDE for a fence, and MPI_MODE_NOCHECK for a lock, a post or a start. A wait with
  // it does not wait for the origins.
  bool is_asserted = false;
  Rank target = all_targets;            // of a lock, an unlock or a flush
  std::span<const std::int64_t> group;  // the ranks that a post or a start names

  static constexpr OperationType type{57, "window_sync"};
  static void fields(auto& self, auto& visit) {
    RecorderOnly ignored;
    visit(field::choice("action", WindowAction::flush_local), self.action);
    visit({"communicator"}, self.communicator);
    visit(field::with_role(OperationField::Role::peer, "target", no_peer), self.target);
    visit({"is_asserted"}, self.is_asserted);
    visit({"reread"}, ignored);
    visit({"group"}, self.group);
  }
  std::string_view title() const { return name_of(action); }
  bool is_collective() const { return action <= WindowAction::fence; }
  bool is_valid(Rank rank) const {
    const auto is_member = [&](std::int64_t peer) {
      return peer >= 0 && peer < max_ranks && communicator->contains(static_cast<Rank>(peer));
    };
    return is_member(rank) && (target < 0 || is_member(target)) && std::ranges::all_of(group, is_member);
  }
};

}  // namespace op

}  // namespace forerun::inline ops
