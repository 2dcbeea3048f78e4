// Shows the progress of a long run, as a bar on a terminal or as occasional lines in a log.
#pragma once

#include <chrono>
#include <iosfwd>
#include <optional>
#include <string_view>

#include "core/units.hpp"

namespace forerun::report {

class ProgressBar {
 public:
  ProgressBar(std::ostream& out, bool is_terminal);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { clear(); }

  // `elapsed` is the wall-clock time since the start. A short run shows nothing.
  void update(double fraction, Seconds simulated, Seconds elapsed);
  void update(double fraction, std::string_view state, Seconds elapsed);

  // Erases the bar, so that other output can be printed.
  void clear();

 private:
  std::ostream& out_;
  bool is_terminal_;
  bool is_shown_ = false;
  Seconds next_update_;
};

// Shows the progress of successive phases on standard error. Each phase has its own estimate of the remaining
// time.
class PhaseProgress {
 public:
  void update(std::string_view phase, std::size_t done, std::size_t total);

  // Shows only a count, for a phase whose total is not known.
  void count(std::string_view noun, std::size_t done);

  void clear();

 private:
  void show(std::string_view phase, double fraction, const std::string& state);

  std::string_view phase_;
  std::optional<ProgressBar> bar_;
  std::chrono::steady_clock::time_point start_;
};

}  // namespace forerun::report
