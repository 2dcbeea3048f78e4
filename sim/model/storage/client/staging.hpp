// Copies a set of files to a node's scratch disk before they are used. The ranks of the node share the work,
// one file each at a time, and all wait for its end. Of many files, each one that is simulated stands for
// several.
#pragma once

#include <map>

#include "model/storage/server/metadata.hpp"
#include "model/storage/server/servers.hpp"

namespace forerun::model {

class Staging {
 public:
  Staging(const StorageSettings& settings, FlowEngine& engine, Servers& servers, Metadata& metadata)
      : settings_(settings), engine_(engine), servers_(servers), metadata_(metadata) {}

  // `first` is the set's first file, on the file system.
  Task stage(Client client, File first, Location where);

  Bytes bytes() const { return bytes_; }
  Seconds time() const { return time_; }  // of the slowest node

 private:
  struct StagingCopy {
    std::int64_t next = 0;
    Seconds began;
    Latch copied;
  };

  Task copy(Client client, Call read);

  const StorageSettings& settings_;
  FlowEngine& engine_;
  Servers& servers_;
  Metadata& metadata_;
  std::map<std::tuple<const FileSet*, NodeIndex, int>, StagingCopy> jobs_;
  Bytes bytes_;
  Seconds time_;
};

}  // namespace forerun::model
