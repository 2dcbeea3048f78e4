#include "analysis/operation_counts.hpp"

#include <boost/hof/first_of.hpp>
#include <boost/hof/match.hpp>
#include <cmath>
#include <numeric>
#include <set>

#include "ops/persistent_requests.hpp"
#include "ops/strided.hpp"

namespace forerun::analysis {
namespace {

float round_to_8_bits(Bytes size) {
  int exponent = 0;
  const double fraction = std::frexp(size.value(), &exponent);
  return static_cast<float>(std::ldexp(std::round(fraction * 256) / 256, exponent));
}

void count_thread(OperationCounts& counts, Rank rank, OperationStream& stream,
                  std::vector<OperationCounts::Phase>& by_phase) {
  PersistentRequests persistent;
  const auto count_transfer = [&](Rank from, Rank to, Bytes bytes) {
    const double size = bytes > Bytes() ? std::pow(4, std::ceil(std::log2(bytes.value()) / 2)) : 0;
    for (Traffic* traffic : {&counts.messages, &counts.by_size[size], &counts.by_pair[{from, to}]})
      traffic->add(bytes);
    ++counts.sizes[round_to_8_bits(bytes)];
  };
  const auto count_message = [&](const op::Send& send) {
    if (send.to != no_peer) count_transfer(rank, send.to, send.bytes);
  };
  const auto count_collective = [&](const op::Collective& call) {
    const bool lists_all = has_blocks(call.kind) && !has_root(call.kind);
    counts.collectives[call.kind].add(call.blocks.empty()
                                          ? call.bytes * (lists_all ? call.communicator->size() : 1)
                                          : std::accumulate(call.blocks.begin(), call.blocks.end(), Bytes()));
  };
  const auto file_counters = [&](const auto& call) {
    const auto& paths = call.files->paths;
    return std::array{&counts.io,
                      &counts.files[call.index < std::ssize(paths) ? paths[call.index] : call.files->name]};
  };
  const auto count = boost::hof::first_of(
      boost::hof::match(
          [&](const op::Compute& work) {
            counts.compute_time += work.time;
            counts.flops += work.added_flops();
            auto& phase = by_phase[work.phase];
            phase.time += work.time;
            phase.threaded += work.parallel;
            phase.flops += work.flops - work.added_flops();
            phase.memory += work.memory - work.added_memory();
          },
          [&](const op::Kernel& kernel) {
            ++counts.kernels;
            counts.kernel_time += kernel.time;
            if (!kernel.is_recorded) counts.kernel_flops += kernel.flops;
          },
          [&](const op::Copy& copy) { counts.gpu_copies.add(copy.bytes); },
          [&](const op::GpuMemory& call) {
            if (!call.frees) counts.gpu_allocations.add(call.bytes);
          },
          [&](const op::GpuCollective& call) {
            counts.nccl[std::string(name_of(call.kind))].add(call.bytes);
          },
          [&](const op::GpuMessage& call) { counts.nccl[call.sends ? "send" : "receive"].add(call.bytes); },
          [&](const op::Send& send) {
            if (!send.persistent) return count_message(send);
            persistent.define(send);
          },
          [&](const op::Control& control) {
            for (const Label request : control.requests) {
              if (control.action == op::Control::Action::free) persistent.free(request);
              if (control.action != op::Control::Action::start) continue;
              persistent.start(request, [&]<class Message>(const Message& message, const Location&) {
                if constexpr (std::is_same_v<Message, op::Send>) count_message(message);
                if constexpr (std::is_same_v<Message, op::Collective>) count_collective(message);
              });
            }
          },
          count_collective, [&](const op::CollectiveInit& init) { persistent.define(init); },
          [&](const op::RemoteAccess& call) {
            if (call.target == no_peer) return;
            counts.one_sided[call.kind].add(call.sent + call.fetched);
            if (call.sent > Bytes() || call.fetched == Bytes()) count_transfer(rank, call.target, call.sent);
            if (call.fetched > Bytes()) count_transfer(call.target, rank, call.fetched);
          },
          [&](const op::ViewAccess& access) {
            for (auto* file : file_counters(access))
              (access.writes ? file->writes : file->reads).add(to_bytes(View(access.shape).bytes()));
          },
          [&](const op::FileAccess& access) {
            if (access.is_metadata) return;
            for (auto* file : file_counters(access))
              (access.writes ? file->writes : file->reads).add(access.bytes);
          },
          [&](const op::FileMetadata& call) {
            for (auto* file : file_counters(call)) ++file->metadata_calls;
          }),
      [](const auto&) {});
  for (Operation operation; stream.next({}, operation);) {
    const auto& action = operation.action;
    std::visit(count, action);
    const bool is_call =
        !std::holds_alternative<op::Compute>(action) && !std::holds_alternative<op::Iteration>(action) &&
        !std::holds_alternative<op::Signal>(action) && !std::holds_alternative<op::Await>(action) &&
        !std::holds_alternative<op::Mark>(action);
    counts.operations += is_call ? 1 : 0;
  }
}

}  // namespace

OperationCounts::OperationCounts(Program& program) {
  const auto& names = program.facts().phases.names();
  std::vector<Phase> by_phase(names.size());
  for (Rank rank = 0; rank < program.facts().job.ranks; ++rank) {
    for (const auto& stream : program.open(rank, 0)) {
      ++threads;
      const auto [time_before, flops_before] = std::pair(compute_time, flops);
      count_thread(*this, rank, *stream, by_phase);
      busiest_time = std::max(busiest_time, compute_time - time_before);
      busiest_flops = std::max(busiest_flops, flops - flops_before);
    }
  }
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (by_phase[i].time > Seconds()) phases[names[i]] = by_phase[i];
  }
}

}  // namespace forerun::analysis
