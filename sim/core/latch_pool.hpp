// Countdown latches for callbacks: calls one callback after several parts have completed.
#pragma once

#include "core/callback.hpp"
#include "core/containers/pool.hpp"

namespace forerun::inline core {

class LatchPool {
 public:
  // Returns a callback that must be called `parts` times. The last call runs `done`.
  Callback after(int parts, Callback done) {
    return parts == 1 ? done : Callback::to<&LatchPool::arrive>(this, joins_.take() = {parts, done});
  }

 private:
  struct Join {
    int parts;
    Callback done;
  };

  void arrive(Join& join) {
    if (--join.parts > 0) return;
    const Callback done = join.done;
    joins_.release(join);
    done();
  }

  Pool<Join> joins_;
};

}  // namespace forerun::inline core
