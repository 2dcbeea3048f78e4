// Turns a program's operations into events, each with the type of step that would produce it.
#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "ops/plain_stream.hpp"
#include "ops/strided.hpp"
#include "scale/matching.hpp"

namespace forerun::scale {
namespace {

using Role = EventType::Role;
using File = std::pair<const FileSet*, std::int64_t>;

constexpr int nccl_tag = -2;

struct RunState {
  Run run;
  SymbolTable& symbols;
  const Phases& phases;
  int threads;
  std::vector<PostedMessage> sends;
  std::vector<PostedMessage> receives;
  std::map<const Communicator*, int> communicators;
  std::map<File, Rank> users;  // the only rank that uses the file, or `none` if several do
  std::vector<std::pair<EventRef, File>> file_calls;

  int number_of(const Communicator* communicator) {
    if (communicator == nullptr) return 0;
    const auto [entry, is_new] = communicators.try_emplace(communicator, 0);
    bool is_world = communicator->size() == run.ranks();
    for (int i = 0; is_new && is_world && i < run.ranks(); ++i) is_world = communicator->rank_at(i) == i;
    if (is_new && !is_world) {
      entry->second = static_cast<int>(run.communicators.size());
      run.communicators.push_back(*communicator);
    }
    return entry->second;
  }
};

KeyValues in_stream(StreamNumber stream, KeyValues keys = {}) {
  if (stream != no_stream) keys.emplace_back("stream", fmt::format("stream{}", stream % 1'000'000));
  return keys;
}

KeyValues with_buffer(bool is_on_gpu) {
  return is_on_gpu ? KeyValues{{"buffer", "gpu"}} : KeyValues();
}

class RankReader {
 public:
  RankReader(RunState& state, Rank rank) : state_(state), rank_(rank), trace_(state_.run.rank_traces[rank]) {}

  void read(PlainStream stream) {
    for (Operation operation; stream.next(operation);)
      std::visit([this](const auto& action) { add_operation(action); }, operation.action);
    add({Role::end});
  }

 private:
  int position() const { return static_cast<int>(trace_.events.size()); }

  Event& add(EventType type, Quantities quantities = {}, Label request = blocking) {
    if (request != blocking) {
      type.has_request = true;
      type.action = "i" + type.action;
      open_.emplace_back(request, position());
    }
    has_waited_ = false;
    caller_ = {};
    return trace_.events.emplace_back(Event{.type = state_.symbols.event_types.number_of(type),
                                            .caller = latest_caller_,
                                            .quantities = quantities});
  }

  void set_peer(Event& event, const Communicator* communicator, int peer) {
    event.communicator = state_.number_of(communicator);
    event.peer = peer;
  }

  PostedMessage posted_message(const Communicator* communicator, Rank peer, int tag) const {
    return {{rank_, position()}, peer, communicator == nullptr ? none : communicator->id(), tag, caller_};
  }

  void add_operation(const op::Compute& work) {
    const std::string& phase = state_.phases.names().at(work.phase);
    if (const auto caller = Phases::caller_of(phase); !caller.empty()) {
      caller_ = caller;
      latest_caller_ = state_.symbols.callers.number_of(std::string(caller));
    }
    const Seconds threaded = work.parallel * state_.threads;
    trace_.work.push_back(
        {{work.cpu_time(state_.threads).value(), work.added_flops().value(), work.added_memory().value()},
         position(),
         has_waited_,
         work.phase == 0 ? none : state_.symbols.phases.number_of(phase),
         threaded.value(),
         (work.flops - work.added_flops()).value(),
         (work.memory - work.added_memory()).value(),
         work.critical_path.value()});
  }

  void add_operation(const op::Delay& delay) {
    trace_.work.push_back({{0, 0, 0, delay.time.value()}, position(), has_waited_});
  }

  void add_operation(const op::Send& send) {
    state_.sends.push_back(posted_message(send.communicator, send.to, send.tag));
    auto keys = with_buffer(send.is_on_gpu);
    if (send.mode == SendMode::synchronous) keys.emplace_back("mode", "synchronous");
    if (send.mode == SendMode::buffered) keys.emplace_back("mode", "buffered");
    set_peer(add({Role::send, "send", keys, {"bytes"}}, {send.bytes.value()}, send.request),
             send.communicator, send.communicator->member_of(send.to));
  }

