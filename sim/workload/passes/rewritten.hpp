// A program that rewrites the operations of another program, thread by thread.
#pragma once

#include "core/generator.hpp"
#include "ops/program.hpp"

namespace forerun::workload {

// The operations of one thread of the other program.
class SourceOperations {
 public:
  explicit SourceOperations(std::unique_ptr<OperationStream> stream) : stream_(std::move(stream)) {}

  // Makes the next operation the current one. Returns false at the end.
  bool advance();

  // Returns the collective MPI-IO call that follows, if the current operation is the barrier that begins it.
  const op::ViewAccess* view_after_barrier();

  double progress() const { return stream_->progress(); }

  Operation current;
  Outcome latest;

 private:
  std::unique_ptr<OperationStream> stream_;
  std::optional<Operation> ahead_;
};

class RewrittenProgram : public Program {
 public:
  explicit RewrittenProgram(std::shared_ptr<Program> source) : source_(std::move(source)) {
    facts_ = source_->facts();
  }

  std::vector<std::unique_ptr<OperationStream>> open(Rank rank, int instance) final;

 private:
  // Each action gets the location of the source's current operation.
  virtual Generator<Operation::Action> rewrite(SourceOperations& source, Rank rank,
                                               bool is_main_thread) const = 0;

  std::shared_ptr<Program> source_;
};

// Opens a rank's threads for a pass that only looks at their operations.
inline auto open_to_inspect(Program& program, Rank rank) {
  return program.open(rank, -1);
}

inline bool is_selection_end(const Operation::Action& action) {
  const auto* mark = std::get_if<op::Mark>(&action);
  return mark != nullptr && mark->what == op::Mark::Of::selection_end;
}

}  // namespace forerun::workload
