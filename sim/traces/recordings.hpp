// Caches the traces that have been read, so that the jobs of a run and the designs of a study read each trace
// once.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "config/node.hpp"
#include "ops/program.hpp"
#include "traces/read_options.hpp"

namespace forerun::traces {

class Recordings {
 public:
  // `files` is the value of a workload's `trace`.
  std::shared_ptr<Program> read(const Node& files, const ReadOptions& options = {});

  // Returns a digest of the content of all files that the trace was read from.
  const std::string& digest(const Node& files, const ReadOptions& options);

 private:
  struct Entry {
    std::shared_ptr<Program> program;
    std::string digest;
  };

  Entry& entry_of(const Node& files, const ReadOptions& options);

  std::map<std::pair<std::vector<std::filesystem::path>, ReadOptions>, Entry> entries_;
};

}  // namespace forerun::traces
