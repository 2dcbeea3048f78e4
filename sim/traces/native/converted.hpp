// Reads and writes a converted trace: a native trace that holds any program's operations, rather than a
// recording of calls.
#pragma once

#include "traces/native/archive.hpp"
#include "traces/native/operations.hpp"

namespace forerun::traces::native {

// `facts` are written instead of the program's own facts.
void write_converted(Program& program, const ProgramFacts& facts, const Sink& sink);

bool is_converted(const Archive& archive);
std::unique_ptr<Program> read_converted(const Archive& archive);

}  // namespace forerun::traces::native
