// The files that a command reads. They protect inputs from being overwritten, and make up a simulation's key.
#pragma once

#include <filesystem>
#include <vector>

namespace forerun::inline core {

// The readers in core/io/files.hpp call this. Other readers call it themselves, for a file or a whole folder.
void note_input(const std::filesystem::path& path);

// What this process has read so far, in order and with repeats.
const std::vector<std::filesystem::path>& inputs_read();

// Throws InputError if this process or one of its children has read the file, under any name.
void require_not_input(const std::filesystem::path& path);

// Starts a new command, which has read nothing.
void forget_inputs();

}  // namespace forerun::inline core