  void add_operation(const op::Receive& receive) {
    state_.receives.push_back(posted_message(receive.communicator, receive.from, receive.tag));
    add({Role::receive, "recv"}, {}, receive.request);
  }

  void add_operation(const op::GpuMessage& message) {
    (message.sends ? state_.sends : state_.receives)
        .push_back(posted_message(message.communicator, message.peer, nccl_tag));
    const auto keys =
        in_stream(message.stream, message.joins_next ? KeyValues{{"with_next", "true"}} : KeyValues());
    set_peer(add({message.sends ? Role::send : Role::receive, message.sends ? "nccl_send" : "nccl_recv", keys,
                  std::vector<std::string>(message.sends ? 1 : 0, "bytes")},
                 {message.bytes.value()}),
             message.communicator, message.communicator->member_of(message.peer));
  }

  void add_operation(const op::Wait& wait) {
    const bool takes_one = wait.wait_mode == op::Wait::Mode::any || wait.wait_mode == op::Wait::Mode::oldest;
    bool has_taken = false;
    std::erase_if(open_, [&](const auto& open) {
      if (!wait.blocks || (takes_one && has_taken) ||
          (!wait.requests.empty() && std::ranges::count(wait.requests, open.first) == 0))
        return false;
      trace_.events[open.second].awaited_before = position();
      return has_taken = has_waited_ = true;
    });
  }

  void add_operation(const op::Control& control) {
    if (control.action != op::Control::Action::free) return;
    std::erase_if(open_,
                  [&](const auto& open) { return std::ranges::count(control.requests, open.first) > 0; });
  }

  void add_operation(const op::Collective& call) {
    EventType type{Role::collective, std::string(name_of(call.kind)), with_buffer(call.is_on_gpu), {"bytes"}};
    if (call.kind == CollectiveKind::barrier) type.quantities.clear();
    add_collective(type, call, call.request);
  }

  void add_operation(const op::RemoteAccess& call) {
    const auto kind = call.sent == Bytes() && call.fetched > Bytes() ? AccessKind::get : call.kind;
    accesses_.push_back(position());
    add({Role::access, std::string(name_of(kind)), with_buffer(call.is_on_gpu), {"bytes"}},
        {(call.fetched > Bytes() ? call.fetched : call.sent).value()})
        .peer = call.target;
  }

  // Creating and freeing a window synchronise its ranks as a fence does.
  void add_operation(const op::WindowSync& call) {
    for (const int access : std::exchange(accesses_, {})) trace_.events[access].awaited_before = position();
    if (call.is_collective())
      set_peer(add({Role::collective, "win_fence", {{"window", "fenced"}}}), call.communicator, 0);
    if (call.action == WindowAction::lock_exclusive)
      state_.symbols.left_out.insert("the waiting for exclusive locks on windows");
  }

  void add_operation(const op::GpuCollective& call) {
    add_collective(
        {Role::collective, fmt::format("nccl_{}", name_of(call.kind)), in_stream(call.stream), {"bytes"}},
        call, blocking);
  }

  void add_collective(EventType type, const auto& call, Label request) {
    type.has_root = has_root(call.kind);
    type.has_blocks = call.kind == CollectiveKind::alltoallv;
    const auto blocks = call.blocks.empty() ? std::span(&call.bytes, 1) : call.blocks;
    const double total = std::accumulate(blocks.begin(), blocks.end(), Bytes()).value();
    const auto count =
        static_cast<double>(std::ssize(blocks) - (type.has_blocks ? std::ranges::count(blocks, Bytes()) : 0));
    const Quantities quantities{total / std::max(count, 1.0),
                                call.blocks.empty() ? call.communicator->size() : count};
    set_peer(add(type, quantities, request), call.communicator, call.root);
  }

  void add_shaped(const op::Kernel& kernel) {
    const auto& [kind, is_causal, batch, m, n, k, heads, kv_heads] = kernel.shape;
    auto keys = in_stream(kernel.stream, {{"precision", std::string(name_of(kernel.precision))}});
    if (!kernel.shape.is_attention())
      return void(add({Role::local, "gemm", keys, {"m", "n", "k", "batch"}},
                      {1.0 * m, 1.0 * n, 1.0 * k, 1.0 * batch}));
    keys.insert(keys.end(), {{"heads", std::to_string(heads)},
                             {"kv_heads", std::to_string(kv_heads)},
                             {"head_dim", std::to_string(k)},
                             {"causal", is_causal ? "true" : "false"},
                             {"backward", kind == KernelShape::Kind::attention_backward ? "true" : "false"}});
    add({Role::local, "attention", keys, {"seq", "kv_seq", "batch"}}, {1.0 * m, 1.0 * n, 1.0 * batch});
  }

