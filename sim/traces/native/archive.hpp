// Reads the files of a native trace: a recording's folder, or a single file that holds the whole trace.
#pragma once

#include <filesystem>
#include <functional>
#include <vector>

#include "core/units.hpp"
#include "traces/native/format/record.hpp"

namespace forerun::traces::native {

class Archive {
 public:
  // The blocks of one process.
  struct Part {
    std::filesystem::path file;
    std::vector<std::streamoff> blocks;
  };

  // Checks every block's header. A file of a recording may end within a block, which is then left out.
  explicit Archive(const std::vector<std::filesystem::path>& paths);

  const std::filesystem::path& name() const { return name_; }
  const std::vector<Part>& parts() const { return parts_; }
  Bytes size() const { return size_; }

  // Any Malformed exception, including one from `visit`, becomes an InputError that names the block.
  static void read(const Part& part, const std::function<void(const Record&)>& visit);

  // Writes the parts, unchanged, as one file.
  static void pack(const std::vector<const Part*>& parts, std::ostream& out);

 private:
  void add_file(const std::filesystem::path& file);

  std::filesystem::path name_;
  std::vector<Part> parts_;
  Bytes size_;
};

// Returns whether the text starts with the magic number of a block. One damaged byte is allowed.
bool starts_like_block(std::string_view head);

// Returns the files of a recording's folder, sorted.
std::vector<std::filesystem::path> parts_in(const std::filesystem::path& folder);

}  // namespace forerun::traces::native
