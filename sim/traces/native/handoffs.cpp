#include "traces/native/handoffs.hpp"

#include <algorithm>

#include "traces/native/fields.hpp"

namespace forerun::traces::native {
namespace {

Handoff decode_handoff(const Record& record, Field thread, Ticks time) {
  constexpr Field max_amount = Field{1} << 32U;
  constexpr Field max_time = Field{1} << 60U;
  const auto& fields = record.fields;
  const auto action = checked_enum(fields[0], HandoffAction::notified);
  const bool is_of_helper = !record.timing;
  if (is_of_helper && fields.size() < 6) throw Malformed("a handoff has no time");
  return {action,
          is_of_helper,
          is_of_helper ? fields[4] : thread,
          fields[1],
          action == HandoffAction::pair ? fields[2] : checked_range(fields[2], 0, max_amount),
          checked_range(fields[3], 0, max_amount),
          is_of_helper ? Ticks(checked_range(fields[5], -max_time, max_time)) : time};
}

}  // namespace

void Handoffs::add(const Record& record, Field thread, Ticks time) {
  if (record.kind == Kind::join) joins.push_back(time);
  if (record.kind != Kind::handoff) {
    if (record.timing && !events.empty()) ++threads_[{false, thread}].calls;
    return;
  }
  const auto& event = events.emplace_back(decode_handoff(record, thread, time));
  auto& state = threads_[{event.is_of_helper, event.thread}];
  if (event.action != HandoffAction::wake) channels_.insert(event.channel);
  switch (event.action) {
    case HandoffAction::pair: channels_.insert(event.amount); break;
    case HandoffAction::wait: state.calls_at_wait[event.channel] = state.calls; break;
    case HandoffAction::post: add_post(event, state, record.timing.value_or(Timing()).compute); break;
    case HandoffAction::write_begin: state.latest_write = events.size() - 1; break;
    case HandoffAction::write_end:
      if (auto& begin = events[state.latest_write];
          begin.action == HandoffAction::write_begin && begin.channel == event.channel)
        begin.amount = event.amount;
      break;
    default: break;
  }
}

void Handoffs::add_post(const Handoff& post, ThreadState& state, Ticks compute) {
  auto& use = semaphores[post.channel];
  const auto taken = state.calls_at_wait.extract(post.channel);
  use.is_needed |= !taken || taken.mapped() != state.calls;
  if (!taken) return;
  ++use.unlocks;
  use.compute_in_locks += compute;
}

bool Handoffs::shares_channel_with(const Handoffs& other) const {
  return std::ranges::any_of(channels_, [&](Field channel) { return other.channels_.contains(channel); });
}

}  // namespace forerun::traces::native
