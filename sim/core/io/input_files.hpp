// Tracks the files that a command reads. The list protects inputs from being overwritten, and goes into the
// fingerprint of a simulation.
#pragma once

#include <filesystem>
#include <vector>

namespace forerun::inline core {

// Registers a file or a whole folder as an input. The readers in core/io/files.hpp call this function, and
// other readers must call it themselves.
void register_input(const std::filesystem::path& path);

// Returns the files that this process has read so far, in order and with repeats.
const std::vector<std::filesystem::path>& inputs_read();

// Throws InputError if this process or one of its children has read the file, under any name.
void require_not_input(const std::filesystem::path& path);

// Clears the list at the start of a new command.
void forget_inputs();

}  // namespace forerun::inline core
