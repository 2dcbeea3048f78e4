// Replaces the file calls beneath a process's MPI-IO calls by the accesses that the program asked for, so
// that the platform's MPI-IO library decides the file calls again.
#pragma once

#include "traces/native/file_views.hpp"
#include "traces/native/operations.hpp"
#include "traces/native/recording_stats.hpp"

namespace forerun::traces::native {

class RecordedMpiIo {
 public:
  using Emit = std::function<void(const Operation::Action&)>;

  // What applies to all processes.
  struct Shared {
    std::set<std::string> files_without_views;
    bool is_partial;  // A collective call may lack members, so all recorded calls are kept.
    TraceWarnings& warnings;
  };

  RecordedMpiIo(const Process& process, Shared& shared, OperationReader& operations,
                const RecordingStats& stats);

  // Takes a record without a timing.
  void define(const Record& record);

  // Takes a record of a thread, and its action. Resets the action if it is replaced or held back, and emits
  // the actions that are due.
  void read(const Record& record, Field thread, const Location& where,
            std::optional<Operation::Action>& action, const Emit& emit);

 private:
  // An action with its own copy of a view's shape.
  struct Held {
    Operation::Action action;
    std::vector<Field> shape;

    Operation::Action restored() const;
  };

  struct ThreadState {
    std::optional<Held> access;                   // the MPI-IO call under way
    std::optional<std::vector<Held>> allocation;  // the actions so far, while HDF5 allocates a dataset
  };

  void add_hints(const Record& record, bool is_opening);
  std::optional<Held> begin_access(const Record& record, const Location& where);
  void end_allocation(const Record& record, const std::vector<Held>& held, const Emit& emit);

  Shared& shared_;
  OperationReader& operations_;
  const RecordingStats& stats_;
  IoHints::Library library_;
  std::string hints_of_environment_;
  FileViews views_;
  std::map<Field, ThreadState> threads_;
};

}  // namespace forerun::traces::native
