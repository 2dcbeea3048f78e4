// The command trace record. It prepares the folder and the environment, and then execs the user's command, so
// that signals, streams and the exit status are those of the user's command.

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

#include <iostream>
#include <sstream>

#include "cli/commands.hpp"
#include "core/error.hpp"
#include "core/io/elf.hpp"
#include "core/io/files.hpp"
#include "core/process_pool.hpp"
#include "traces/native/archive.hpp"
#include "traces/native/format/folder.hpp"
#include "traces/native/native.hpp"

namespace forerun::cli {
namespace {

namespace fs = std::filesystem;

std::string environment_value(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

// Returns the executable that `word` names, or an empty path.
fs::path find_executable(const std::string& word, const std::string& search_path) {
  std::istringstream folders(word.find('/') == std::string::npos ? search_path : ".");
  std::error_code error_code;
  for (std::string folder; std::getline(folders, folder, ':');) {
    const auto path = fs::path(folder) / word;
    if (fs::is_regular_file(path, error_code) && access(path.c_str(), X_OK) == 0)
      return fs::canonical(path, error_code);
  }
  return {};
}

// Returns the files of an earlier trace. Ranks that are wrapped one by one start in any order, so each rank
// skips the files that may belong to another rank of the same job.
std::vector<fs::path> old_files(const fs::path& trace) {
  std::error_code error_code;
  if (!fs::exists(trace, error_code)) return {};
  if (!fs::is_directory(trace, error_code)) {
    if (!traces::is_native(trace, read_head(trace)))
      throw InputError({}, trace.string() + " exists, and is not a trace", "choose another name");
    return {trace};
  }
  if (!traces::is_recording(trace))
    throw InputError({}, trace.string() + " is a folder with other files in it", "choose another name");
  auto files = traces::native::parts_in(trace);
  if (const auto rank = launcher_rank()) {
    std::erase_if(files, [&](const fs::path& file) {
      const auto name = file.filename().string();
      const int index = name.starts_with("rank-") ? std::atoi(name.c_str() + std::strlen("rank-")) : 0;
      return index != rank->index && name.starts_with(traces::native::part_prefix({index, rank->count}));
    });
  }
  return files;
}

// Removes an earlier trace and creates the folder. Warns and returns false if the folder cannot be written.
bool prepare_trace_folder(const OutputFile& output) {
  const auto old = old_files(output.path);
  if (!old.empty() && !output.may_replace)
    throw InputError({}, output.path.string() + " already holds a trace", "add --force to replace it");
  std::error_code error;
  for (const auto& file : old) unlink(file.c_str());
  fs::create_directories(output.path, error);
  if (!error && access(output.path.c_str(), W_OK) != 0) error.assign(errno, std::generic_category());
  if (error)
    warn(fmt::format("cannot write {}: {}; the program runs unrecorded", output.path.string(),
                     error.message()));
  return !error;
}

void append_to_variable(const char* name, char separator, const std::string& addition) {
  const auto before = environment_value(name);
  setenv(name, (before.empty() ? addition : before + separator + addition).c_str(), 1);
}

void enable_recorder(const fs::path& trace, const fs::path& recorder) {
  append_to_variable("LD_PRELOAD", ':', recorder);
  constexpr const char* asan_options =
      "verify_asan_link_order=0";  // AddressSanitizer otherwise aborts at start.
  append_to_variable("ASAN_OPTIONS", ':', asan_options);
  for (const std::string prefix : {"", traces::native::forwarded_prefix}) {
    setenv((prefix + traces::native::folder_variable).c_str(), fs::absolute(trace).c_str(), 1);
    setenv((prefix + traces::native::base_variable).c_str(), fs::current_path().c_str(), 1);
  }
  // Hydra and srun pass the whole environment to other nodes. Open MPI has two mutually exclusive ways to
  // forward variables, and a site may use either. Its daemons therefore get the preload, and the ranks
  // inherit it.
  constexpr const char* agent = "OMPI_MCA_orte_launch_agent";
  setenv(agent,
         fmt::format("env LD_PRELOAD={} ASAN_OPTIONS={} {}", recorder.string(), asan_options,
                     environment_value(agent).empty() ? "orted" : environment_value(agent))
             .c_str(),
         1);
}

// Returns once the load is running. The load ends with this process, which becomes the user's command.
void start_memory_load(int cores) {
  if (launcher_rank())
    throw InputError({}, "--memory-load would start a load beside every rank",
                     "put forerun in front of the launcher");
  const auto [cause, printed] = output_of(
      {(library_folder() / "bench-cpu").string(), "--load", std::to_string(cores), std::to_string(getpid())});
  if (cause != ChildResult::Cause::returned)
    throw InputError({}, "the memory load did not start: " + printed);
}

}  // namespace

void remove_trace(const fs::path& trace) {
  for (const auto& file : old_files(trace)) fs::remove(file);
}

void record(std::vector<std::string> command, const OutputFile& output, int memory_load) {
  const auto recorder = library_folder() / "libforerun-record.so";
  if (!fs::exists(recorder))
    throw InputError({}, "the recorder is missing: " + recorder.string(),
                     "create a symbolic link to the forerun executable instead of copying it");
  if (recorder.string().find_first_of(" :") != std::string::npos)
    throw InputError(
        {}, "the loader cannot preload a path that contains a space or a colon: " + recorder.string(),
        "move forerun to another folder");
  if (const auto& first = command.front(); find_executable(first, environment_value("PATH")).empty()) {
    throw InputError({}, "there is no program " + first,
                     first.find('=') != std::string::npos ? "to set a variable, put env in front of it"
                     : fs::exists(first)                  ? "write ./" + first
                                                          : "");
  }
  if (prepare_trace_folder(output)) {
    for (const auto& word : command) {
      if (launcher_rank().value_or(Share()).index == 0 &&
          is_statically_linked(find_executable(word, environment_value("PATH") + ":.").c_str()))
        warn(word +
             " is statically linked, so no library can be preloaded into it and its calls will not be "
             "recorded; link it dynamically");
    }
    if (memory_load > 0) start_memory_load(memory_load);
    enable_recorder(output.path, recorder);
  }
  const auto failure = exec_command(command);
  throw InputError({}, fmt::format("cannot run {}: {}", command.front(), failure.message()));
}

}  // namespace forerun::cli
