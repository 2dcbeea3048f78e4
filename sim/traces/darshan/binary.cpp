#include "traces/darshan/binary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "core/error.hpp"
#include "core/process_pool.hpp"
#include "core/text.hpp"

namespace forerun::traces::darshan {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t magic_number = 6567223;
constexpr std::size_t word_bytes =
    8;  // the size of the version, of the magic number, and of an offset or length

std::uint64_t read_uint64(std::string_view head, std::size_t pos, bool is_big_endian) {
  std::uint64_t number = 0;
  for (std::size_t byte = 0; byte < word_bytes; ++byte)
    number =
        number << 8U | static_cast<unsigned char>(head[pos + (is_big_endian ? byte : word_bytes - 1 - byte)]);
  return number;
}

// Returns what the header shows to be wrong with the file, or an empty string. The header lists an offset and
// a length for the table of names and for each module: 16 modules up to format 3.21, and 64 since.
std::string header_error(std::string_view head, std::uint64_t file_size) {
  const auto version = parse_number(head.substr(0, std::min(word_bytes, head.find('\0'))));
  if (!version) return "is damaged: its header has no version";
  if (*version < 3) return "was written by Darshan 2, and forerun reads the logs of Darshan 3";
  const bool has_64_modules = *version > 3.21;
  const std::size_t table_start = (has_64_modules ? 4 : 3) * word_bytes;
  const std::size_t end = table_start + (has_64_modules ? 65 : 17) * 2 * word_bytes;
  if (head.size() < end) return "is cut short: it ends within its header";
  const bool is_big_endian = read_uint64(head, word_bytes, true) == magic_number;
  for (std::size_t i = table_start; i < end; i += 2 * word_bytes) {
    const auto offset = read_uint64(head, i, is_big_endian);
    const auto length = read_uint64(head, i + word_bytes, is_big_endian);
    if (length > 0 && (offset > file_size || length > file_size - offset))
      return fmt::format("is cut short or damaged: its header lists data past its end at byte {}", file_size);
  }
  // The job's record follows the header and the modules' versions. It is a zlib stream, unless the byte after
  // the magic number says otherwise.
  const std::size_t job_record_start = end + (has_64_modules ? 64 : 16) * word_bytes / 2;
  if (head.size() <= job_record_start || (head[2 * word_bytes] == 0 && head[job_record_start] != '\x78'))
    return "is damaged: no compressed data follows its header";
  return {};
}

// The parsers print "Error:" for a record that they cannot read, and may then go on and exit with status 0.
std::string first_error(const std::string& printed) {
  const auto pos = printed.starts_with("Error: ") ? 0 : printed.find("\nError: ");
  if (pos == std::string::npos) return {};
  return std::string(trimmed(std::string_view(printed).substr(pos, printed.find('\n', pos + 1) - pos)));
}

// The parsers' warnings would land in the middle of their buffered lines, so they are printed at the end.
ChildResult output_then_errors(std::vector<std::string> command) {
  command.insert(
      command.begin(),
      {"/bin/sh", "-c",
       R"({ errors=$("$@" 2>&1 >&3); } 3>&1; status=$?; printf '\n%s\n' "$errors"; exit $status)", "sh"});
  return output_of(std::move(command));
}

// Old versions of the parsers lack the option, and print their usage instead.
ChildResult run_parser(const std::string& parser, const fs::path& file) {
  auto end = output_then_errors({parser, "--show-incomplete", fs::absolute(file)});
  if (end.cause == ChildResult::Cause::failed && end.text.find("Usage:") != std::string::npos)
    end = output_then_errors({parser, fs::absolute(file)});
  return end;
}

}  // namespace

bool is_binary(std::string_view head) {
  return head.size() >= 2 * word_bytes && (read_uint64(head, word_bytes, false) == magic_number ||
                                           read_uint64(head, word_bytes, true) == magic_number);
}

void read_binary(Log& log, const fs::path& file, std::string_view head) {
  const auto where = Location::whole_file(file);
  for (const std::string parser : {"darshan-parser", "darshan-dxt-parser"}) {
    const auto [cause, printed] = run_parser(parser, file);
    const auto error = first_error(printed);
    if (cause == ChildResult::Cause::returned && error.empty()) {
      std::istringstream text(printed);
      log.read(text, Source::keep({fmt::format("{} (through {})", file.string(), parser)}));
      continue;
    }
    const bool is_missing = !is_on_path(parser);
    if (is_missing && parser == "darshan-dxt-parser") return;
    if (const auto fault = header_error(head, fs::file_size(file)); !fault.empty())
      throw InputError(
          where, "this Darshan log " + fault,
          is_missing ? "an intact binary log also needs darshan-parser, which is not on the PATH" : "");
    if (is_missing)
      throw InputError(where, "a binary Darshan log needs darshan-parser, which is not on the PATH",
                       "install darshan-util, or give forerun the text output of darshan-parser");
    throw InputError(where,
                     fmt::format("this Darshan log is damaged, or newer than {0}; {0} says: {1}", parser,
                                 error.empty() ? printed.substr(printed.rfind('\n') + 1) : error));
  }
}

}  // namespace forerun::traces::darshan
