// Hooks for the starts and ends of threads and processes, and for waiting.
#include <sys/wait.h>
#include <unistd.h>

#include <ctime>

#include "core/io/elf.hpp"
#include "hook.hpp"
#include "ops/kinds.hpp"
#include "process.hpp"
#include "traces/native/format/folder.hpp"

namespace forerun::record {
namespace {

struct ThreadStart {
  void* (*body)(void*);
  void* argument;
  bool is_of_library;
};

// Also ends a thread that exits or is cancelled.
struct ThreadEnd {
  ~ThreadEnd() {
    if (process == nullptr) return;
    const Busy busy;
    process->helpers.leave();
    this_thread.end();
  }
};

void* run_thread(void* given) {
  const auto [body, argument, is_of_library] = *static_cast<ThreadStart*>(given);
  {
    const Busy busy;
    delete static_cast<ThreadStart*>(given);
    this_thread.begin(false);
    this_thread.library_depth = is_of_library ? 1 : 0;
    if (!is_of_library) process->helpers.enter();
  }
  const ThreadEnd end;
  return body(argument);
}

void create_thread(Call& call, Skip, Skip, void* (*body)(void*), void* argument) {
  auto* const start = new ThreadStart{body, argument, this_thread.is_in_library()};
  call.words[2] = std::bit_cast<Word>(&run_thread);
  call.words[3] = std::bit_cast<Word>(start);
  if (call.forward() != 0) delete start;
}

// The wait itself is not timed as a call: it is when helpers do their work.
void record_join(Call& call) {
  if (this_thread.is_in_library() || !this_thread.has_number()) return;
  this_thread.stop_clock();
  call.write(Kind::join, {});
}

void join_thread(Call& call) {
  if (call.forward() == 0 && process->thread_count > 1) record_join(call);
}

void reap_child(Call& call) {
  if (call.forward() > 0) record_join(call);
}

void await_command(Call& call) {
  if (call.forward() >= 0) record_join(call);
}

// Adds a warning if a program that is about to start cannot be recorded. The trace would otherwise hold no
// sign of that program.
void check_program(const char* path, char* const* environment) {
  if (this_thread.is_in_library() || path == nullptr || access(path, X_OK) != 0) return;
  const auto has = [&](std::string_view name) {
    for (const auto* entry = environment; entry != nullptr && *entry != nullptr; ++entry) {
      if (std::string_view(*entry).starts_with(name)) return true;
    }
    return false;
  };
  const char* cause = is_statically_linked(path) ? "it is statically linked"
                      : !has("LD_PRELOAD=") || !has(traces::native::folder_variable)
                          ? "it was started without the recorder's environment"
                          : nullptr;
  if (cause != nullptr)
    process->journal.add_fact("warning", std::string(path).append(" is not recorded: ").append(cause));
}

void spawn(Call& /*call*/, Skip, const char* path, Skip, Skip, Skip, char* const* environment) {
  check_program(path, environment);
}

template <bool HasEnvironment>
void replace_program(Call& /*call*/, const char* path, Skip, char* const* environment) {
  check_program(path, HasEnvironment ? environment : environ);
  if (!process->journal.is_owner()) return;
  this_thread.stop_clock();
  this_thread.write(Kind::end, {0});
  process->journal.flush();
}

void exit_at_once(Call& /*call*/) {
  end_process();
}

// A thread without records only computes, and sleeps only to wait for work.
void record_sleep(Call& call, std::chrono::nanoseconds asked) {
  if (this_thread.is_in_library() || !this_thread.has_number()) return;
  const Ticks start = wall_clock();
  call.forward_timed();
  const auto slept = std::min<std::chrono::nanoseconds>(asked, wall_clock() - start);
  if (this_thread.is_polling()) return this_thread.fold_sleep(std::chrono::duration_cast<Ticks>(slept));
  call.write(Kind::delay, {traces::native::to_field(std::chrono::duration<double>(slept).count()),
                           static_cast<Field>(Category::idle)});
}

template <class Unit>
void sleep_for(Call& call, unsigned count) {
  record_sleep(call, Unit(count));
}

// The argument may be an absolute time. That exceeds the sleep's length, so the measured length is recorded.
void sleep_exactly(Call& call, const timespec* time) {
  constexpr time_t years = 1L << 32;
  if (time != nullptr)
    record_sleep(
        call, std::chrono::seconds(std::min(time->tv_sec, years)) + std::chrono::nanoseconds(time->tv_nsec));
}

void sleep_by_clock(Call& call, Skip, Skip, const timespec* time) {
  sleep_exactly(call, time);
}

}  // namespace

// clang-format off
FORERUN_HOOK(pthread_create, create_thread)  FORERUN_HOOK(pthread_join, join_thread)
FORERUN_HOOK(wait, reap_child)               FORERUN_HOOK(waitpid, reap_child)
FORERUN_HOOK(wait3, reap_child)              FORERUN_HOOK(wait4, reap_child)
FORERUN_HOOK(system, await_command)          FORERUN_HOOK(pclose, await_command)
FORERUN_HOOK(execve, replace_program<true>)  FORERUN_HOOK(execv, replace_program<false>)
FORERUN_HOOK(execvpe, replace_program<true>) FORERUN_HOOK(execvp, replace_program<false>)
FORERUN_HOOK(posix_spawn, spawn)             FORERUN_HOOK(posix_spawnp, spawn)
FORERUN_HOOK(_exit, exit_at_once)            FORERUN_HOOK(_Exit, exit_at_once)
FORERUN_HOOK(nanosleep, sleep_exactly)       FORERUN_HOOK(clock_nanosleep, sleep_by_clock)
FORERUN_HOOK(sleep, sleep_for<std::chrono::seconds>)
FORERUN_HOOK(usleep, sleep_for<std::chrono::microseconds>)
// clang-format on

}  // namespace forerun::record
