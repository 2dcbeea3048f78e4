// A native trace that holds any program's operations as they are, rather than a recording of its calls.
#pragma once

#include "traces/native/archive.hpp"
#include "traces/native/operations.hpp"

namespace forerun::traces::native {

// `facts` stand in place of the program's own.
void write_converted(Program& program, const ProgramFacts& facts, const Sink& sink);

bool is_converted(const Archive& archive);
std::unique_ptr<Program> read_converted(const Archive& archive);

}  // namespace forerun::traces::native
