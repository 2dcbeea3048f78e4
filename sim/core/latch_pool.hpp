// Calls back once all of several things have happened.
#pragma once

#include "core/callback.hpp"
#include "core/containers/pool.hpp"

namespace forerun::inline core {

class LatchPool {
 public:
  // The result is to be called `parts` times. The last of them calls `done`.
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
