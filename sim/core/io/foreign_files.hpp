// Recognises files that users may give in place of an input, so that a refusal can name their format.
#pragma once

#include <filesystem>
#include <string_view>

namespace forerun::inline core {

// Throws an InputError if `head`, the start of the file, is binary or is the output of a tool that forerun
// has no reader for. A reader of a binary format has to claim its files before this is called.
void refuse_foreign_file(const std::filesystem::path& path, std::string_view head);

}  // namespace forerun::inline core
