// Recognises file formats that users may give by mistake, so that the error can name the format.
#pragma once

#include <filesystem>
#include <string_view>

namespace forerun::inline core {

// Throws InputError if `head`, the start of the file, is binary or is the output of a tool that forerun has
// no reader for. The reader of a binary format must claim its files before this function is called.
void refuse_foreign_file(const std::filesystem::path& path, std::string_view head);

}  // namespace forerun::inline core
