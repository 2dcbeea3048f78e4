#include "traces/recordings.hpp"

#include "core/error.hpp"
#include "core/io/digest.hpp"
#include "core/io/files.hpp"
#include "core/io/input_files.hpp"
#include "traces/formats.hpp"

namespace forerun::traces {

Recordings::Entry& Recordings::entry_of(const Node& files, const ReadOptions& options) {
  std::vector<std::filesystem::path> paths;
  for (const Node* file : files.items()) {
    if (!file->is_scalar()) throw InputError(files.where, "trace takes a file, or a list of files");
    paths.push_back(resolve_path(file->text, file->where));
  }
  if (paths.empty()) throw InputError(files.where, "trace names no file");
  auto& entry = entries_[{paths, options}];
  if (entry.program) return entry;
  entry.program = read_trace(paths, files.where, options);
  for (const auto& path : entry.program->facts().read_from) register_input(path);
  return entry;
}

std::shared_ptr<Program> Recordings::read(const Node& files, const ReadOptions& options) {
  return entry_of(files, options).program;
}

const std::string& Recordings::digest(const Node& files, const ReadOptions& options) {
  auto& entry = entry_of(files, options);
  if (entry.digest.empty()) {
    Digest content;
    for (const auto& path : entry.program->facts().read_from) content.add_file(path);
    entry.digest = content.hex();
  }
  return entry.digest;
}

}  // namespace forerun::traces
