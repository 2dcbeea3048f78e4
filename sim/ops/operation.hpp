// What a rank does. Every workload yields these, and they keep the intent, not the way it was carried out.
// A span in an operation lasts until its stream yields the next one.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/location.hpp"
#include "core/units.hpp"
#include "ops/communicator.hpp"
#include "ops/files.hpp"
#include "ops/kinds.hpp"

namespace forerun::inline ops {

std::string_view name_of(Category category);
std::string_view name_of(CollectiveKind kind);
std::string_view name_of(Precision precision);
bool has_root(CollectiveKind kind);
bool is_in_nccl(CollectiveKind kind);

// Whether each member's block has a size of its own.
bool has_blocks(CollectiveKind kind);

namespace op {

// Takes `time`, and then the longer of its arithmetic and its memory traffic.
struct Compute {
  Seconds time;
  Flops flops;
  Bytes memory;
  int phase = 0;
};

// Time that is taken as given: a sleep, or a recorded call that is not modelled.
struct Delay {
  Seconds time;
  Category category = Category::idle;
  std::int64_t failed_polls = 0;  // each adds the platform's time for a poll
};

// Peers are ranks of the world, whatever the communicator.
struct Send {
  const Communicator* communicator = nullptr;
  Rank to = no_peer;
  int tag = 0;
  Bytes bytes;
  Label request = blocking;
  SendMode mode = SendMode::standard;
  bool persistent = false;  // posted by each Start, not now
  bool is_on_gpu = false;   // and so is the buffer that receives it
};

struct Receive {
  const Communicator* communicator = nullptr;  // null for any, when a trace has lost it
  Rank from = any_source;
  int tag = any_tag;
  Label request = blocking;
  bool persistent = false;
  bool may_be_unmatched = false;  // the trace cannot tell whether a message ever came
};

struct Probe {
  const Communicator* communicator = nullptr;
  Rank from = any_source;
  int tag = any_tag;
  bool blocks = true;
};

struct Wait {
  enum class Mode : std::uint8_t { all, any, some, oldest };

  std::span<const Label> requests;  // none stands for all of the thread's
  Mode wait_mode = Mode::all;
  bool blocks = true;  // false for the test family
};

struct Control {
  enum class Action : std::uint8_t { start, cancel, free };

