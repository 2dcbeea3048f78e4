#include "core/io/staging_folder.hpp"

#include <fmt/core.h>

#include <cstring>
#include <vector>

#include "core/error.hpp"
#include "core/io/input_files.hpp"

namespace forerun::inline core {

namespace fs = std::filesystem;

StagingFolder::StagingFolder(fs::path index) : index_(std::move(index)) {
  std::string name = index_.parent_path() / ".forerun-XXXXXX";
  if (mkdtemp(name.data()) == nullptr)
    throw InputError({}, fmt::format("cannot write {}: {}", index_.string(), std::strerror(errno)));
  path_ = name;
}

StagingFolder::~StagingFolder() {
  std::error_code error_code;
  fs::remove_all(path_, error_code);
}

void StagingFolder::commit() const {
  const std::vector<fs::path> parts{fs::directory_iterator(path_), fs::directory_iterator()};
  const auto destination_of = [&](const fs::path& part) { return index_.parent_path() / part.filename(); };
  for (const auto& part : parts) {
    require_not_input(destination_of(part));
    if (!fs::is_directory(destination_of(part))) continue;
    for (const auto& old : fs::directory_iterator(destination_of(part))) require_not_input(old);
  }
  for (const auto& part : parts) {
    if (fs::is_directory(part)) fs::remove_all(destination_of(part));
    fs::rename(part, destination_of(part));
  }
}

}  // namespace forerun::inline core
