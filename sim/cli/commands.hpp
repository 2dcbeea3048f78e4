// The subcommands. Results go to stdout; progress, warnings and errors go to stderr.
#pragma once

#include <string>
#include <vector>

#include "engine/simulate.hpp"

namespace forerun::cli {

// Parses the command line and runs it. Returns the exit status.
int run_command_line(int argc, const char* const* argv);

void run(const Scenario& scenario, bool as_json);
void check(const std::string& file, const std::vector<Override>& overrides);
void models(const std::string& name);

void warn(const std::string& warning);

}  // namespace forerun::cli
