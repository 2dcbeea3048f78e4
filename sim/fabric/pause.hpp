// co_await Pause(fabric, time) lets that much time pass for a task.
#pragma once

#include "core/task.hpp"
#include "fabric/flow_engine.hpp"

namespace forerun {

class Pause : public std::suspend_always {
 public:
  Pause(Fabric& fabric, Seconds time) : fabric_(fabric), time_(time) {}

  void await_suspend(std::coroutine_handle<> task) {
    task_ = task;
    fabric_.at(fabric_.now() + time_, Callback::to<&Pause::end>(this));
  }

 private:
  void end() { task_.resume(); }

  Fabric& fabric_;
  Seconds time_;
  std::coroutine_handle<> task_;
};

}  // namespace forerun
