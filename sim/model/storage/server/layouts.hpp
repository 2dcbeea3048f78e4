// Finds the targets that hold the bytes of a call, from the file's layout and the file system's LayoutPolicy.
// A failed target holds nothing.
#pragma once

#include <unordered_map>

#include "model/storage/call.hpp"
#include "model/storage/server/striping.hpp"
#include "model/storage/settings.hpp"

namespace forerun::model {

class Layouts {
 public:
  // A component of a layout, with all defaults filled in.
  struct Extent {
    Bytes end;
    StripeLayout layout;
  };

  explicit Layouts(const StorageSettings& settings);

  // Throws Conflict for stripes that the file system cannot give the files.
  const std::vector<Extent>& extents_of(const FileSet& files, const Location& where) const;

  // Returns the layout at an offset of the file, and by default that of its last component.
  StripeLayout layout_of(const File& file, const Location& where, Bytes offset = Bytes::infinite()) const;

  std::vector<Spread> plan(const Call& call, NodeIndex node) const;

  int usable_targets() const { return static_cast<int>(usable_.front().size()); }

 private:
  Extent resolve(Component component, const FileSet& files, const Location& where) const;

  const StorageSettings& settings_;
  std::vector<std::vector<int>> usable_;  // by pool
  std::vector<int> buffers_;
  mutable std::unordered_map<const FileSet*, std::vector<Extent>> extents_;
};

// Whether the workload or a log gives the files stripes, in place of the platform's.
bool has_own_layout(const FileSet& files);

// The place of the files' settings, or `otherwise` if they have none.
inline Location place_of(const FileSet& files, const Location& otherwise) {
  return files.where.source != nullptr ? files.where : otherwise;
}

}  // namespace forerun::model
