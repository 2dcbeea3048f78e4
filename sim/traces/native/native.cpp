#include "traces/native/native.hpp"

#include "traces/native/converted.hpp"
#include "traces/native/format/block.hpp"
#include "traces/native/format/encoder.hpp"
#include "traces/native/format/folder.hpp"
#include "traces/native/process_rank_map.hpp"
#include "traces/native/recorded.hpp"

namespace forerun::traces {

using namespace native;

bool is_native(const std::filesystem::path& path, std::string_view head) {
  std::error_code error_code;
  return std::filesystem::is_directory(path, error_code) ? is_recording(path) : starts_like_block(head);
}

bool is_recording(const std::filesystem::path& folder) {
  std::error_code error_code;
  bool is_empty = true;  // found in the same pass, because ranks may be writing
  for (const auto& entry : std::filesystem::directory_iterator(folder, error_code)) {
    if (entry.path().extension() == part_extension) return true;
    is_empty = false;
  }
  return is_empty;
}

std::unique_ptr<Program> read_native(const std::vector<std::filesystem::path>& files,
                                     const ReadOptions& options) {
  const Archive archive(files);
  return is_converted(archive) ? read_converted(archive) : read_recorded(archive, options);
}

void write_native(Program& program, const ProgramFacts& facts, std::ostream& out) {
  Encoder encoder(0);
  write_converted(program, facts, [&](const Record& record) {
    if (encoder.is_full()) out << encoder.seal(BlockHeader::whole_trace);
    encoder.add(record);
  });
  out << encoder.seal(BlockHeader::whole_trace | BlockHeader::last);
}

void pack_recording(const std::vector<std::filesystem::path>& files, std::ostream& out) {
  const Archive archive(files);
  const ProcessRankMap rank_map(archive);
  std::vector<const Archive::Part*> parts;
  for (const auto& rank_processes : rank_map.ranks) {
    for (const Process* process : rank_processes.processes) parts.push_back(process->part);
  }
  Archive::pack(parts, out);
}

}  // namespace forerun::traces
