// A thread's operations for a reader that knows no persistent requests: each start posts its messages anew.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <set>

#include "ops/operation.hpp"

namespace forerun::inline ops {

class PlainStream {
 public:
  explicit PlainStream(std::unique_ptr<OperationStream> source) : source_(std::move(source)) {}

  // Messages to and from MPI_PROC_NULL are left out.
  bool next(Operation& operation, const Outcome& latest = {});

 private:
  bool passes(const Operation& operation);

  template <class Message>
  bool passes(Message message, Rank peer, const Location& where);

  std::unique_ptr<OperationStream> source_;
  std::multimap<Label, Operation> kept_;
  std::set<Label> started_;
  std::deque<Operation> due_;
};

}  // namespace forerun::inline ops
