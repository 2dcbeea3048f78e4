// A thread's operations for a consumer that does not handle persistent requests. Each start yields the
// request's messages as ordinary non-blocking calls.
#pragma once

#include <deque>
#include <memory>

#include "ops/persistent_requests.hpp"

namespace forerun::inline ops {

class PlainStream {
 public:
  explicit PlainStream(std::unique_ptr<OperationStream> source) : source_(std::move(source)) {}

  // Messages to and from MPI_PROC_NULL are left out.
  bool next(Operation& operation, const Outcome& latest = {});

 private:
  // Keeps track of persistent requests. Returns false for an operation that the consumer does not see.
  bool track_and_filter(const Operation& operation);
  template <class Message>
  bool track_and_filter(const Message& message, const Location& where);

  std::unique_ptr<OperationStream> source_;
  PersistentRequests persistent_;
  std::deque<Operation> started_;
};

}  // namespace forerun::inline ops
