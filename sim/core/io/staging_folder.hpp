// Writes an output of several files so that a failure leaves nothing behind and destroys nothing.
#pragma once

#include <filesystem>

namespace forerun::inline core {

class StagingFolder {
 public:
  // Creates a hidden folder beside `index`, the output's main file. The destructor removes the folder.
  explicit StagingFolder(std::filesystem::path index);
  StagingFolder(const StagingFolder&) = delete;
  StagingFolder& operator=(const StagingFolder&) = delete;
  ~StagingFolder();

  const std::filesystem::path& path() const { return path_; }

  // Moves the folder's contents beside the index, replacing any files of the same names.
  void commit() const;

 private:
  std::filesystem::path index_;
  std::filesystem::path path_;
};

}  // namespace forerun::inline core
