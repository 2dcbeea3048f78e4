// `co_await Pause(engine, time)` suspends a task for that much simulated time.
#pragma once

#include "core/task.hpp"
#include "fabric/flow_engine.hpp"

namespace forerun::inline fabric {

class Pause : public std::suspend_always {
 public:
  Pause(FlowEngine& engine, Seconds time) : engine_(engine), time_(time) {}

  void await_suspend(std::coroutine_handle<> task) {
    task_ = task;
    engine_.at(engine_.now() + time_, Callback::to<&Pause::end>(this));
  }

 private:
  void end() { task_.resume(); }

  FlowEngine& engine_;
  Seconds time_;
  std::coroutine_handle<> task_;
};

}  // namespace forerun::inline fabric
