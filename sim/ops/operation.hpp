// The table of all operations, and the streams that yield them. An operation keeps the program's intent, such
// as an allreduce, so that the platform decides how it is carried out.
#pragma once

#include <variant>

#include "core/location.hpp"
#include "ops/file_operations.hpp"
#include "ops/gpu_operations.hpp"
#include "ops/mpi_operations.hpp"
#include "ops/one_sided_operations.hpp"
#include "ops/thread_operations.hpp"

namespace forerun::inline ops {

// A span in an operation is valid until its stream yields the next operation.
struct Operation {
  // Each alternative has a static `type`, and a static `fields` that declares its members; see field.hpp. It
  // may also have `title()`, and `is_valid(rank)` for checks that involve several fields. The engine does not
  // compile until a model handles it.
  using Action = std::variant<  //
      op::Compute,              //
      op::Delay,                //
      op::Iteration,            //
      op::Signal,               //
      op::Await,                //
      op::Mark,                 //
      op::Send,                 //
      op::Receive,              //
      op::Probe,                //
      op::Wait,                 //
      op::Control,              //
      op::Collective,           //
      op::CollectiveInit,       //
      op::RemoteAccess,         //
      op::WindowSync,           //
      op::Kernel,               //
      op::Copy,                 //
      op::GpuSync,              //
      op::GpuMemory,            //
      op::GpuCollective,        //
      op::GpuMessage,           //
      op::FileAccess,           //
      op::FileMetadata,         //
      op::ViewAccess,           //
      op::Selection>;

  Action action;
  Location where;
};

// Calls `visit(field, member)` for each field of an operation.
template <class Op>
void for_each_field(Op& operation, auto&& visit) {
  std::remove_const_t<Op>::fields(operation, visit);
}

// Calls `visit` with a default value of each type of operation.
void for_each_operation_type(const auto& visit) {
  [&]<class... Ops>(const std::variant<Ops...>*) {
    (visit(Ops{}), ...);
  }(static_cast<const Operation::Action*>(nullptr));
}

// The name in timelines and messages, such as "kernel" or "allreduce".
std::string_view name_of(const Operation::Action& action);

// The result of a thread's latest receive, probe, wait or test. A stream may use it to choose what comes
// next.
struct Outcome {
  bool done = false;
  Rank source = no_peer;
  int tag = any_tag;
  Bytes bytes;
};

// The operations of one thread of a rank.
class OperationStream {
 public:
  virtual ~OperationStream() = default;

  // Returns false at the end of the stream, and on every call after that.
  virtual bool next(const Outcome& latest, Operation& operation) = 0;

  // The approximate fraction of the stream that has been yielded.
  virtual double progress() const = 0;

  // Fetches the data outside the stream itself that `next` will need, in stages from 0. Returns whether there
  // is a further stage; see core/prefetch.hpp.
  virtual bool prefetch(int /*stage*/) const { return false; }
};

}  // namespace forerun::inline ops
