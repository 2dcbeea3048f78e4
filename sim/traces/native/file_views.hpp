// Follows the MPI-IO file views of a recorded process, and finds the bytes that each access selects.
#pragma once

#include <map>
#include <set>

#include "traces/native/datatypes.hpp"
#include "traces/native/process_rank_map.hpp"

namespace forerun::traces::native {

class FileViews {
 public:
  // Takes a `view` record.
  void set(const Record& record);

  // Takes an `mpi_access` record with an offset. Returns nothing if no `View` can describe the access.
  std::optional<std::vector<Field>> shape_of(const Record& access) const;

  bool has_contiguous_type(Field mpi_file) const;

 private:
  struct FileView {
    Field displacement;
    Field unit;
    std::optional<Datatype> type;
    bool is_contiguous;
  };

  std::map<Field, FileView> views_;  // by MPI file
};

// Returns the paths of the files in which some access has no `View`. All ranks must then keep their recorded
// calls on that file, or a collective call would lack members.
std::set<std::string> files_without_views(const ProcessRankMap& rank_map);

}  // namespace forerun::traces::native
