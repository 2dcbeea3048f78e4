#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <iostream>

#include "cli/commands.hpp"
#include "report/json.hpp"
#include "report/progress.hpp"
#include "report/terminal.hpp"

namespace forerun::cli {

void run(const Scenario& scenario, bool as_json) {
  const auto start = std::chrono::steady_clock::now();
  ProgressBar bar(std::cerr, isatty(STDERR_FILENO) != 0);
  const auto result = simulate(scenario, {.on_warning =
                                              [&](const std::string& warning) {
                                                bar.clear();
                                                warn(warning);
                                              },
                                          .on_progress =
                                              [&](double fraction, Seconds simulated) {
                                                const std::chrono::duration<double> elapsed =
                                                    std::chrono::steady_clock::now() - start;
                                                bar.update(fraction, simulated, Seconds(elapsed.count()));
                                              }});
  bar.clear();
  const bool in_colour = isatty(STDOUT_FILENO) != 0 && std::getenv("NO_COLOR") == nullptr;
  std::cout << (as_json ? to_json(result) : to_text(result, in_colour));
}

}  // namespace forerun::cli
