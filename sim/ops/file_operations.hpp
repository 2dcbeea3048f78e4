// Operations on files: POSIX calls, MPI-IO, and selections of datasets.
#pragma once

#include <span>

#include "ops/communicator.hpp"
#include "ops/field.hpp"
#include "ops/files.hpp"
#include "ops/kinds.hpp"
#include "ops/view.hpp"

namespace forerun::inline ops::op {

struct FileAccess {
  const FileSet* files = nullptr;
  std::int64_t index = 0;
  Bytes offset;
  Bytes bytes;
  bool writes = false;
  Seconds recorded;          // The recorded duration, which replays on a platform without storage.
  bool is_metadata = false;  // The call moves a header or an index of the file format, not the data.
  bool is_on_gpu = false;    // The rank's buffer is in its GPU's memory.
  // An operation may stand for several equal calls in a row, which move `bytes` together.
  std::int64_t calls = 1;
  Bytes stride;  // between the starts of those calls, or 0 if each starts where the last one ended
  bool is_scattered = false;  // The calls go to random places in the file.

  static constexpr OperationType type{33, "read"};
  static void fields(auto& self, auto& visit) {
    using enum OperationField::Role;
    visit(field::with_role(next_record, "write"), self.writes);
    visit(field::with_role(call_time), self.recorded);
    visit({"file"}, self.files);
    visit(field::with_role(file_index, "index"), self.index);
    visit(field::with_role(position, "offset"), self.offset);
    visit({"bytes"}, self.bytes);
    visit(field::optional({"is_of_format"}), self.is_metadata);
    visit(field::optional({"is_on_gpu"}), self.is_on_gpu);
    visit(field::optional({"calls", 1, std::int64_t{1} << 50}), self.calls);
    visit(field::optional({"stride"}), self.stride);
    visit(field::optional({"is_scattered"}), self.is_scattered);
  }
  std::string_view title() const { return writes ? "write" : "read"; }
};

// An open, a stat or a similar call, which is one round trip to a metadata server.
struct FileMetadata {
  const FileSet* files = nullptr;
  std::int64_t index = 0;
  Seconds recorded;
  FileAction action = FileAction::lookup;

  static constexpr OperationType type{35, "metadata"};
  static void fields(auto& self, auto& visit) {
    using enum OperationField::Role;
    visit(field::with_role(call_time), self.recorded);
    visit({"file"}, self.files);
    visit(field::with_role(file_index, "index"), self.index);
    visit(field::optional(field::choice("action", FileAction::stage)), self.action);
  }
};

// A read or a write through MPI-IO.
struct ViewAccess {
  const FileSet* files = nullptr;
  std::int64_t index = 0;
  const Communicator* communicator = nullptr;  // null for an independent call
  std::span<const std::int64_t> shape;         // the argument of `View`
  bool writes = false;
  Seconds recorded;    // The recorded duration, which replays on a platform without storage.
  Bytes memory_piece;  // The mean size of the pieces of the rank's buffer, or 0 if the buffer is contiguous.
  bool has_contiguous_type =
      true;  // The file type has no gaps. This matters only if the shape has none either.

  static constexpr OperationType type{55, "view_access", "MPI-IO", false};
  static void fields(auto& self, auto& visit) {
    visit(field::with_role(OperationField::Role::call_time), self.recorded);
    visit({"file"}, self.files);
    visit(field::with_role(OperationField::Role::file_index, "index"), self.index);
    visit({"communicator", -1}, self.communicator);
    visit({"writes"}, self.writes);
    visit({"memory_piece"}, self.memory_piece);
    visit({"has_contiguous_type"}, self.has_contiguous_type);
    visit({"shape"}, self.shape);
  }
  bool is_valid(Rank rank) const {
    return View::is_valid(shape) && (communicator == nullptr || communicator->contains(rank));
  }
};

// A read or a write of a part of a dataset. The workload lowers it to file calls before the engine or a trace
// writer sees it.
struct Selection {
  const Dataset* dataset = nullptr;
  std::int64_t index = 0;
  const Communicator* communicator = nullptr;  // null for an independent call
  std::span<const std::int64_t> boxes;         // for each box, its corner and then its extents
  bool writes = false;
  bool is_recorded = false;  // The library's recorded file calls follow, up to a selection_end mark.
  double density = 1;        // the fraction of the boxes' elements that is selected
  // No data is selected. Parallel HDF5 creates or extends the dataset, which then has the extents of the box.
  bool allocates = false;
  bool is_file_writable = false;  // Parallel HDF5 has the file open for writing.
  bool is_changed = false;        // A what-if has changed the call, so its recorded file calls do not apply.

  static constexpr OperationType type{.title = "selection", .may_repeat = false};
  static void fields(auto& self, auto& visit) { visit({"boxes"}, self.boxes); }
};

}  // namespace forerun::inline ops::op