  void add_operation(const op::Kernel& kernel) {
    KeyValues keys;
    if (const auto precision = kernel.arithmetic_precision(); precision != Precision::unstated)
      keys.emplace_back("precision", name_of(precision));
    if (kernel.shape.is_known() && !kernel.is_recorded) return add_shaped(kernel);
    const double work = kernel.is_recorded ? 0 : 1;
    add({Role::local, "kernel", in_stream(kernel.stream, keys), {"time", "flops", "bytes"}},
        {kernel.time.value(), work * kernel.flops.value(), work * kernel.memory.value()});
  }

  void add_operation(const op::Copy& copy) {
    KeyValues keys{{"to", std::array{"gpu", "host", "peer"}.at(static_cast<std::size_t>(copy.to))}};
    if (copy.is_pageable) keys.emplace_back("memory", "pageable");
    std::vector<std::string> quantities{"bytes"};
    if (copy.to == op::Copy::To::peer) quantities.emplace_back("gpu");
    add({Role::local, "copy", in_stream(copy.stream, keys), quantities},
        {copy.bytes.value(), static_cast<double>(copy.peer)});
  }

  // A profile gives every CUDA event a new number. Here an event is named after its stream, so that
  // iterations look alike.
  void add_operation(const op::GpuSync& sync) {
    using enum op::GpuSync::Action;
    if (sync.action == record) events_[sync.event] = fmt::format("event{}", sync.stream % 1'000'000);
    KeyValues keys;
    if (sync.action == record || sync.action == follow || sync.action == for_event) {
      if (!events_.contains(sync.event)) return;
      keys.emplace_back("event", events_[sync.event]);
    }
    if (sync.action != for_event && sync.action != for_device) keys = in_stream(sync.stream, keys);
    add({Role::local,
         sync.action == record   ? "gpu_record"
         : sync.action == follow ? "gpu_wait"
                                 : "gpu_sync",
         keys});
  }

  // A block of GPU memory is named after the first free slot, so that iterations look alike.
  void add_operation(const op::GpuMemory& call) {
    auto slot = std::ranges::find(blocks_, call.block);
    if (slot == blocks_.end() && call.frees) return;
    if (slot == blocks_.end()) slot = std::ranges::find(blocks_, none);
    if (slot == blocks_.end()) slot = blocks_.insert(slot, none);
    *slot = call.frees ? none : call.block;
    const KeyValues keys{{"name", fmt::format("block{}", slot - blocks_.begin())}};
    add(call.frees ? EventType{Role::local, "gpu_free", keys}
                   : EventType{Role::local, "gpu_alloc", in_stream(call.stream, keys), {"bytes"}},
        {call.bytes.value()});
  }

  Event& add_file_call(EventType type, File file, Quantities quantities = {}) {
    type.file = file.first->name;
    state_.symbols.files.try_emplace(type.file, *file.first);
    Rank& user = state_.users.try_emplace(file, rank_).first->second;
    if (user != rank_) user = none;
    state_.file_calls.emplace_back(EventRef{rank_, position()}, file);
    auto& numbers = files_[file.first];
    quantities[file_number] = numbers.number_of(file.second);
    return add(std::move(type), quantities);
  }

  void add_operation(const op::FileAccess& access) {
    add_file_call({Role::local, access.writes ? "write" : "read", {}, {"bytes"}},
                  {access.files, access.index}, {access.bytes.value(), access.offset.value()});
  }

  // A collective file access in a synthetic workload includes its own barrier, so the barrier that precedes
  // the access in the trace is dropped.
  void add_operation(const op::ViewAccess& access) {
    const bool is_collective = access.communicator != nullptr;
    if (is_collective && position() > 0 &&
        state_.symbols.event_types[trace_.events.back().type].action == "barrier") {
      trace_.events.pop_back();
      for (auto work = trace_.work.rbegin(); work != trace_.work.rend() && work->before > position(); ++work)
        work->before = position();
    }
    const View view(access.shape);
    const EventType type{is_collective ? Role::collective : Role::local,
                         access.writes ? "write" : "read",
                         {{"via", is_collective ? "collective" : "mpiio"}},
                         {"bytes"}};
    const auto quantity = [](std::int64_t bytes) { return static_cast<double>(bytes); };
    set_peer(
        add_file_call(type, {access.files, access.index},
                      {quantity(view.bytes()), quantity(view.begin()), 0, quantity(view.contiguous_from(0))}),
        access.communicator, 0);
  }

