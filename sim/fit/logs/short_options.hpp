// Reads the command line of IOR or mdtest.
#pragma once

#include "fit/logs/fields.hpp"

namespace forerun::fit::logs {

// A short option is named like "-F", with its case. A long option, or a directive of -O, is named in lower
// case and without dashes. Flags have the value 1. `with_value` lists the letters that take a value.
Fields read_options(std::string command_line, std::string_view with_value);

}  // namespace forerun::fit::logs
