// One thread's clocks, and its lane in the trace. The clock runs while the program computes: a hook stops it,
// writes its records, and starts it again.
#pragma once

#include <cerrno>
#include <initializer_list>
#include <utility>

#include "journal.hpp"

namespace forerun::record {

class Thread {
 public:
  // `is_own` for the thread that stands for its process.
  void begin(bool is_own);
  void end();

  // Within a call of MPI, CUDA or NCCL, the clock is stopped already.
  void stop_clock();
  void start_clock();

  // For such a call. It may spin, so the thread no longer counts as a helper.
  void stop_for_library();

  // The first record after a stop takes the compute before it.
  void write(Kind kind, Fields fields, std::string_view text = {}, Field site = 0);
  void write(Kind kind, std::initializer_list<Field> fields) { write(kind, {fields.begin(), fields.size()}); }

  // A test or a probe that found nothing, or a sleep among such. A run of them becomes one record.
  // `asked` is where the program keeps the requests, or null for a probe.
  void fold_poll(const void* asked);
  void fold_sleep(Ticks asked);
  bool is_polling() const { return polls_.count > 0; }

  // The run has found what it waited for, so its sleeps and its least gaps were waiting. Otherwise they were
  // work.
  void end_polling(const void* asked);

  bool has_lane() const { return lane_ != traces::native::none; }
  bool is_in_library() const { return library_depth > 0; }
  void become_own() { is_own_ = true; }

  bool is_busy = false;  // with the recorder's own work, which no hook may record
  int library_depth = 0;

 private:
  Ticks cpu_since_last_reading(Ticks now);
  void open_lane();
  bool has_slept();  // since this was last asked
  void end_gap_between_polls();
  void write_polls();

  Field lane_ = traces::native::none;
  bool is_own_ = false;
  bool is_running_ = false;
  bool has_called_library_ = false;
  Ticks began_{};

  Ticks read_at_{};      // by the wall clock
  Ticks cpu_read_at_{};  // the same, for the CPU clock
  Ticks cpu_{};

  Ticks written_to_{};
  Ticks stopped_at_{};
  Ticks compute_{};  // since `written_to_`
  Ticks last_gap_{};
  long sleeps_ = 0;

  struct Polls {
    Field count = 0;
    Ticks in_calls{};
    Ticks spinning{};
    Ticks asleep{};
    Ticks work_before{};   // the compute before the first poll
    Ticks work_between{};  // the compute from the first poll to the latest
    Ticks ended_at{};      // when the latest poll returned
    bool has_succeeded = false;
    std::uint64_t asked = 0;  // a bit for each thing, which several may share
  } polls_;
  Polls given_up_;  // the run before, if it was work
};

[[gnu::tls_model("initial-exec")]] extern constinit thread_local Thread this_thread;

// For as long as it lives, the thread's calls and the threads that it starts are a library's own.
struct InLibrary {
  InLibrary() { ++this_thread.library_depth; }
  InLibrary(const InLibrary&) = delete;
  InLibrary& operator=(const InLibrary&) = delete;
  ~InLibrary() { --this_thread.library_depth; }
};

// For as long as it lives, hooks let everything through. It leaves errno as it found it.
class Busy {
 public:
  Busy() = default;
  Busy(const Busy&) = delete;
  Busy& operator=(const Busy&) = delete;
  ~Busy() {
    this_thread.is_busy = was_busy_;
    errno = error;
  }

  int error = errno;

 private:
  bool was_busy_ = std::exchange(this_thread.is_busy, true);
};

}  // namespace forerun::record