  std::span<const Label> requests;
  Action action = Action::start;
};

struct Collective {
  const Communicator* communicator = nullptr;
  // The vector for bcast, reduce, allreduce and the scans; otherwise one rank's block.
  Bytes bytes;
  // Where blocks differ: for each member, its block (for alltoallv, the one that this rank sends it).
  std::span<const Bytes> blocks;
  Label request = blocking;
  int root = 0;  // a member of the communicator
  CollectiveKind kind = CollectiveKind::barrier;
  bool is_on_gpu = false;
};

// Takes `time` as well as its roofline. A recorded one took `time` in all, and its work, where that is known,
// only says how it scales. Of recorded GPU operations, the host's part is in the compute before them.
struct Kernel {
  Seconds time;
  Flops flops;
  Bytes memory;
  StreamNumber stream = no_stream;
  Precision precision = Precision::unstated;
  bool is_recorded = false;
  bool is_fixed = false;  // recorded, and no faster on a faster GPU: it waited for others
};

struct Copy {
  enum class To : std::uint8_t { gpu, host, peer };
  Bytes bytes;
  To to = To::gpu;
  int peer = 0;  // a GPU of the same node
  StreamNumber stream = no_stream;
  bool is_pageable = false;
  Seconds recorded;  // its duration; 0 unless it is recorded
};

// An event stands for all that its stream held when it was last recorded, or else for nothing.
struct GpuSync {
  enum class Action : std::uint8_t {
    record,      // the event, in the stream
    follow,      // the stream waits for the event
    for_event,   // the rank waits for it,
    for_stream,  // or for the stream,
    for_device,  // or for all of its streams
  };
  Action action = Action::for_device;
  StreamNumber stream = 0;
  Label event = 0;
};

// A request to the rank's allocator. A free takes all blocks that have the label.
struct GpuMemory {
  Label block = 0;
  Bytes bytes;
  StreamNumber stream = 0;
  bool frees = false;
  bool is_recorded = false;
};

// Through NCCL: an allreduce, allgather, reduce_scatter, bcast, reduce or alltoall.
struct GpuCollective {
  const Communicator* communicator = nullptr;
  Bytes bytes;  // of the larger of a rank's two buffers, as nccl-tests counts
  StreamNumber stream = no_stream;
  int root = 0;     // a member of the communicator
  int callers = 0;  // where a trace holds only so many of the members
  CollectiveKind kind = CollectiveKind::allreduce;
  bool is_recorded = false;
};

// A send or receive through NCCL.
struct GpuMessage {
  const Communicator* communicator = nullptr;
  Bytes bytes;
  Rank peer = 0;
  StreamNumber stream = no_stream;
  bool sends = true;
  bool joins_next = false;  // it runs beside the next operation of its stream, as in a group
  bool is_recorded = false;
};

struct FileAccess {
  const FileSet* files = nullptr;
  std::int64_t index = 0;
  Bytes offset;
  Bytes bytes;
  bool writes = false;
  Seconds recorded;          // its duration, for a platform without storage
  bool is_metadata = false;  // a header or an index, and not data
};

// An open, a stat or the like: one round trip to a metadata server.
struct FileMetadata {
  const FileSet* files = nullptr;
  std::int64_t index = 0;
  Seconds recorded;
  FileAction action = FileAction::lookup;
};

// A read or write through MPI-IO.
struct ViewAccess {
  const FileSet* files = nullptr;
  std::int64_t index = 0;
  const Communicator* communicator = nullptr;  // null unless it is collective
  std::span<const std::int64_t> shape;         // as `Strided` takes it
  bool writes = false;
};

// A part of a dataset. The workload lowers it to file calls, so the engine never sees one.
struct Selection {
  const Dataset* dataset = nullptr;
  std::int64_t index = 0;
  const Communicator* communicator = nullptr;  // null unless it is collective
  std::span<const std::int64_t> boxes;         // of each, the corner and then the extents
  bool writes = false;
  bool is_recorded = false;  // the calls that the library made follow, up to a mark
  double density = 1;        // the part of the boxes that is selected
};

// Takes no time but for a window's end, and tells the answer what the operations around it mean.
struct Mark {
  enum class Of : std::uint8_t {
    wanted,         // bytes that the program asked a library for
    selection_end,  // of a recorded one
    weight,         // each call from here on stands for so many
    window_start,
    window_end,        // the window is repeated so many times more
    data_stall_begin,  // the rank waits for a batch from here
    data_stall_end,    // up to here
    epoch_end,
    window_reach,  // the window ends here, unless another such mark follows
    window_round,  // the steps since the last such mark should take as long as those before it
  };

  Of what = Of::wanted;
  double amount = 0;
};

// The top of a loop's body.
struct Iteration {
  std::int64_t index = 0;
  int depth = 0;
};

// The threads of a rank wait for each other at semaphores, which count tokens. This puts one at each of the
// semaphores: now, or when the request is done, which then is no longer the thread's to wait for.
struct Signal {
  std::span<const Label> semaphores;
  Label request = blocking;
};

// Waits for that many tokens, and takes them.
struct Await {
  Label semaphore = 0;
  int count = 1;
  Category category = Category::idle;
};

}  // namespace op

struct Operation {
  using Action = std::variant<op::Compute, op::Delay, op::Send, op::Receive, op::Probe, op::Wait, op::Control,
                              op::Collective, op::Kernel, op::Copy, op::FileAccess, op::FileMetadata,
                              op::Iteration, op::Signal, op::Await, op::ViewAccess, op::Selection, op::Mark,
                              op::GpuSync, op::GpuMemory, op::GpuCollective, op::GpuMessage>;

  Action action;
  Location where;
};

// "kernel", "allreduce"
std::string_view name_of(const Operation::Action& action);

// What the latest receive, probe, wait or test found. A source may let it decide what comes next.
struct Outcome {
  bool done = false;
  Rank source = no_peer;
  int tag = any_tag;
  Bytes bytes;
};

// The operations of one thread: a rank, or one of its threads.
class OperationStream {
 public:
  virtual ~OperationStream() = default;

  // False at the end, however often it is asked.
  virtual bool next(const Outcome& latest, Operation& operation) = 0;

  // Roughly how much has been yielded, from 0 to 1.
  virtual double progress() const = 0;
};

}  // namespace forerun::inline ops
