// Counts the data of the files against the capacity of their tier or pool. A file takes the space of the
// bytes that were written to it, up to its length. Files with a declared size take all their space from the
// start.
#pragma once

#include <map>
#include <set>

#include "model/storage/server/layouts.hpp"

namespace forerun::model {

class Capacity {
 public:
  Capacity(const StorageSettings& settings, const Layouts& layouts)
      : settings_(settings), layouts_(layouts) {}

  // These throw Conflict if the data does not fit.
  void count_call(const Client& client, const Call& call);
  void fill_scratch(NodeIndex node, Bytes more, const Location& where, const std::string& what);
  // For a run in which only the fraction 1 / `factor` of the growth was simulated.
  void check_extrapolated(double factor) const;

  void remove(const Client& client, const File& file, const Location& where);

  // The data on scratch disks and in a burst buffer that does not drain.
  Bytes on_tiers() const { return on_tiers_; }
  // The growth of the files in the file system, if its capacity is limited.
  Bytes growth() const { return growth_; }

 private:
  struct Usage {
    Bytes length;
    Bytes written;

    Bytes space() const { return std::min(length, written); }
  };
  struct Space {
    Bytes filled;
    Bytes grown;
    Location where;  // the files that grew last
    std::string what;
  };

  bool is_limited(const File& file) const;
  void resize(const Client& client, const File& file, Bytes from, Bytes to, double files,
              const Location& where);
  void fill(const TargetSettings& tier, NodeIndex node, Bytes more, const Location& where,
            const std::string& what);
  static void require_room(const TargetSettings& tier, NodeIndex node, Bytes filled, const Space& space);

  const StorageSettings& settings_;
  const Layouts& layouts_;
  std::unordered_map<std::uint64_t, Usage> files_;
  std::set<std::pair<const FileSet*, int>> declared_;  // by set and job
  std::map<std::pair<const TargetSettings*, NodeIndex>, Space>
      spaces_;  // The node is 0 except for scratch disks.
  Bytes on_tiers_;
  Bytes growth_;
};

}  // namespace forerun::model
