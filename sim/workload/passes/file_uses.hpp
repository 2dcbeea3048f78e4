// Finds which ranks of a trace read and write which files.
#pragma once

#include <functional>

#include "workload/passes/what_ifs.hpp"

namespace forerun::workload {

using FileId = std::pair<const FileSet*, std::int64_t>;

struct FileUse {
  // What one rank does with the file.
  struct Region {
    Rank rank;
    Bytes begin = Bytes::infinite();
    Bytes end;
    Bytes read;
    Bytes written;
  };

  // Returns null if the rank moves no data.
  const Region* region_of(Rank rank) const;

  // Returns the only rank that writes the file, or the only one that reads a file that no rank writes.
  std::optional<Rank> owner() const;

  std::vector<Region> regions;  // in the order of the ranks
  std::size_t order = 0;        // counts the files in the order of their first use
  bool has_views = false;
  bool has_collective_calls = false;
  bool has_datasets = false;
};

struct FileUses {
  // Looks only at the files whose settings after the what-ifs satisfy `is_wanted`.
  FileUses(Program& program, const WhatIfs& changes, const std::function<bool(const FileSet&)>& is_wanted);

  std::map<FileId, FileUse> files;
  int last_communicator = 0;  // the highest id
};

}  // namespace forerun::workload
