#include "core/io/foreign_files.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>

#include "core/error.hpp"
#include "core/text.hpp"

namespace forerun::inline core {
namespace {

using namespace std::string_view_literals;

struct Format {
  std::string_view name;
  std::string_view hint;
};

constexpr std::size_t examined_bytes = 16U << 10U;
constexpr auto unpack = "unpack it, and name the file or folder that it holds"sv;
constexpr auto gpu_traces =
    "for GPU work, forerun reads PyTorch profiles, Nsight Systems' SQLite, Chakra and its own recordings"sv;
constexpr auto export_report =
    "convert it with nsys export --type sqlite --include-blobs=true REPORT, and name the .sqlite file"sv;
constexpr auto data_file =
    "forerun needs the accesses to data, not the data; record the program, or describe the file under datasets"sv;
constexpr auto save_as_csv = "save the table as CSV"sv;
constexpr auto describe_machine = "describe the machine in a platform file; forerun models lists its keys"sv;

constexpr Format utf16{"UTF-16 or UTF-32 text", "save it as UTF-8"};
constexpr Format pickle{"a Python pickle, such as a memory snapshot or a checkpoint of PyTorch", gpu_traces};
constexpr Format protobuf{
    "a protobuf file, such as a Perfetto or XPlane trace, or a Chakra trace that is cut short or has no "
    "metadata",
    gpu_traces};
constexpr Format nsight_systems{"an Nsight Systems report", export_report};
constexpr Format nsight_compute{"an Nsight Compute report", gpu_traces};
constexpr Format darshan{"a binary Darshan log", "forerun reads it only as a workload"};

struct Signature {
  std::string_view bytes;
  Format format;
  std::size_t offset = 0;
};

constexpr std::array signatures{
    Signature{"SQLite format 3\0"sv,
              {"an SQLite database, such as an export of Nsight Systems or rocprof", gpu_traces}},
    Signature{"NVIDIA Tegra Profiler Report", nsight_systems},
    Signature{"\x89HDF\r\n", {"an HDF5 file", data_file}},
    Signature{"CDF\x01", {"a netCDF file", data_file}},
    Signature{"CDF\x02", {"a netCDF file", data_file}},
    Signature{"CDF\x05", {"a netCDF file", data_file}},
    Signature{"\x93NUMPY", {"a NumPy array", data_file}},
    Signature{"II*\0"sv, {"a TIFF image", data_file}},
    Signature{"MM\0*"sv, {"a TIFF image", data_file}},
    Signature{"PAR1\x15", {"a Parquet table", save_as_csv}},
    Signature{"\xD0\xCF\x11\xE0", {"an Excel or other Office file", save_as_csv}},
    Signature{"\x1F\x8B",
              {"a gzip file", "unpack it; only a PyTorch profile or a Chakra trace may stay compressed"}},
    Signature{"\xFD"
              "7zXZ",
              {"an xz file", unpack}},
    Signature{"1AY&SY", {"a bzip2 file", unpack}, 4},
    Signature{"\x28\xB5\x2F\xFD", {"a zstd file", unpack}},
    Signature{"7z\xBC\xAF", {"a 7-Zip archive", unpack}},
    Signature{"PK\x03\x04",
              {"a zip archive, which a spreadsheet or a PyTorch checkpoint also is",
               "unpack an archive; save a spreadsheet as CSV"}},
    Signature{"ustar\0"sv, {"a tar archive", unpack}, 257},
    Signature{"ustar  \0"sv, {"a tar archive", unpack}, 257},
    Signature{
        "\x7F"
        "ELF",
        {"a program or library (ELF)", "forerun trace record turns a run of a program into a workload"}},
    Signature{"%PDF-", {"a PDF document"}},
    Signature{"\x89PNG", {"a PNG image"}},
    Signature{"\xFF\xD8\xFF", {"a JPEG image"}},
    Signature{"\x37\x35\x64\0\0\0\0\0"sv, darshan, 8},
    Signature{"\0\0\0\0\0\x64\x35\x37"sv, darshan, 8},
    Signature{"\xFF\xFE", utf16},
    Signature{"\xFE\xFF", utf16},
    Signature{"\0\0\xFE\xFF"sv, utf16},
    Signature{"\x80\x02", pickle},
    Signature{"\x80\x03", pickle},
    Signature{"\x80\x04", pickle},
    Signature{"\x80\x05", pickle},
    Signature{"(dp0\n", pickle},
    Signature{"(lp0\n", pickle},
    Signature{"version https://git-lfs",
              {"a Git LFS pointer, not the file that it points to", "fetch the file with git lfs pull"}},
    Signature{"<!DOCTYPE html", {"a web page", "if it shows the file that you want, download the raw file"}},
    Signature{"<!doctype html", {"a web page", "if it shows the file that you want, download the raw file"}}};

// These extensions identify binary files whose signature is missing or damaged.
constexpr std::array<std::pair<std::string_view, Format>, 14> extensions{
    {{".nsys-rep", nsight_systems},
     {".qdrep", nsight_systems},
     {".ncu-rep", nsight_compute},
     {".pb", protobuf},
     {".et", protobuf},
     {".pftrace", protobuf},
     {".pkl", pickle},
     {".pickle", pickle},
     {".darshan", {"a damaged Darshan log: it does not start with Darshan's header"}},
     {".darshan_partial", {"a Darshan log that its job did not finish writing"}},
     {".otf2",
      {"the anchor file of an OTF2 archive, or a damaged one",
       "forerun reads an archive only as a workload"}},
     {".evt", {"a part of an OTF2 archive", "name the archive's .otf2 file"}},
     {".def", {"a part of an OTF2 archive", "name the archive's .otf2 file"}},
     {".trace", {"a binary trace, or a damaged one", "forerun reads its own traces only as workloads"}}}};

// Bell, backspace, whitespace and escape do not count, because logs contain them.
bool has_control_characters(std::string_view text) {
  return std::ranges::any_of(text, [](unsigned char letter) {
    return letter < ' ' && (letter < '\a' || (letter > '\r' && letter != '\x1B'));
  });
}

// UTF-16 without a byte-order mark is recognised by the zero in every second byte of its ASCII characters.
bool is_utf16(std::string_view head) {
  constexpr std::size_t length = 16;
  if (head.size() < length) return false;
  for (std::size_t i = 0; i < length; i += 2) {
    if ((head[i] == 0) != (head[0] == 0) || (head[i + 1] == 0) == (head[0] == 0)) return false;
  }
  return true;
}

std::optional<std::uint64_t> take_varint(std::string_view& bytes) {
  std::uint64_t value = 0;
  for (unsigned shift = 0; shift < 64 && !bytes.empty(); shift += 7) {
    const auto byte = static_cast<unsigned char>(bytes.front());
    bytes.remove_prefix(1);
    value |= std::uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80) return value;
  }
  return std::nullopt;
}

// Returns whether the bytes are fields in protobuf's wire format. If the bytes are only the start of a file,
// the last field may be incomplete.
bool is_protobuf_message(std::string_view bytes, bool is_whole) {
  constexpr std::uint64_t highest_field = 1000;
  while (!bytes.empty()) {
    const auto key = take_varint(bytes).value_or(0);
    const auto type = key % 8;
    constexpr std::uint64_t varint_type = 0;
    constexpr std::uint64_t fixed64_type = 1;
    constexpr std::uint64_t length_delimited_type = 2;
    constexpr std::uint64_t fixed32_type = 5;
    if (key / 8 == 0 || key / 8 > highest_field || (type > length_delimited_type && type != fixed32_type))
      return false;
    const auto varint = type == varint_type || type == length_delimited_type ? take_varint(bytes) : 0;
    const std::uint64_t length = type == varint_type    ? 0
                                 : type == fixed64_type ? 8
                                 : type == fixed32_type ? 4
                                                        : varint.value_or(0);
    if (!varint || length > bytes.size()) return !is_whole;
    bytes.remove_prefix(length);
  }
  return true;
}

// Also accepts Chakra's layout, which is a series of messages, each preceded by its length.
bool is_protobuf(std::string_view head) {
  if (is_protobuf_message(head, head.size() < examined_bytes)) return true;
  const auto length = take_varint(head).value_or(0);
  return length > 1 && length <= head.size() && is_protobuf_message(head.substr(0, length), true);
}

std::optional<Format> binary_format(const std::filesystem::path& path, std::string_view head) {
  for (const auto& [bytes, format, offset] : signatures) {
    if (head.size() > offset && head.substr(offset).starts_with(bytes)) return format;
  }
  if (is_utf16(head)) return utf16;
  if (!has_control_characters(head)) return std::nullopt;
  for (const auto& [extension, format] : extensions) {
    if (path.extension() == extension) return format;
  }
  constexpr std::size_t start = 64;
  if (has_control_characters(head.substr(0, start)) && is_protobuf(head)) return protobuf;
  if (head.find('\0') == std::string_view::npos) return std::nullopt;
  return Format{"a binary file in no format that forerun knows, or damaged text: it holds NUL bytes"};
}

// Returns the first complete lines that are neither blank nor comments.
std::vector<std::string_view> lines_of(std::string_view head, std::size_t max_lines) {
  if (head.size() == examined_bytes) head = head.substr(0, head.rfind('\n'));
  std::vector<std::string_view> lines;
  while (!head.empty() && lines.size() < max_lines) {
    const auto line = head.substr(0, head.find('\n'));
    head.remove_prefix(std::min(line.size() + 1, head.size()));
    if (!trimmed(line).empty() && !trimmed(line).starts_with('#')) lines.push_back(trimmed(line));
  }
  return lines;
}

// Returns whether most of the columns have the names of sacct's fields.
bool is_header_of_sacct(std::string_view line) {
  constexpr std::array fields{"JobID",  "JobIDRaw", "JobName",    "Partition",  "Account",   "User",
                              "QOS",    "State",    "ExitCode",   "Submit",     "Eligible",  "Start",
                              "End",    "Elapsed",  "ElapsedRaw", "Timelimit",  "NNodes",    "NCPUS",
                              "NTasks", "NodeList", "AllocCPUS",  "AllocNodes", "AllocTRES", "ReqCPUS",
                              "ReqMem", "ReqNodes", "ReqTRES",    "MaxRSS",     "TotalCPU",  "CPUTime"};
  std::string spaced(line);
  std::ranges::replace_if(
      spaced, [](char letter) { return letter == '|' || letter == ','; }, ' ');
  std::vector<std::string_view> columns;
  split_words(spaced, columns);
  const auto known = std::ranges::count_if(
      columns, [&](std::string_view name) { return std::ranges::count(fields, name) > 0; });
  return known >= 2 && (2 * known > std::ssize(columns) || known >= 12);
}

// A job's log may contain the output of these tools, so a format counts only if the file starts with it.
std::optional<Format> text_format(std::string_view head) {
  const auto lines = lines_of(head, 1);
  if (lines.empty()) return std::nullopt;
  const auto first = lines.front();
  if (is_header_of_sacct(first))
    return Format{"the output of Slurm's sacct",
                  "sacct does not say what the jobs did; use forerun trace record to record a job"};
  if (first.starts_with("vendid=") ||
      ((first.starts_with("Switch") || first.starts_with("Ca")) && first.find("\"S-") != first.find("\"H-")))
    return Format{"the output of ibnetdiscover", describe_machine};
  const auto is_setting = [](std::string_view line) { return line.find('=') != std::string_view::npos; };
  if ((first.starts_with("NodeName=") || first.starts_with("SwitchName=") ||
       first.starts_with("ClusterName=")) &&
      std::ranges::all_of(lines_of(head, head.size()), is_setting))
    return Format{"a configuration file of Slurm, or the output of scontrol", describe_machine};
  return std::nullopt;
}

}  // namespace

void refuse_foreign_file(const std::filesystem::path& path, std::string_view head) {
  head = head.substr(0, examined_bytes);
  auto format = binary_format(path, head);
  if (!format) format = text_format(head);
  if (format)
    throw InputError(Location::whole_file(path), "this is " + std::string(format->name), format->hint);
}

}  // namespace forerun::inline core
