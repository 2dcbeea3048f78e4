// Generates inputs in the binary formats, whose checksums and tables would stop random bytes before they
// reach forerun's readers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" std::size_t LLVMFuzzerMutate(std::uint8_t* data, std::size_t size, std::size_t max_size);

namespace forerun::test {

// Returns the trace with one block mutated and its checksums corrected. The result is empty if that block is
// damaged.
std::string mutated_native_trace(std::string trace, unsigned seed);

// Reads the bytes as a list of MPI calls and their records, and writes FOLDER/traces.otf2.
void write_otf2_archive(std::string_view bytes, const std::filesystem::path& folder);

}  // namespace forerun::test
