// Countdown latches for callbacks: calls one callback after several parts have completed.
#pragma once

#include "core/callback.hpp"
#include "core/containers/pool.hpp"

namespace forerun::inline core {

class LatchPool {
 public:
  // Returns a callback that must be called `parts` times. The last call runs `done`.
  Callback after(int parts, Callback done) {
    return parts == 1 ? done : Callback::to<&LatchPool::arrive>(this, countdowns_.take() = {parts, done});
  }

 private:
  struct Countdown {
    int parts;
    Callback done;
  };

  void arrive(Countdown& countdown) {
    if (--countdown.parts > 0) return;
    const Callback done = countdown.done;
    countdowns_.release(countdown);
    done();
  }

  Pool<Countdown> countdowns_;
};

}  // namespace forerun::inline core
