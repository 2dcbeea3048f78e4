// Runs functions in child processes. SimGrid allows only one simulation per process, and a simulation that
// crashes or never ends must not affect the others. A child starts as a copy of its parent, and is killed
// when the parent exits.
#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>
#include <string>
#include <system_error>
#include <vector>

#include "core/units.hpp"

namespace forerun::inline core {

struct ChildLimits {
  std::optional<Seconds> time;  // wall-clock time
  std::optional<Bytes> memory;  // in addition to the memory that the child inherits
};

struct ChildResult {
  enum class Cause : std::uint8_t { returned, failed, out_of_time, out_of_memory, killed };

  Cause cause;
  std::string text;  // the function's return value, or the reason for the failure
};

class ProcessPool {
 public:
  explicit ProcessPool(int max_count, ChildLimits limits = {}) : max_children_(max_count), limits_(limits) {}
  ProcessPool(const ProcessPool&) = delete;
  ProcessPool& operator=(const ProcessPool&) = delete;
  ~ProcessPool();

  // Waits for a free slot, and then forks. `on_end` is called in the parent, from within `start` or `finish`.
  void start(const std::function<std::string()>& body, std::function<void(const ChildResult&)> on_end);

  // These functions wait until a slot is free, and until all children have ended.
  void wait_for_slot() { wait_until(max_children_ - 1); }
  void finish() { wait_until(0); }

  // The pool calls this function a few times per second while it waits.
  std::function<void()> on_wait = [] {};

 private:
  struct Child {
    pid_t id;
    int pipe;
    std::string output;
    std::function<void(const ChildResult&)> on_end;
  };

  void wait_until(int running);

  int max_children_;
  ChildLimits limits_;
  std::vector<Child> running_;
};

// Replaces this process with a command from the PATH. Returns only if that fails, with the cause.
std::error_code exec_command(std::vector<std::string> command);

// Runs a command to its end, and returns its standard output and standard error.
ChildResult output_of(std::vector<std::string> command);
bool is_on_path(const std::string& program);

// Returns the number of cores that this process may run on.
int usable_cores();

}  // namespace forerun::inline core
