// The records of the native trace format, which docs/trace-format.md defines. This folder needs only zstd and
// xxHash, so that the recorder can build it alone.
#pragma once

#include <array>
#include <bit>
#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace forerun::traces::native {

using Field = std::int64_t;
using Fields = std::span<const Field>;
using Ticks = std::chrono::duration<Field, std::ratio<1, 10'000'000>>;

// Traces store these numbers, so new kinds go at the end.
enum class Kind : std::uint8_t {
  // Who is speaking.
  process,
  thread,
  lane,
  workload,
  rank,
  fact,
  // What later records refer to.
  site,
  communicator,
  file,
  mpi_file,
  view,
  hints,
  dataset,
  // The course of a recorded thread.
  init,
  finalize,
  end,
  join,
  polls,
  outcome,
  unmodelled,
  // What a library was asked for. The calls beneath follow, up to the next `done`.
  mpi_access,
  selection,
  done,
  // Operations.
  compute,
  delay,
  send,
  receive,
  probe,
  wait,
  control,
  collective,
  kernel,
  copy,
  read,
  write,
  metadata,
  iteration,
  signal,
  await,
  // A later name of a dataset.
  link,
  // Later operations, and the settings of a set of files.
  view_access,
  mark,
  file_settings,
  // Later operations of GPUs.
  gpu_sync,
  gpu_memory,
  gpu_collective,
  gpu_message,
  // Of a recorded GPU.
  gpu_launch,
  gpu_activity,
  gpu_stream,
  nccl_group,
  nccl_call,
};

// The name of a kind and of each of its fields. One that ends in "..." takes the rest, and one that ends in
// "?" may be absent.
constexpr std::array<std::string_view, static_cast<std::size_t>(Kind::nccl_call) + 1> layouts{
    "process pid parent start launcher_rank launcher_ranks torchrun_rank torchrun_ranks",
    "thread start",
    "lane number",
    "workload ranks uses_gpus has_recorded_compute recorded_time",
    "rank number host",
    "fact",
    "site id",
    "communicator id parent member_runs...",
    "file id is_set stripe_size stripe_count is_shared",
    "mpi_file id file communicator",
    "view mpi_file displacement unit type...",
    "hints mpi_file",
    "dataset id file element_size layout address cache_bytes cache_slots shape...",
    "init rank ranks",
    "finalize",
    "end is_of_process",
    "join",
    "polls count spinning work_between?",
    "outcome request peer tag bytes",
    "unmodelled category",
    "mpi_access mpi_file writes is_collective offset bytes",
    "selection dataset writes is_collective elements form shape...",
    "done",
    "compute time flops memory phase?",
    "delay time category failed_polls?",
    "send communicator to tag bytes request mode is_persistent is_on_gpu?",
    "receive communicator from tag bytes request is_wildcard is_persistent",
    "probe communicator from tag blocks",
    "wait quorum blocks requests...",
    "control action requests...",
    "collective kind communicator root bytes request blocks...",
    "kernel time flops memory stream? precision? is_recorded? is_fixed?",
    "copy bytes to peer stream? is_pageable? recorded_time?",
    "read file index offset bytes is_of_format?",
    "write file index offset bytes is_of_format?",
    "metadata file index action?",
    "iteration index depth",
    "signal request gates...",
    "await gate count category",
    "link dataset",
    "view_access file index communicator writes shape...",
    "mark what amount",
    "file_settings file tier caching staging has_own_directories count size aggregators buffer read_sieve "
    "write_sieve "
    "gathers_reads gathers_writes sieves_reads sieves_writes components...",
    "gpu_sync action stream event",
    "gpu_memory block bytes stream frees is_recorded",
    "gpu_collective kind communicator root bytes stream callers is_recorded",
    "gpu_message communicator peer bytes stream sends joins_next is_recorded",
    "gpu_launch what stream correlations...",
    "gpu_activity correlation what device stream start length bytes is_pageable peer",
    "gpu_stream stream is_default",
    "nccl_group token order...",
    "nccl_call what token members stream peer bytes",
};

constexpr Field none = -1;
constexpr Field kind_on_gpu = 64;  // added to the kind of a collective whose buffers are on GPUs

// Of a recorded call. Together these reach from the thread's previous record to this one.
struct Timing {
  Ticks compute{};
  Ticks off_cpu{};
  Ticks call{};

  Ticks total() const { return compute + off_cpu + call; }
};

struct Record {
  Kind kind;
  Fields fields;
  std::string_view text;
  Field site = 0;  // 0 for none, and for all but the first record of a call
  std::optional<Timing> timing;
};

// A time, size or amount of work, without loss: a whole number stands for itself, and any other for the
// negated bits of its double.
inline Field to_field(double amount) {
  if (amount <= 0) return 0;
  const bool is_whole = amount < 0x1p62 && static_cast<double>(static_cast<Field>(amount)) == amount;
  return is_whole ? static_cast<Field>(amount) : -std::bit_cast<Field>(amount);
}

inline double to_amount(Field field) {
  return field >= 0 ? static_cast<double>(field) : std::bit_cast<double>(-static_cast<std::uint64_t>(field));
}

// A communicator's members, as runs of a first rank, a stride and a count.
inline void append_runs(std::vector<Field>& fields, std::span<const int> members) {
  for (std::size_t first = 0, count = 0; first < members.size(); first += count) {
    const int stride = first + 1 < members.size() ? members[first + 1] - members[first] : 1;
    for (count = 1;
         first + count < members.size() && members[first + count] - members[first + count - 1] == stride;)
      ++count;
    fields.insert(fields.end(), {members[first], stride, static_cast<Field>(count)});
  }
}

}  // namespace forerun::traces::native
