#include "traces/formats.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <sstream>

#include "core/error.hpp"
#include "core/io/files.hpp"
#include "core/io/foreign_files.hpp"
#include "core/text.hpp"
#include "traces/allocations/allocations.hpp"
#include "traces/chakra/chakra.hpp"
#include "traces/darshan/darshan.hpp"
#include "traces/goal/goal.hpp"
#include "traces/kineto/kineto.hpp"
#include "traces/native/native.hpp"
#include "traces/nsight/nsight.hpp"
#include "traces/otf2/reader.hpp"
#include "traces/simgrid/reader.hpp"

namespace forerun::traces {
namespace {

namespace fs = std::filesystem;

struct Format {
  std::string_view files;
  bool (*recognises)(const fs::path& path, std::string_view head);  // a folder has an empty head
  std::unique_ptr<Program> (*read)(const std::vector<fs::path>& files, const ReadOptions& options);
  bool is_only_text = false;  // other tools' files could be mistaken for this format
};

template <auto Read>
std::unique_ptr<Program> without_options(const std::vector<fs::path>& files, const ReadOptions& /*options*/) {
  return Read(files);
}

constexpr std::array formats{
    Format{"its own native traces", is_native, read_native},
    Format{"OTF2 archives", is_otf2, without_options<read_otf2>},
    Format{"PyTorch profiles", is_kineto, read_kineto},
    Format{"SQLite exports of Nsight Systems", is_nsight, without_options<read_nsight>},
    Format{"Chakra traces", is_chakra, without_options<read_chakra>},
    Format{"Darshan logs", is_darshan, without_options<read_darshan>},
    Format{"tables of allocations", is_allocation_table, without_options<read_allocation_table>, true},
    Format{"GOAL schedules", is_goal, without_options<read_goal>, true},
    Format{"SimGrid time-independent traces", is_simgrid_trace, without_options<read_simgrid_trace>, true}};

// A text trace that was captured from a job's output may begin with lines that the job printed. Such a file
// would otherwise be read as YAML, and get an error that does not name the cause.
void refuse_leading_output(const fs::path& path, std::string_view head) {
  std::istringstream lines{lower_case(head)};
  std::vector<std::string_view> words;
  int number = 1;
  for (std::string line; std::getline(lines, line); ++number) {
    split_words(line, words);
    if (words.size() < 2 || !line.starts_with(words[0])) continue;
    const bool starts_goal = words[0] == "num_ranks" && parse_number(words[1]);
    if (!starts_goal && !(parse_number(words[0]) && words[1] == "init")) continue;
    throw InputError(Location::whole_file(path),
                     fmt::format("a {} starts on line {}, but the text before that line is not part of it",
                                 starts_goal ? "GOAL schedule" : "SimGrid trace", number),
                     "remove the lines that the program or its launcher printed");
  }
}

const Format* detect_format(const fs::path& path, const Location& named_at) {
  std::error_code error_code;
  const auto head = fs::is_directory(path, error_code) ? "" : read_head(path, named_at);
  const auto* match =
      std::ranges::find_if(formats, [&](const Format& format) { return format.recognises(path, head); });
  if (match == formats.end() || match->is_only_text) refuse_foreign_file(path, head);
  if (match != formats.end()) return match;
  refuse_leading_output(path, head);
  return nullptr;
}

// Returns the file to read for a path. A folder from Score-P stands for the one archive in it. Any other
// folder must be a recording, or hold GPU profiles.
fs::path main_file(const fs::path& path, const Location& named_at) {
  std::error_code error_code;
  if (!fs::is_directory(path, error_code)) return path;
  std::vector<fs::path> anchors;
  for (const auto& entry : fs::directory_iterator(path, error_code)) {
    if (entry.path().extension() == ".otf2") anchors.push_back(entry.path());
  }
  if (anchors.empty() && detect_format(path, named_at) != nullptr) return path;
  if (anchors.size() != 1) {
    throw InputError(
        named_at,
        path.string() +
            " is a folder that holds no recording, no GPU profiles, and not exactly one .otf2 file",
        "give the path of the trace file itself, or of its index");
  }
  return anchors.front();
}

}  // namespace

bool is_trace(const fs::path& path, const Location& named_at) {
  return detect_format(main_file(path, named_at), named_at) != nullptr;
}

std::unique_ptr<Program> read_trace(const std::vector<fs::path>& files, const Location& named_at,
                                    const ReadOptions& options) {
  auto paths = files;
  paths.front() = main_file(paths.front(), named_at);
  const Format* format = detect_format(paths.front(), named_at);
  if (format == nullptr) {
    std::vector<std::string> format_names;
    std::ranges::transform(formats, std::back_inserter(format_names),
                           [](const Format& entry) { return std::string(entry.files); });
    throw InputError(Location::whole_file(paths.front()), "this is empty, or not a trace in a known format",
                     "forerun reads " + join_words(format_names));
  }
  return format->read(paths, options);
}

}  // namespace forerun::traces
