// Prints warnings and errors, and turns an exception into the exit status.
#include <unistd.h>

#include <cstdlib>
#include <iostream>

#include "cli/commands.hpp"
#include "core/error.hpp"
#include "core/host_memory.hpp"
#include "core/io/input_files.hpp"

namespace forerun::cli {

void warn(const std::string& warning) {
  std::cerr << "warning: " << warning << '\n';
}

bool wants_colour() {
  return isatty(STDOUT_FILENO) != 0 && std::getenv("NO_COLOR") == nullptr;
}

int run_command_line(int argc, const char* const* argv) {
  try {
    forget_inputs();
    return dispatch(argc, argv);
  } catch (const ProgramFailure& failure) {
    std::cerr << "error: " << failure.what() << '\n';
    return ProgramFailure::exit_status;
  } catch (const InputError& error) {
    std::cerr << error.what() << '\n';
  } catch (const HostMemoryExceeded& shortage) {
    std::cerr << "forerun: error: this simulation needs more memory than is available: " << shortage.what()
              << '\n';
  } catch (const std::bad_alloc&) {
    std::cerr << "forerun: error: this simulation needs more memory than is available\n";
  } catch (const std::exception& error) {
    std::cerr << "forerun: error: " << error.what() << '\n';
  }
  return InputError::exit_status;
}

}  // namespace forerun::cli
