#include "traces/profiles/steps.hpp"

namespace forerun::traces::profiles {

void ThreadWriter::write(Step step) {
  using enum op::GpuSync::Action;
  work_until(step.from, step.operation.where);
  if (auto* delay = std::get_if<op::Delay>(&step.operation.action))
    delay->time = std::max(step.to - clock_, Seconds());
  clock_ = std::max(clock_, step.to);
  if (auto* sync = std::get_if<op::GpuSync>(&step.operation.action);
      sync != nullptr && sync->action != for_device) {
    const std::int64_t number = sync->event;
    auto& [event, waiters] = awaited_.at(number);
    sync->event = event;
    if (--waiters == 0) {
      spare_events_.push_back(event);
      awaited_.erase(number);
    }
  }
  spool_.append(thread_, step.operation);
  if (step.waiters == 0) return;
  if (spare_events_.empty()) spare_events_.push_back(std::ssize(awaited_) + 1);
  awaited_[step.number] = {spare_events_.back(), step.waiters};
  spool_.append(thread_, {op::GpuSync{record, step.stream, spare_events_.back()}, step.operation.where});
  spare_events_.pop_back();
}

void ThreadWriter::start_at(Seconds time, const Location& where) {
  if (time > Seconds()) spool_.append(thread_, {op::Delay{time}, where});
}

void ThreadWriter::work_until(Seconds time, const Location& where) {
  if (time <= clock_) return;
  const Seconds own_time = overhead_.own_time_of({std::exchange(clock_, time), time});
  spool_.append(thread_, {op::Compute{.time = own_time}, where});
}

}  // namespace forerun::traces::profiles
