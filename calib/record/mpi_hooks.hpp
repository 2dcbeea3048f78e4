// Connects the recorder's MPI hooks to the library for one ABI, which is loaded at the first MPI call.
#pragma once

#include <string_view>

#include "hook.hpp"

// Returns the handler of a function such as "MPI_Send". The ABI's library defines this function.
extern "C" forerun::record::Handler forerun_mpi_handler(std::string_view name);
