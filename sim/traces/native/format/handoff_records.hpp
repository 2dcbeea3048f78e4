// The first field of a handoff record, which docs/trace-format.md defines.
#pragma once

#include <cstdint>

namespace forerun::traces::native {

// Traces store these numbers. A channel is a pipe, one end of a socket pair, or a named semaphore.
enum class HandoffAction : std::uint8_t {
  create,       // The amount is the semaphore's initial value.
  post,         // recorded before the call
  wait,         // recorded after a wait that succeeded
  write_begin,  // The amount is provisional.
  write_end,    // The amount is the number of bytes that the write moved.
  read,         // recorded after the call
  pair,         // The amount is the channel at the other end of the socket pair.
  wake,         // A thread has been woken, after a helper thread of its process read from a channel.
  notify,       // A thread posts an unnamed semaphore on which another thread is blocked.
  notified,     // That other thread goes on. Each blocked thread has a channel of its own.
};

}  // namespace forerun::traces::native