  void add_operation(const op::FileMetadata& call) {
    if (call.action == FileAction::stage) return;
    constexpr std::array actions{"open", "create", "unlink", "close", "sync", "evict"};
    add_file_call({Role::local, actions.at(static_cast<std::size_t>(call.action))}, {call.files, call.index});
  }

  void add_operation(const op::Mark& mark) {
    if (mark.what == op::Mark::Of::window_end)
      state_.symbols.left_out.insert("the extrapolation from the window of simulated steps");
  }

  template <class Other>
  void add_operation(const Other& /*without_a_step*/) {}

  RunState& state_;
  Rank rank_;
  RankTrace& trace_;
  std::vector<std::pair<Label, int>> open_;
  std::vector<int> accesses_;  // the one-sided accesses since the last synchronisation
  bool has_waited_ = false;
  std::string_view caller_;  // known only if compute directly precedes the call
  int latest_caller_ = state_.symbols.callers.number_of("");
  std::map<Label, std::string> events_;
  std::vector<Label> blocks_;
  std::map<const FileSet*, Numbering<std::int64_t>> files_;
};

// Returns the opens that need no step, because a read or write step opens its file itself. Without them, the
// first iteration of a loop is like the others.
std::set<std::pair<Rank, int>> implied_opens(const RunState& state) {
  const auto type_at = [&](EventRef place) -> const EventType& {
    return state.symbols.event_types[state.run.at(place).type];
  };
  std::map<std::pair<Rank, const FileSet*>, std::int64_t> open;
  std::set<std::pair<Rank, int>> implied;
  for (auto call = state.file_calls.begin(); call != state.file_calls.end(); ++call) {
    const auto& [place, file] = *call;
    const auto& action = type_at(place).action;
    std::int64_t& index = open.try_emplace({place.rank, file.first}, none).first->second;
    const auto next = call + 1;
    if (index != file.second && next != state.file_calls.end() && next->second == file &&
        next->first.rank == place.rank && next->first.event == place.event + 1) {
      const EventType& access = type_at(next->first);
      const bool creates = access.action == "write" &&
                           std::ranges::count(access.settings, "shared", &KeyValues::value_type::first) == 0;
      if (!access.quantities.empty() && action == (creates ? "create" : "open"))
        implied.emplace(place.rank, place.event);
    }
    if (action != "sync" && action != "evict")
      index = action == "close" || action == "unlink" ? none : file.second;
  }
  return implied;
}

}  // namespace

Run read_run(Program& program, int measured_threads, SymbolTable& symbols) {
  RunState state{.symbols = symbols, .phases = program.facts().phases, .threads = measured_threads};
  Run& run = state.run;
  run.rank_traces.resize(program.facts().job.ranks);
  run.communicators.push_back(Communicator::world(run.ranks()));
  for (Rank rank = 0; rank < run.ranks(); ++rank) {
    auto threads = program.open(rank, 0);
    RankReader(state, rank).read(PlainStream(std::move(threads.front())));
    if (threads.size() > 1) symbols.left_out.insert("the additional threads and processes of a rank");
  }
  for (const auto& [place, file] : state.file_calls) {
    int& number = run.rank_traces[place.rank].events[place.event].type;
    EventType type = symbols.event_types[number];
    if (state.users[file] == none || type.role == Role::collective)
      type.settings.emplace_back("shared", "true");
    number = symbols.event_types.number_of(type);
  }
  match(run, state.sends, state.receives, symbols);
  const auto implied = implied_opens(state);
  drop_events(run, [&](EventRef place) {
    const Event& event = run.at(place);
    const bool is_unmatched = symbols.event_types[event.type].is_message() && event.partner.rank == none;
    if (is_unmatched) symbols.left_out.insert("unmatched messages");
    return is_unmatched || implied.contains({place.rank, place.event});
  });
  return std::move(run);
}

}  // namespace forerun::scale
