#include "traces/kineto/kineto.hpp"

#include "traces/kineto/profile_reader.hpp"
#include "traces/profiles/json_text.hpp"
#include "traces/profiles/profile_set.hpp"

namespace forerun::traces {
namespace {

namespace fs = std::filesystem;
using namespace profiles;

bool is_profile_in_folder(const fs::path& file) {
  const auto name = file.filename().string();
  return (name.ends_with(".json") || name.ends_with(".json.gz")) &&
         (has_any_key_near_start(file, {"traceEvents", "schemaVersion"}) || is_event_list(file));
}

}  // namespace

// A PyTorch execution trace is accepted here too, so that the reader can explain why such a file cannot be
// replayed.
bool is_kineto(const fs::path& path, std::string_view /*head*/) {
  if (std::error_code error_code; fs::is_directory(path, error_code))
    return !list_files(path, is_profile_in_folder).empty();
  return has_any_key_near_start(path, {"traceEvents", "schemaVersion", "start_ts"}) || is_event_list(path);
}

std::unique_ptr<Program> read_kineto(const std::vector<fs::path>& files, const ReadOptions& options) {
  ProfileSet set(fs::is_directory(files.front()) ? list_files(files.front(), is_profile_in_folder) : files);
  for (const auto& file : set.facts.read_from) {
    Profile profile(Location::whole_file(file));
    kineto::read_profile(file, profile, set.recording->trace_warnings);
    set.add(profile, !options.keeps_profiler_overhead);
  }
  return set.finish();
}

}  // namespace forerun::traces
