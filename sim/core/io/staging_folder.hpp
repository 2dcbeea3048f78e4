// Writes an output of several files so that a failure leaves nothing behind and destroys nothing.
#pragma once

#include <filesystem>

namespace forerun::inline core {

class StagingFolder {
 public:
  // Makes a hidden folder beside `index`, the output's main file. It is removed with this object.
  explicit StagingFolder(std::filesystem::path index);
  StagingFolder(const StagingFolder&) = delete;
  StagingFolder& operator=(const StagingFolder&) = delete;
  ~StagingFolder();

  const std::filesystem::path& path() const { return path_; }

  // Moves all that the folder holds beside the index, in place of anything of the same name.
  void commit() const;

 private:
  std::filesystem::path index_;
  std::filesystem::path path_;
};

}  // namespace forerun::inline core
