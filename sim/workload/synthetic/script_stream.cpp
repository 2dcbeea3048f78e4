#include "workload/synthetic/script_stream.hpp"

#include <algorithm>
#include <cmath>

namespace forerun::workload::synthetic {

bool ScriptStream::next(const Outcome& latest, Operation& operation) {
  set_variables(latest);
  while (!frames_.empty()) {
    auto& frame = frames_.back();
    if (frame.position == frame.list->size()) {
      if (next_iteration(frame, operation)) return true;
      frames_.pop_back();
      continue;
    }
    const auto& statement = (*frame.list)[frame.position];
    if (part_ == 0 && !begin(statement)) continue;
    const Random before = state_.random;
    if (statement.action(state_, part_++, operation.action)) {
      if (state_.random != before) {
        for (auto& enclosing : frames_) enclosing.has_drawn = true;
      }
      operation.where = statement.where;
      return true;
    }
    part_ = 0;
    ++frame.position;
  }
  return false;
}

// Each statement is weighted by its number of actions. The finished share is computed from the innermost list
// outwards.
double ScriptStream::progress() const {
  if (frames_.empty()) return 1;
  double done = 1;
  for (auto i = frames_.size(); i-- > 0;) {
    const auto& frame = frames_[i];
    const auto passed = std::span(*frame.list).first(frame.position);
    // A frame's position is already past the statement that the next frame runs.
    const double unfinished =
        i + 1 < frames_.size() && !passed.empty() ? passed.back().estimated_actions * (1 - done) : 0;
    const double total_actions = sum_estimated_actions(*frame.list);
    const double finished_share =
        total_actions > 0 ? (sum_estimated_actions(passed) - unfinished) / total_actions : 1;
    done = std::clamp((static_cast<double>(frame.iteration) + finished_share) /
                          static_cast<double>(std::max<std::int64_t>(frame.count, 1)),
                      0.0, 1.0);
  }
  return done;
}

void ScriptStream::set_variables(const Outcome& latest) {
  context_.rank = state_.rank;
  context_.groups.enter(state_.rank);
  variables_.random = random_;
  variables_.training = state_.training();
  variables_.job = state_.job;
  variables_.done = latest.done ? 1 : 0;
  variables_.source = latest.source;
  variables_.tag = latest.tag;
  variables_.bytes = latest.bytes.value();
  for (const auto& frame : frames_) {
    if (frame.loop != nullptr) counter_of(frame) = static_cast<double>(frame.iteration);
  }
}

// Returns true if the statement is an action to run. Otherwise the statement has been skipped or entered.
bool ScriptStream::begin(const Statement& statement) {
  variables_.random = random_ = state_.random.uniform();
  const bool is_due = !statement.every || std::fmod(variables_.counters[statement.enclosing_loops - 1] + 1,
                                                    (*statement.every)()) == 0;
  const bool holds = is_due && (!statement.when || (*statement.when)() != 0);
  if (holds && statement.action) return true;

  ++frames_.back().position;
  if (holds && statement.repeat) {
    const auto count = statement.iterations();
    frames_.push_back(
        {&statement.body, &statement, -1, count, static_cast<std::uint32_t>(statement.body.size())});
  } else if (is_due && (holds || !statement.otherwise.empty())) {
    frames_.push_back({.list = holds ? &statement.body : &statement.otherwise});
  }
  return false;
}

bool ScriptStream::next_iteration(Frame& frame, Operation& operation) {
  if (frame.loop == nullptr || frame.iteration + 1 >= frame.count) return false;
  if (frame.iteration >= 0 && frame.loop->until && (*frame.loop->until)() != 0) return false;
  frame.position = 0;
  counter_of(frame) = static_cast<double>(++frame.iteration);
  operation = {op::Iteration{frame.iteration, frame.loop->enclosing_loops}, frame.loop->where};
  if (reports_periods_ && frame.count >= min_iterations && !frame.has_drawn) record_period_start(frame);
  return true;
}

void ScriptStream::record_period_start(const Frame& frame) {
  const auto& periodicity = frame.loop->periodicity;
  for (int level_in_loop = 0; level_in_loop < periodicity.levels(); ++level_in_loop) {
    const auto range = periodicity.around(frame.iteration, level_in_loop, frame.count);
    const auto [first, end, period] = range;
    if (end - first < std::max(min_iterations, min_periods * period) ||
        (frame.iteration - first) % period != 0)
      continue;
    const int level = frame.loop->enclosing_loops * LoopPeriodicity::max_levels + level_in_loop;
    auto level_state = std::ranges::find(latest_, level, &LatestPeriod::level);
    if (level_state == latest_.end())
      level_state = latest_.insert(level_state, {level, 0, nullptr, {}, state_.random, state_.random});
    *level_state = {level,
                    level_state->serial + (frame.iteration == first ? 1 : 0),
                    frame.loop,
                    range,
                    state_.random,
                    level_state->at_latest,
                    std::move(level_state->offsets),
                    std::move(level_state->moved)};
    record_offsets(*level_state, frame.iteration > first);
    period_starts.push_back(
        {level, level_state->serial, (frame.iteration - first) / period, period, periodicity.advances_reads});
  }
}

void ScriptStream::record_offsets(LatestPeriod& latest, bool follows_another) const {
  latest.offsets.resize(state_.extras().files.size());
  latest.moved.resize(state_.extras().files.size());
  for (std::size_t file = 0; file < state_.extras().files.size(); ++file) {
    const std::array now{state_.extras().files[file].read_to, state_.extras().files[file].written_to};
    for (std::size_t direction = 0; direction < now.size(); ++direction)
      latest.moved[file][direction] =
          follows_another ? now[direction] - latest.offsets[file][direction] : Bytes();
    latest.offsets[file] = now;
  }
}

std::vector<FileAdvance> ScriptStream::advances(const LoopPeriod& loop_period) const {
  std::vector<FileAdvance> file_advances;
  if (frame_of(loop_period) == frames_.size()) return file_advances;
  const auto& moved = std::ranges::find(latest_, loop_period.level, &LatestPeriod::level)->moved;
  for (std::size_t file = 0; file < moved.size(); ++file) {
    for (const Bytes bytes : moved[file]) {
      if (bytes > Bytes()) file_advances.push_back({&context_.files[file], bytes});
    }
  }
  return file_advances;
}

// Returns the index of the loop's frame, or the number of frames if the periodic range is over.
std::size_t ScriptStream::frame_of(const LoopPeriod& loop_period) const {
  const auto level_state = std::ranges::find(latest_, loop_period.level, &LatestPeriod::level);
  if (level_state == latest_.end() || level_state->serial != loop_period.serial) return frames_.size();
  return std::ranges::find(frames_, level_state->loop, &Frame::loop) - frames_.begin();
}

std::int64_t ScriptStream::periods_left(const LoopPeriod& loop_period) const {
  const auto pos = frame_of(loop_period);
  if (pos == frames_.size() || frames_[pos].has_drawn) return 0;
  const auto [first, end, period] =
      std::ranges::find(latest_, loop_period.level, &LatestPeriod::level)->range;
  const auto iteration = frames_[pos].iteration;
  return iteration < first || iteration >= end ? 0 : (end - 1 - iteration) / period;
}

// The random numbers and the file offsets advance too, so that they have the same values after the loop as
// without skipping.
void ScriptStream::skip(const LoopPeriod& loop_period, std::int64_t periods) {
  const auto level_state = std::ranges::find(latest_, loop_period.level, &LatestPeriod::level);
  const auto skipped_draws =
      level_state->at_latest.distance_from(level_state->at_previous) * static_cast<std::uint64_t>(periods);
  frames_[frame_of(loop_period)].iteration += level_state->range.period * periods;
  state_.random.advance(skipped_draws);
  auto passed = level_state->moved;
  for (std::size_t file = 0; file < passed.size(); ++file) {
    auto& [read, written] = passed[file];
    read = read * static_cast<double>(periods);
    written = written * static_cast<double>(periods);
    state_.extras().files[file].read_to += read;
    state_.extras().files[file].written_to += written;
  }
  for (auto& inner : latest_) {
    if (inner.level < loop_period.level) continue;
    inner.at_latest.advance(skipped_draws);
    inner.at_previous.advance(skipped_draws);
    for (std::size_t file = 0; file < std::min(passed.size(), inner.offsets.size()); ++file) {
      inner.offsets[file][0] += passed[file][0];
      inner.offsets[file][1] += passed[file][1];
    }
    if (inner.level > loop_period.level && inner.loop == level_state->loop) {
      inner.range.first += level_state->range.period * periods;
      inner.range.end += level_state->range.period * periods;
    }
  }
}

}  // namespace forerun::workload::synthetic
