// Callbacks that run at a simulated time. Callbacks with the same time run in the order in which they were
// added.
#pragma once

#include <vector>

#include "core/callback.hpp"
#include "fabric/calendar.hpp"

namespace forerun::inline fabric {

class EventQueue {
 public:
  // Events that are due within `resolution` of the current event run together with it, as in SimGrid.
  explicit EventQueue(Seconds resolution) : resolution_(resolution) {}

  Seconds now() const { return now_; }
  Seconds resolution() const { return resolution_; }

  // A time in the past is treated as now.
  void at(Seconds time, Callback callback) {
    if (time <= now_) {
      due_.push_back(callback);
    } else {
      later_.add(time, callback);
      last_ = time > last_ ? time : last_;
    }
  }

  Seconds next_time() const { return due_.empty() ? later_.first_time() : now_; }
  Seconds last_time() const { return last_; }

  // The clock never goes back.
  void move_to(Seconds time) { now_ = time > now_ ? time : now_; }
  void run_due();

 private:
  void run_all();

  Seconds resolution_;
  Seconds now_;
  Seconds last_;
  Calendar<Callback> later_;
  std::vector<Callback> due_;
  std::vector<Callback> running_;
  std::vector<Callback> to_prefetch_;
};

}  // namespace forerun::inline fabric
