#include <cstdlib>
#include <iostream>

#include "cli/commands.hpp"

int main(int argc, char** argv) {
  const int status = forerun::cli::run_command_line(argc, argv);
  std::cout.flush();
  std::_Exit(status);  // SimGrid's tear-down takes longer than many runs.
}
