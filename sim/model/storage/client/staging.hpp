// Copies a set of files to a node's scratch disk before they are used. The ranks of the node share the work,
// each copying one file at a time, and all of them wait for the end. If there are many files, each simulated
// file represents several.
#pragma once

#include <map>

#include "model/storage/server/capacity.hpp"
#include "model/storage/server/metadata.hpp"
#include "model/storage/server/servers.hpp"

namespace forerun::model {

class Staging {
 public:
  Staging(const StorageSettings& settings, FlowEngine& engine, Servers& servers, Metadata& metadata,
          Capacity& capacity)
      : settings_(settings), engine_(engine), servers_(servers), metadata_(metadata), capacity_(capacity) {}

  // `first` is the first file of the set, on the parallel file system.
  Task stage(Client client, File first, Location where);

  Bytes bytes() const { return bytes_; }
  Seconds time() const { return time_; }  // the staging time of the slowest node

 private:
  struct Progress {
    std::int64_t next = 0;
    Seconds began;
    Latch copied;
  };

  Task copy(Client client, Call read);

  const StorageSettings& settings_;
  FlowEngine& engine_;
  Servers& servers_;
  Metadata& metadata_;
  Capacity& capacity_;
  std::map<std::tuple<const FileSet*, NodeIndex, int>, Progress> progress_;
  Bytes bytes_;
  Seconds time_;
};

}  // namespace forerun::model
