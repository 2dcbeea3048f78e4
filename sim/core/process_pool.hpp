// Runs functions in child processes: SimGrid allows one simulation in a process, and one that crashes or
// runs away must not take the others along. A child starts as a copy of its parent, and dies with it.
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
  std::optional<Seconds> time;  // by the wall clock
  std::optional<Bytes> memory;  // on top of what it starts with
};

struct ChildResult {
  enum class Cause : std::uint8_t { returned, failed, out_of_time, out_of_memory, killed };

  Cause cause;
  std::string text;  // what it returned, or else why it did not
};

class ProcessPool {
 public:
  explicit ProcessPool(int most, ChildLimits limits = {}) : most_(most), limits_(limits) {}
  ProcessPool(const ProcessPool&) = delete;
  ProcessPool& operator=(const ProcessPool&) = delete;
  ~ProcessPool();

  // Waits for a free place first. `on_end` is called in the parent, from within `start` or `finish`.
  void start(const std::function<std::string()>& body, std::function<void(const ChildResult&)> on_end);

  // Waits until fewer than the most are running, or none.
  void make_room() { wait_until(most_ - 1); }
  void finish() { wait_until(0); }

  // Called a few times a second while waiting.
  std::function<void()> on_wait = [] {};

 private:
  struct Child {
    pid_t id;
    int pipe;
    std::string output;
    std::function<void(const ChildResult&)> on_end;
  };

  void wait_until(int running);

  int most_;
  ChildLimits limits_;
  std::vector<Child> running_;
};

// Replaces this process with a command from the PATH. Returns only if that fails, with the cause.
std::error_code become(std::vector<std::string> command);

// Runs a command to its end, and returns all that it printed.
ChildResult output_of(std::vector<std::string> command);

// The cores that this process may run on.
int usable_cores();

}  // namespace forerun::inline core
