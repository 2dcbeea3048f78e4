#include "traces/native/archive.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <map>
#include <numeric>
#include <utility>

#include "core/error.hpp"
#include "core/text.hpp"
#include "traces/native/format/block.hpp"
#include "traces/native/format/decoder.hpp"
#include "traces/native/format/folder.hpp"

namespace forerun::traces::native {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse_block(const fs::path& file, std::streamoff offset, std::string_view cause) {
  throw InputError(
      Location::whole_file(file),
      fmt::format("the trace is damaged in the block at byte {}: {}", format_integer(offset), cause),
      "copy it again, or record it again");
}

std::ifstream open(const fs::path& file) {
  std::ifstream stream(file, std::ios::binary);
  if (!stream) throw InputError({}, fmt::format("cannot read {}: {}", file.string(), std::strerror(errno)));
  return stream;
}

bool read_header(std::istream& stream, std::streamoff offset, BlockHeader& header) {
  return static_cast<bool>(stream.seekg(offset).read(reinterpret_cast<char*>(&header), sizeof header));
}

void check_header(const BlockHeader& header, const fs::path& file, std::streamoff offset) {
  if (std::string_view(header.mark, magic.size()) == magic && header.version > format_version &&
      offset == 0) {
    throw InputError(
        Location::whole_file(file),
        fmt::format("the trace is in version {} of the format, which is newer than this forerun's {}",
                    header.version, format_version),
        "read it with a newer forerun; if no newer forerun wrote it, the trace is damaged");
  }
  if (header.own_checksum != header.sum()) refuse_block(file, offset, "its header's checksum is wrong");
  if (std::max({header.packed_size, header.records_size, header.timings_size}) > max_block)
    refuse_block(file, offset, "it is larger than the limit of 256 MiB");
}

void for_each_block(const Archive::Part& part,
                    const std::function<void(BlockHeader&, std::string_view)>& visit) {
  auto stream = open(part.file);
  std::string packed;
  for (const auto offset : part.blocks) {
    BlockHeader header{};
    read_header(stream, offset, header);
    check_header(header, part.file, offset);
    packed.resize(header.packed_size);
    stream.read(packed.data(), std::ssize(packed));
    try {
      visit(header, packed);
    } catch (const Malformed& fault) {
      refuse_block(part.file, offset, fault.what());
    }
  }
}

}  // namespace

bool starts_like_block(std::string_view head) {
  return head.size() >= magic.size() && std::inner_product(magic.begin(), magic.end(), head.begin(), 0,
                                                           std::plus(), std::not_equal_to()) <= 1;
}

std::vector<fs::path> parts_in(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code error_code;
  for (const auto& entry : fs::directory_iterator(folder, error_code)) {
    if (entry.path().extension() == part_extension) files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

Archive::Archive(const std::vector<fs::path>& paths) : name_(paths.front()) {
  for (const auto& path : paths) {
    for (const auto& file : fs::is_directory(path) ? parts_in(path) : std::vector{path}) add_file(file);
  }
}

void Archive::add_file(const fs::path& file) {
  auto stream = open(file);
  const auto end = static_cast<std::streamoff>(fs::file_size(file));
  size_ += Bytes(static_cast<double>(end));
  std::map<std::uint64_t, std::size_t> part_of;
  bool is_whole = file.extension() == part_extension;
  BlockHeader header{};
  for (std::streamoff offset = 0; read_header(stream, offset, header);) {
    check_header(header, file, offset);
    const std::streamoff next = offset + sizeof header + header.packed_size;
    is_whole = (header.flags & BlockHeader::whole_trace) == 0 ||
               ((header.flags & BlockHeader::last) != 0 && next <= end);
    if (next > end) break;
    const auto [entry, is_new] = part_of.try_emplace(header.process, parts_.size());
    if (is_new) parts_.push_back({file});
    auto& blocks = parts_[entry->second].blocks;
    if (header.number != blocks.size()) refuse_block(file, offset, "a block before it is missing");
    blocks.push_back(std::exchange(offset, next));
  }
  if (!is_whole)
    throw InputError(Location::whole_file(file), "the trace is cut short: its last block is missing",
                     "copy it again");
}

void Archive::read(const Part& part, const std::function<void(const Record&)>& visit) {
  for_each_block(part, [&](const BlockHeader& header, std::string_view packed) {
    Decoder decoder(header, packed);
    for (Record record{}; decoder.next(record);) visit(record);
  });
}

void Archive::pack(const std::vector<const Part*>& parts, std::ostream& out) {
  for (const Part* part : parts) {
    for_each_block(*part, [&](BlockHeader& header, std::string_view packed) {
      const bool is_last = part == parts.back() && header.number + 1 == part->blocks.size();
      header.flags = BlockHeader::whole_trace | (is_last ? BlockHeader::last : 0U);
      header.own_checksum = header.sum();
      out.write(reinterpret_cast<const char*>(&header), sizeof header) << packed;
    });
  }
}

}  // namespace forerun::traces::native
