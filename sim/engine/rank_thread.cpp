#include "engine/rank_thread.hpp"

#include <fmt/format.h>

#include "engine/job_copy.hpp"
#include "model/models.hpp"

namespace forerun::engine {

RankThread::RankThread(JobCopy& job, Rank rank, int number, int index,
                       std::unique_ptr<OperationStream> stream)
    : Thread(job.engine, rank, number, index), job_(job), stream_(std::move(stream)) {
  account.times[Category::idle] = clock_;
  sleep_until(clock_, Category::idle);
}

template <class Op>
bool RankThread::run(const Op& operation) {
  return model::run_in_model(job_, *this, operation);
}

void RankThread::resume() {
  if (has_finished_) return;
  charge_elapsed_time();
  // A thread whose operations take no time yields now and then, so that the progress bar still moves.
  constexpr int max_operations_in_a_row = 1 << 14;
  Operation operation;
  for (int count = 0; count < max_operations_in_a_row; ++count) {
    if (!stream_->next(outcome, operation)) return finish();
    if (periodic_ != nullptr && !periodic_->period_starts.empty()) job_.fast_forward.on_period_starts(*this);
    where_ = operation.where;
    ++operations_;
    if (engine_.timeline() != nullptr) operation_name_ = name_of(operation.action);
    if (!std::visit([this](const auto& action) { return run(action); }, operation.action)) return;
  }
  sleep_until(clock_, category_);
}

// The size of a stream is not known here, so the usual size is fetched.
bool RankThread::prefetch(int stage) const {
  constexpr std::size_t stream_size = 192;
  if (stage == 1) prefetch_object(this);
  if (stage == 2) prefetch_bytes(stream_.get(), stream_size);
  if (stage == 2 || stage == 3) model::prefetch_in_models(job_, *this, stage - 2);
  return stage < 3 || stream_->prefetch(stage - 3);
}

void RankThread::charge_elapsed_time() {
  if (Timeline* timeline = engine_.timeline()) record(*timeline);
  account.times[category_] += engine_.now() - clock_;
  clock_ = engine_.now();
}

void RankThread::finish() {
  operation_name_ = "finalize";
  if (std::ranges::all_of(job_.models, [this](const auto& model) { return model->finish(*this); })) stop();
}

void RankThread::stop() {
  if (has_finished_) return;
  charge_elapsed_time();
  has_finished_ = true;
  clock_ += engine_.skipped();
  job_.on_thread_end();
}

double RankThread::progress() const {
  if (has_finished_) return 1;
  double share = stream_->progress();
  for (const auto& model : job_.models) share *= model->completed_share(*this);
  return share;
}

void RankThread::record(Timeline& timeline) {
  if (is_main()) timeline.add_activity(category_, clock_, engine_.now());
  const Rank overall = job_.ranks_before + rank_;
  if (!timeline.shows(overall)) return;
  auto& track = timeline.thread_track(overall, number_);
  if (track.name.empty())
    track.name =
        fmt::format("{}rank {}{} on node {}", job_.machine.jobs > 1 ? job_.name + ", " : "", rank_,
                    is_main() ? "" : fmt::format(", thread {}", number_), job_.placement.node_of(rank_));
  timeline.add(track, category_, {clock_, engine_.now(), operation_name_, where_});
}

bool RankThread::listen_for_periods() {
  auto* source = dynamic_cast<PeriodicStream*>(stream_.get());
  if (source != nullptr && source->listen()) periodic_ = source;
  return periodic_ != nullptr;
}

bool RankThread::run(const op::Iteration& iteration) {
  if (iteration.depth == 0) iteration_ = iteration.index;
  return true;
}

// At the end of a window, the thread sleeps for the time of the steps that the window represents.
bool RankThread::run(const op::Mark& mark) {
  if (mark.what == op::Mark::Of::weight) weight_ = mark.amount;
  for (const auto& model : job_.models) model->on_mark(*this, mark);
  const Seconds skipped = job_.fast_forward.on_mark(*this, mark);
  if (skipped == Seconds()) return true;
  clock_ += skipped;
  for (const auto& model : job_.models) model->hold_queued_work(*this);
  return sleep_until(clock_, Category::idle);
}

bool RankThread::run(const op::Selection& selection) {
  throw std::logic_error("a selection of " + selection.dataset->name + " was not lowered, at " +
                         to_string(where_));
}

}  // namespace forerun::engine
