#include "workload/passes/rewritten.hpp"

namespace forerun::workload {
namespace {

class RewrittenStream : public OperationStream {
 public:
  explicit RewrittenStream(std::unique_ptr<OperationStream> stream) : source(std::move(stream)) {}

  bool next(const Outcome& latest, Operation& operation) override {
    source.latest = latest;
    const auto* action = has_ended_ ? nullptr : actions.next();
    has_ended_ = action == nullptr;
    if (!has_ended_) operation = {*action, source.current.where};
    return !has_ended_;
  }

  double progress() const override { return source.progress(); }

  SourceOperations source;
  Generator<Operation::Action> actions;

 private:
  bool has_ended_ = false;
};

}  // namespace

bool SourceOperations::advance() {
  if (!ahead_) return stream_->next(latest, current);
  current = *ahead_;
  ahead_.reset();
  return true;
}

const op::ViewAccess* SourceOperations::view_after_barrier() {
  const auto* barrier = std::get_if<op::Collective>(&current.action);
  if (barrier == nullptr || barrier->kind != CollectiveKind::barrier || barrier->request != blocking)
    return nullptr;
  if (Operation next; !ahead_ && stream_->next(latest, next)) ahead_ = next;
  const auto* view = ahead_ ? std::get_if<op::ViewAccess>(&ahead_->action) : nullptr;
  return view != nullptr && view->communicator == barrier->communicator ? view : nullptr;
}

std::vector<std::unique_ptr<OperationStream>> RewrittenProgram::open(Rank rank, int instance) {
  auto threads = source_->open(rank, instance);
  for (auto& thread : threads) {
    auto stream = std::make_unique<RewrittenStream>(std::move(thread));
    stream->actions = rewrite(stream->source, rank, &thread == threads.data());
    thread = std::move(stream);
  }
  return threads;
}

}  // namespace forerun::workload
