#include "traces/otf2/thread_converter.hpp"

#include <algorithm>
#include <limits>

#include "core/error.hpp"

namespace forerun::traces::otf2 {
namespace {

using Kind = Event::Kind;

// No receive has this tag, so a cancelled send takes no other message's place.
constexpr int withdrawn_tag = std::numeric_limits<int>::max();

int tag_of(const Event& event) {
  return static_cast<int>(event.tag % withdrawn_tag);
}

}  // namespace

const Call& Conversion::call_of(const Event& event) const {
  static const Call undefined;
  const auto found = calls.find(event.region);
  return found == calls.end() ? undefined : found->second;
}

void ThreadSummary::add(const Event& event, Conversion& conversion) {
  if (event.collective == CollectiveKind::bcast && (event.sent == 0 || event.received == 0)) {
    conversion.counting.broadcasts.sent += event.sent;
    conversion.counting.broadcasts.received += event.received;
  }
  if (!first_time) first_time = event.time;
  if (event.kind == Kind::leave && !init_end && conversion.call_of(event).kind == Call::Kind::init) {
    init_end = event.time;
  }
  uses_mpi |= event.kind == Kind::send || event.kind == Kind::receive || event.kind == Kind::collective ||
              event.kind == Kind::remote_access || event.kind == Kind::window_sync;
  completes_receives |= (event.kind == Kind::receive && event.request) || event.kind == Kind::cancelled;
  completes_sends |= event.kind == Kind::send_done || event.kind == Kind::cancelled;
}

ThreadConverter::ThreadConverter(Conversion& conversion, Rank rank, int thread, const ThreadSummary& summary,
                                 std::uint64_t start, const Source* source)
    : conversion_(conversion),
      rank_(rank),
      thread_(thread),
      summary_(summary),
      start_(start),
      where_{.source = source},
      accounted_to_(start),
      last_time_(start) {}

void ThreadConverter::add(const Event& event) {
  if (summary_.init_end) {  // the clock starts when MPI_Init returns
    if (event.kind == Kind::leave && conversion_.call_of(event).kind == Call::Kind::init) {
      summary_.init_end.reset();
    }
    return;
  }
  if (has_finalized_) return;
  where_.line = static_cast<std::uint32_t>(event.position);
  last_time_ = std::max(last_time_, event.time);
  switch (event.kind) {
    case Kind::enter: return enter(event);
    case Kind::leave: return leave(event);
    case Kind::flush:
      if (call_ == nullptr) compute_until(event.time);
      accounted_to_ = std::max(accounted_to_, event.end_time);  // the recorder's time, not the program's
      return;
    case Kind::measurement_off:
      return warn("a pause in the recording", "hides the calls made during it, and counts as compute");
    case Kind::measurement_on: return;
    case Kind::file_io: return warn("file I/O", "is not modelled from OTF2, and keeps its recorded duration");
    case Kind::unknown: return warn("a record from a newer OTF2 version", "cannot be read, and is skipped");
    default: return record(event);
  }
}

Seconds ThreadConverter::finish() {
  if (call_ == nullptr) compute_until(last_time_);
  wait_for_completed();
  std::vector<const Operation*> unfinished;
  for (const auto& [id, request] : open_) {
    if (!std::holds_alternative<op::Send>(request.operation.action)) unfinished.push_back(&request.operation);
  }
  std::ranges::sort(unfinished, {}, [](const Operation* operation) { return operation->where.line; });
  for (const Operation* operation : unfinished) {
    conversion_.recording.trace_warnings.add("a request", "never completes in the archive, so it is left out",
                                             operation->where);
  }
  return seconds_between(start_, last_time_);
}

void ThreadConverter::enter(const Event& event) {
  const Call& call = conversion_.call_of(event);
  if (call.kind == Call::Kind::compute) return functions_.push_back(&call);
  if (depth_++ > 0) return;
  compute_until(event.time, phase_before(call));
  call_ = &call;
  call_has_records_ = false;
  has_finalized_ = call.kind == Call::Kind::finalize;
}

void ThreadConverter::leave(const Event& event) {
  const bool is_function = conversion_.call_of(event).kind == Call::Kind::compute;
  if (is_function && !functions_.empty()) functions_.pop_back();
  if (is_function || depth_ == 0 || --depth_ > 0) return;
  if (call_->kind == Call::Kind::window_flush) flush_window();
  if (call_has_records_) {
    conversion_.calls_with_records.insert(call_->name);
  } else {
    leave_without_records(seconds_between(accounted_to_, event.time));
  }
  wait_for_completed();
  accounted_to_ = std::max(accounted_to_, event.time);
  call_ = nullptr;
}

void ThreadConverter::leave_without_records(Seconds duration) {
  using enum Call::Kind;
  if (call_->kind == poll || call_->kind == free_request) return;
  const bool waits = call_->kind == wait_one || call_->kind == wait_all;
  if (!waits || never_completed_.empty()) {
    emit(op::Delay{duration, call_->kind == file ? Category::io : Category::communication});
    if (!waits) warn(call_->name, without_records);
    return;
  }
  do {
    completed_.push_back(never_completed_.front());
    never_completed_.pop_front();
  } while (call_->kind == wait_all && !never_completed_.empty());
}

void ThreadConverter::record(const Event& event) {
  const bool ends_collective = event.kind == Kind::collective && !event.request;
  if (call_ == nullptr && !ends_collective) compute_until(event.time);
  switch (event.kind) {
    case Kind::send: send(event); break;
    case Kind::receive: receive(event); break;
    case Kind::receive_posted: post_receive(event); break;
    case Kind::send_done: close(event); break;
    case Kind::cancelled: cancel(event); break;
    case Kind::collective_posted: open(event, op::Delay{}); break;
    case Kind::collective: collective(event); break;
    case Kind::remote_access: remote_access(event); break;
    case Kind::access_done: complete_access(event); break;
    case Kind::window_sync: window_sync(event); break;
    default: return;
  }
  if (call_ != nullptr) return;
  wait_for_completed();
  accounted_to_ = std::max(accounted_to_, event.time);
}

void ThreadConverter::send(const Event& event) {
  const auto comm = conversion_.comms.find(event.comm, rank_, where_);
  op::Send message{comm.all, comm.rank_of(event.peer, where_), tag_of(event),
                   Bytes(static_cast<double>(event.sent))};
  if (call_ != nullptr) message.mode = call_->mode;
  conversion_.recording.pairing.count(rank_, message);
  if (event.request && summary_.completes_sends) {
    message.request = next_label_;
    return open(event, message);
  }
  if (event.request) {
    message.request = never_completed_.emplace_back(next_label_++);
    warn("MPI_Isend",
         "is missing its completion; repaired by letting each wait take the oldest open request");
  } else if (call_ != nullptr && call_->kind == Call::Kind::exchange) {
    message.request = completed_.emplace_back(next_label_++);
  }
  emit(message);
}

// Only the completion of a non-blocking receive names its sender.
void ThreadConverter::receive(const Event& event) {
  const auto comm = conversion_.comms.find(event.comm, rank_, where_);
  op::Receive message{comm.all, comm.rank_of(event.peer, where_), tag_of(event)};
  conversion_.recording.pairing.count(rank_, message);
  if (const auto posted = close(event)) {
    message.request = posted->label;
    conversion_.recording.spool.rewrite(thread_, posted->position, {message, posted->operation.where});
    return;
  }
  if (event.request || (call_ != nullptr && call_->kind == Call::Kind::exchange)) {
    message.request = completed_.emplace_back(next_label_++);
  }
  emit(message);
}

void ThreadConverter::post_receive(const Event& event) {
  if (summary_.completes_receives) return open(event, op::Delay{});
  const op::Receive message{.request = never_completed_.emplace_back(next_label_++),
                            .may_be_unmatched = true};
  conversion_.recording.pairing.count(rank_, message);
  emit(message);
  warn("MPI_Irecv",
       "is missing its completion, and with it the sender; repaired by taking the next message from any "
       "rank, and letting each wait take the oldest open request");
}

void ThreadConverter::collective(const Event& event) {
  const auto posted = close(event);
  if (!event.collective) {
    call_has_records_ = true;
    return;
  }
  const auto comm = conversion_.comms.find(event.comm, rank_, where_);
  if (comm.is_inter) return warn("a collective on an intercommunicator", "is not modelled");

  using enum CollectiveKind;
  op::Collective call{.communicator = comm.all, .kind = *event.collective};
  if (has_root(call.kind)) call.root = comm.all->member_of(comm.rank_of(event.peer, where_));
  if (call.root == Communicator::not_a_member) {
    throw InputError(where_, "the root is outside its communicator");
  }
  call.bytes = collective_size(call.kind, {event.sent, event.received}, comm.all->size(),
                               comm.all->rank_at(call.root) == rank_, conversion_.counting);
  if (has_blocks(call.kind) && call.kind != gatherv) {
    warn(name_of(call.kind), "has only its totals in OTF2, so they are spread evenly over the ranks");
  }
  if (posted) {
    call.request = posted->label;
    conversion_.recording.spool.rewrite(thread_, posted->position, {call, posted->operation.where});
  } else {
    emit(call);
  }
}

void ThreadConverter::cancel(const Event& event) {
  auto posted = close(event);
  if (auto* message = posted ? std::get_if<op::Send>(&posted->operation.action) : nullptr) {
    auto& recording = conversion_.recording;
    recording.pairing.count(message->to, op::Receive{message->communicator, rank_, message->tag});
    message->tag = withdrawn_tag;
    recording.spool.rewrite(thread_, posted->position, posted->operation);
    emit(op::Control{{&posted->label, 1}, op::Control::Action::cancel});
  }
}

int ThreadConverter::phase_before(const Call& call) {
  const Call* caller = functions_.empty() ? nullptr : functions_.back();
  int& phase = phases_[{&call, caller}];
  if (phase == 0)
    phase = conversion_.recording.phases.before(call.name, caller == nullptr ? "" : caller->name);
  return phase;
}

void ThreadConverter::compute_until(std::uint64_t time, int phase) {
  if (time <= accounted_to_) return;
  emit(op::Compute{.time = seconds_between(accounted_to_, time), .phase = phase});
  accounted_to_ = time;
}

void ThreadConverter::wait_for_completed() {
  if (completed_.empty()) return;
  if (call_ != nullptr && call_->kind == Call::Kind::free_request) {
    emit(op::Control{completed_, op::Control::Action::free});
  } else {
    emit(op::Wait{completed_});
  }
  completed_.clear();
}

void ThreadConverter::emit(const Operation::Action& action) {
  call_has_records_ = true;
  conversion_.recording.spool.append(thread_, {action, where_});
}

void ThreadConverter::open(const Event& event, const Operation::Action& action) {
  call_has_records_ = true;
  const Operation operation{action, where_};
  open_.insert_or_assign(
      event.request.value(),
      OpenRequest{next_label_++, conversion_.recording.spool.append_rewritable(thread_, operation),
                  operation});
}

std::optional<ThreadConverter::OpenRequest> ThreadConverter::close(const Event& event) {
  auto entry = event.request ? open_.extract(*event.request) : decltype(open_)::node_type();
  if (entry.empty()) return std::nullopt;
  call_has_records_ = true;
  completed_.push_back(entry.mapped().label);
  return entry.mapped();
}

void ThreadConverter::warn(std::string_view what, std::string_view handling) {
  conversion_.recording.trace_warnings.add(what, handling, where_);
}

Seconds ThreadConverter::seconds_between(std::uint64_t from, std::uint64_t to) const {
  return Seconds(to > from ? static_cast<double>(to - from) / conversion_.ticks_per_second : 0);
}

}  // namespace forerun::traces::otf2
