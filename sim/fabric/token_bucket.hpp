// A link behind a traffic shaper, such as Linux's tbf. While the link is idle it gains tokens at its rate, up
// to its burst size. Bytes that find tokens pass without taking time.
#pragma once

#include <algorithm>

#include "core/units.hpp"

namespace forerun::inline fabric {

class TokenBucket {
 public:
  // Returns how many of the bytes pass at once.
  Bytes spend(Bytes bytes, Seconds now, Bandwidth rate, Bytes burst) {
    tokens_ = std::min(burst, tokens_ + rate * (now - idle_since_));
    const Bytes at_once = std::min(bytes, tokens_);
    tokens_ -= at_once;
    return at_once;
  }

  void become_idle(Seconds now) { idle_since_ = now; }

 private:
  Bytes tokens_;
  Seconds idle_since_;
};

}  // namespace forerun::inline fabric
