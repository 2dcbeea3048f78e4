#include "handoffs.hpp"

#include <fcntl.h>
#include <semaphore.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <limits>

#include "process.hpp"
#include "traces/native/format/handoff_records.hpp"

namespace forerun::record {
namespace {

using traces::native::HandoffAction;

constinit NamedSemaphores named_semaphores;

// A thread without records stays a helper, whose compute counts for the main thread. Its handoffs therefore
// belong to no thread of the trace, and carry the helper's start and their own time.
void record_handoff(Call& call, HandoffAction action, Field channel, Field amount = 1, Field capacity = 0) {
  const auto what = static_cast<Field>(action);
  if (this_thread.has_number()) {
    this_thread.stop_clock();
    call.write(Kind::handoff, {what, channel, amount, capacity});
    return this_thread.start_clock();
  }
  const std::array fields{what, channel, amount, capacity, this_thread.began().count(), wall_clock().count()};
  process->journal.add({Kind::handoff, fields});
  if (action == HandoffAction::read) process->has_helper_read = true;
}

int socket_option(int descriptor, int name) {
  int value = 0;
  socklen_t size = sizeof value;
  getsockopt(descriptor, SOL_SOCKET, name, &value, &size);
  return value;
}

// Returns 0 unless the descriptor is a pipe or a local socket. The standard streams are left out, because
// they lead to a launcher or a terminal.
Field channel_of(int descriptor) {
  struct stat status {};
  if (descriptor <= STDERR_FILENO || this_thread.is_in_library() || fstat(descriptor, &status) != 0) return 0;
  const bool is_channel = S_ISFIFO(status.st_mode) ||
                          (S_ISSOCK(status.st_mode) && socket_option(descriptor, SO_DOMAIN) == AF_UNIX);
  return is_channel ? static_cast<Field>(status.st_ino ^ (status.st_dev << 32U)) : 0;
}

Field capacity_of(int descriptor) {
  const int pipe_size = fcntl(descriptor, F_GETPIPE_SZ);
  return pipe_size > 0 ? pipe_size : socket_option(descriptor, SO_SNDBUF);
}

void create_socket_pair(Call& call, Skip, Skip, Skip, const int* ends) {
  if (call.forward() != 0) return;
  const std::array channels{channel_of(ends[0]), channel_of(ends[1])};
  if (channels[0] != 0 && channels[1] != 0)
    record_handoff(call, HandoffAction::pair, channels[0], channels[1]);
}

void open_semaphore(Call& call, const char* name, int flags, Skip, unsigned value) {
  const auto* semaphore = call.forward<sem_t*>();
  if (semaphore == SEM_FAILED || this_thread.is_in_library()) return;
  const auto channel = static_cast<Field>(std::hash<std::string_view>()(name) | 1U);
  named_semaphores.set(semaphore, channel);
  if ((flags & O_CREAT) != 0) record_handoff(call, HandoffAction::create, channel, value);
}

void close_semaphore(Call& /*call*/, const void* semaphore) {
  if (named_semaphores.channel_of(semaphore) != 0) named_semaphores.set(semaphore, 0);
}

bool is_replayed_thread() {
  return this_thread.has_number() && !this_thread.is_in_library();
}

Field channel_of_thread(Field number) {
  return (Field{getpid()} << 32U) + number;
}

void post_semaphore(Call& call, const void* semaphore) {
  if (const Field channel = named_semaphores.channel_of(semaphore); channel != 0)
    return record_handoff(call, HandoffAction::post, channel);
  if (!is_replayed_thread()) return;
  const Field blocked = process->blocked.claim(semaphore, process->thread_count);
  if (blocked != traces::native::none)
    record_handoff(call, HandoffAction::notify, channel_of_thread(blocked));
}

void try_semaphore(Call& call, const void* semaphore) {
  if (const Field channel = named_semaphores.channel_of(semaphore); channel != 0 && call.forward() == 0)
    record_handoff(call, HandoffAction::wait, channel);
}

// Python's threads block on unnamed semaphores, at a queue.Queue or for the results that a helper thread
// collects in Pool.map. Such semaphores are too busy to record in full, so only these wake-ups are recorded.
void await_semaphore(Call& call, const void* semaphore) {
  if (named_semaphores.channel_of(semaphore) != 0) return try_semaphore(call, semaphore);
  if (!is_replayed_thread()) return;
  process->blocked.enter(this_thread.number(), semaphore);
  const bool has_succeeded = call.forward() == 0;
  if (process->blocked.leave(this_thread.number()))
    record_handoff(call, HandoffAction::notified, channel_of_thread(this_thread.number()));
  if (has_succeeded && process->has_helper_read.exchange(false)) record_handoff(call, HandoffAction::wake, 0);
}

}  // namespace

void record_pipe_transfer(Call& call, Kind kind, int descriptor) {
  const Field channel = channel_of(descriptor);
  if (kind == Kind::read) {
    if (channel != 0 && call.forward<ssize_t>() > 0)
      record_handoff(call, HandoffAction::read, channel, call.forward<ssize_t>());
    return;
  }
  // A pool kills its workers once they have sent their results, so a write is recorded before it is made.
  // The third argument is the size in every call but writev.
  if (channel != 0)
    record_handoff(call, HandoffAction::write_begin, channel,
                   std::clamp<Field>(call.words[2], 0, std::numeric_limits<int>::max()));
  if (process->is_worker) process->journal.flush();
  if (channel == 0) return;
  const auto bytes = std::max<ssize_t>(call.forward<ssize_t>(), 0);
  record_handoff(call, HandoffAction::write_end, channel, bytes, capacity_of(descriptor));
}

// clang-format off
FORERUN_HOOK(socketpair, create_socket_pair)
FORERUN_HOOK(sem_open, open_semaphore)        FORERUN_HOOK(sem_close, close_semaphore)
FORERUN_HOOK(sem_post, post_semaphore)        FORERUN_HOOK(sem_trywait, try_semaphore)
FORERUN_HOOK(sem_wait, await_semaphore)       FORERUN_HOOK(sem_timedwait, await_semaphore)
FORERUN_HOOK(sem_clockwait, await_semaphore)
// clang-format on

}  // namespace forerun::record
