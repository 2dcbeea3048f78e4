#include "cli/interruption.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <tuple>

namespace forerun::cli {
namespace {

struct Progress {
  std::atomic<pid_t> process;  // Forked children of this process print nothing.
  std::atomic<double> fraction = -1;
  std::atomic<double> seconds;
} progress;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables): a signal handler needs a global

// A signal handler can interrupt any code, so it allocates no memory and takes no lock.
void on_interruption(int signal) {
  std::array<char, 128> line{};
  const double fraction = progress.fraction;
  const auto written =
      fraction < 0
          ? fmt::format_to_n(line.data(), line.size(),
                             "\ninterrupted while reading the input and setting up\n")
          : fmt::format_to_n(line.data(), line.size(),
                             "\ninterrupted at about {:.0f}% of the run, after {:.4g} s of simulated time\n",
                             100 * fraction, progress.seconds.load());
  if (getpid() == progress.process) std::ignore = write(STDERR_FILENO, line.data(), written.size);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

void report_interruptions() {
  progress.process = getpid();
  if (std::signal(SIGINT, on_interruption) == SIG_IGN) std::signal(SIGINT, SIG_IGN);
}

void note_progress(double fraction, Seconds simulated) {
  progress.seconds = simulated.value();
  progress.fraction = fraction;
}

}  // namespace forerun::cli
