#include "report/progress.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <iostream>
#include <utility>

#include <algorithm>
#include <ostream>

namespace forerun::report {

ProgressBar::ProgressBar(std::ostream& out, bool is_terminal)
    : out_(out), is_terminal_(is_terminal), next_update_(is_terminal ? 1 : 5) {}

void ProgressBar::update(double fraction, Seconds simulated, Seconds elapsed) {
  if (elapsed >= next_update_) update(fraction, to_string(simulated) + " simulated", elapsed);
}

void ProgressBar::update(double fraction, std::string_view state, Seconds elapsed) {
  if (elapsed < next_update_) return;
  // A log gets lines less often as the run goes on.
  next_update_ = elapsed + (is_terminal_ ? Seconds(0.2) : std::max(Seconds(10), elapsed / 10));

  auto status = fraction < 0 ? std::string(state) : fmt::format("{:3.0f}%, {}", 100 * fraction, state);
  if (fraction >= 0.01) {
    status += fmt::format(", about {:.0f} s left", (elapsed * (1 / fraction - 1)).value());
  }
  if (!is_terminal_) {
    out_ << "progress: " << status << std::endl;
    return;
  }
  constexpr int cells = 24;
  out_ << "\r  ";
  for (int cell = 0; cell < cells; ++cell) out_ << (cell + 0.5 < fraction * cells ? "█" : "░");
  out_ << ' ' << status << "\x1b[K" << std::flush;
  is_shown_ = true;
}

void PhaseProgress::update(std::string_view phase, std::size_t done, std::size_t total) {
  show(phase, static_cast<double>(done) / static_cast<double>(std::max<std::size_t>(total, 1)),
       fmt::format("{} of {} {}", done, total, phase));
}

void PhaseProgress::count(std::string_view noun, std::size_t done) {
  show(noun, -1, fmt::format("{} {}", done, noun));
}

void PhaseProgress::show(std::string_view phase, double fraction, const std::string& state) {
  if (std::exchange(phase_, phase) != phase) {
    bar_.emplace(std::cerr, isatty(STDERR_FILENO) != 0);
    start_ = std::chrono::steady_clock::now();
  }
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_;
  bar_.value().update(fraction, state, Seconds(elapsed.count()));
}

void PhaseProgress::clear() {
  bar_.reset();
  phase_ = {};
}

void ProgressBar::clear() {
  if (is_shown_) out_ << "\r\x1b[K" << std::flush;
  is_shown_ = false;
}

}  // namespace forerun::report
