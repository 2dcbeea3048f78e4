// Copies a set of files to a node's scratch disk before they are used. The ranks of the node share the work,
// one file each at a time, and all wait for its end. Of many files, each one that is simulated stands for
// several.
#pragma once

#include <map>

#include "model/storage/server/metadata.hpp"
#include "model/storage/server/servers.hpp"

namespace forerun {

class Staging {
 public:
  Staging(const StorageSettings& settings, Fabric& fabric, Servers& servers, Metadata& metadata)
      : settings_(settings), fabric_(fabric), servers_(servers), metadata_(metadata) {}

  // `first` is the set's first file, on the file system.
  Task stage(Client client, File first, Location where);

  Bytes bytes() const { return bytes_; }
  Seconds time() const { return time_; }  // of the slowest node

 private:
  struct Job {
    std::int64_t next = 0;
    Seconds began;
    Latch copied;
  };

  Task copy(Client client, Call read);

  const StorageSettings& settings_;
  Fabric& fabric_;
  Servers& servers_;
  Metadata& metadata_;
  std::map<std::tuple<const FileSet*, NodeIndex, int>, Job> jobs_;
  Bytes bytes_;
  Seconds time_;
};

}  // namespace forerun
