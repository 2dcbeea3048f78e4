#include <boost/hof/match.hpp>

#include "traces/native/operations.hpp"

namespace forerun::traces::native {
namespace {

template <class Value>
Field field(Value value) {
  if constexpr (requires { value.value(); }) {
    return to_field(value.value());
  } else {
    return static_cast<Field>(value);
  }
}

}  // namespace

OperationWriter::OperationWriter(int ranks, Sink sink) : sink_(std::move(sink)) {
  const auto world = Communicator::world(ranks);
  id_of(&world);
}

void OperationWriter::put(Kind kind, std::initializer_list<Field> fields, std::span<const Field> more,
                          std::string_view text) {
  fields_.assign(fields);
  fields_.insert(fields_.end(), more.begin(), more.end());
  sink_({kind, fields_, text});
}

Field OperationWriter::id_of(const Communicator* communicator) {
  if (communicator == nullptr) return none;
  if (communicators_.insert(communicator->id()).second) {
    std::vector<int> members(communicator->size());
    for (int at = 0; at < communicator->size(); ++at) members[at] = communicator->rank_at(at);
    std::vector<Field> runs;
    append_runs(runs, members);
    put(Kind::communicator, {communicator->id() + 1, none}, runs);
  }
  return communicator->id() + 1;
}

Field OperationWriter::id_of(const FileSet* files) {
  const auto [entry, is_new] = files_.try_emplace(files, std::ssize(files_) + 1);
  if (!is_new) return entry->second;
  put(Kind::file, {entry->second, 1, field(files->stripe_size), files->stripe_count, files->is_shared}, {},
      files->name);
  std::vector<Field> components;
  for (const auto& [end, size, count] : files->components)
    components.insert(components.end(), {end < Bytes::infinite() ? field(end) : 0, field(size), count});
  const auto& hints = files->hints;
  put(Kind::file_settings,
      {entry->second, field(files->tier), field(files->caching),
       field(files->is_copied_whole() ? files->staging : FileSet::Staging::none), files->has_own_directories,
       files->count, field(files->size), hints.aggregators, field(hints.buffer), field(hints.read_sieve),
       field(hints.write_sieve), field(hints.gathers_reads), field(hints.gathers_writes),
       field(hints.sieves_reads), field(hints.sieves_writes)},
      components);
  return entry->second;
}

void OperationWriter::write(const Operation::Action& action) {
  const auto put_one = boost::hof::match(
      [&](const op::Compute& work) {
        put(Kind::compute, {field(work.time), field(work.flops), field(work.memory), work.phase});
      },
      [&](const op::Kernel& work) {
        put(Kind::kernel, {field(work.time), field(work.flops), field(work.memory), work.stream,
                           field(work.precision), work.is_recorded, work.is_fixed});
      },
      [&](const op::GpuSync& sync) {
        put(Kind::gpu_sync, {field(sync.action), sync.stream, sync.event});
      },
      [&](const op::GpuMemory& call) {
        put(Kind::gpu_memory, {call.block, field(call.bytes), call.stream, call.frees, call.is_recorded});
      },
      [&](const op::GpuCollective& call) {
        put(Kind::gpu_collective, {field(call.kind), id_of(call.communicator), call.root, field(call.bytes),
                                   call.stream, call.callers, call.is_recorded});
      },
      [&](const op::GpuMessage& call) {
        put(Kind::gpu_message, {id_of(call.communicator), call.peer, field(call.bytes), call.stream,
                                call.sends, call.joins_next, call.is_recorded});
      },
      [&](const op::Delay& delay) {
        put(Kind::delay, {field(delay.time), field(delay.category), delay.failed_polls});
      },
      [&](const op::Send& send) {
        put(Kind::send, {id_of(send.communicator), send.to, send.tag, field(send.bytes), send.request,
                         field(send.mode), send.persistent, send.is_on_gpu});
      },
      [&](const op::Receive& receive) {
        put(Kind::receive, {id_of(receive.communicator), receive.from, receive.tag, 0, receive.request, 0,
                            receive.persistent});
      },
      [&](const op::Probe& probe) {
        put(Kind::probe, {id_of(probe.communicator), probe.from, probe.tag, probe.blocks});
      },
      [&](const op::Wait& wait) {
        put(Kind::wait, {field(wait.wait_mode), wait.blocks}, wait.requests);
      },
      [&](const op::Control& control) { put(Kind::control, {field(control.action)}, control.requests); },
      [&](const op::Collective& call) {
        std::vector<Field> blocks;
        for (const Bytes block : call.blocks) blocks.push_back(field(block));
        put(Kind::collective,
            {field(call.kind) + (call.is_on_gpu ? kind_on_gpu : 0), id_of(call.communicator), call.root,
             field(call.bytes), call.request},
            blocks);
      },
      [&](const op::Copy& copy) {
        put(Kind::copy, {field(copy.bytes), field(copy.to), copy.peer, copy.stream, copy.is_pageable,
                         field(copy.recorded)});
      },
      [&](const op::FileAccess& access) {
        put(access.writes ? Kind::write : Kind::read,
            {id_of(access.files), access.index, field(access.offset), field(access.bytes),
             access.is_metadata});
      },
      [&](const op::FileMetadata& call) {
        put(Kind::metadata, {id_of(call.files), call.index, field(call.action)});
      },
      [&](const op::ViewAccess& access) {
        put(Kind::view_access, {id_of(access.files), access.index, id_of(access.communicator), access.writes},
            access.shape);
      },
      [&](const op::Selection&) { throw std::logic_error("a selection was not lowered"); },
      [&](const op::Mark& mark) {
        put(Kind::mark, {field(mark.what), to_field(mark.amount)});
      },
      [&](const op::Iteration& top) {
        put(Kind::iteration, {top.index, top.depth});
      },
      [&](const op::Signal& signal) { put(Kind::signal, {signal.request}, signal.semaphores); },
      [&](const op::Await& await) {
        put(Kind::await, {await.semaphore, await.count, field(await.category)});
      });
  std::visit(put_one, action);
}

}  // namespace forerun::traces::native
