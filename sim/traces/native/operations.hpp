// Converts operations to records and back, together with the communicators and files that they refer to.
#pragma once

#include <functional>
#include <map>
#include <set>

#include "traces/native/format/decoder.hpp"
#include "traces/recording.hpp"

namespace forerun::traces::native {

constexpr Field threaded_library =
    4;  // added to the library in `file_options` if IoHints::is_threaded is set

using Sink = std::function<void(const Record&)>;

class OperationWriter {
 public:
  OperationWriter(int ranks, Sink sink);

  void write(const Operation::Action& action);

 private:
  template <class Op>
  void write_fields(const Op& operation);
  void put(Kind kind, std::vector<Field> fields, std::span<const Field> more = {},
           std::string_view text = {});
  Field id_of(const Communicator* communicator);
  Field id_of(const FileSet* files);

  Sink sink_;
  std::vector<Field> fields_;
  std::set<int> communicators_;
  std::map<const FileSet*, Field> files_;
};

// The communicators, files and datasets that the processes of a trace share.
class Definitions {
 public:
  struct File {
    FileSet* set;
    std::int64_t index;
  };

  explicit Definitions(Recording& recording) : recording_(recording) {}

  int ranks() const { return recording_.world().size(); }

  // Two processes mean the same communicator if its parent and its members are the same, and if each has
  // defined equally many such communicators before.
  using Origin = std::pair<const Communicator*, std::vector<Field>>;
  const Communicator& communicator(const Origin& origin, int earlier);

  File file(const Record& definition);

  // Returns the same dataset to all processes that describe it in the same way, with the largest shape that
  // any has given.
  Dataset* dataset(Dataset described);

  const Communicator& world() const { return recording_.world(); }

 private:
  Recording& recording_;
  std::map<std::pair<Origin, int>, const Communicator*> communicators_;
  std::map<std::tuple<const FileSet*, std::int64_t, std::string, std::size_t, Extents, std::int64_t, bool>,
           Dataset*>
      datasets_;
};

// Reads the records of one process. Throws Malformed.
class OperationReader {
 public:
  struct MpiFile {
    Definitions::File file;
    const Communicator* communicator;  // null if the recorder could not describe it
    bool is_writable;
  };

  explicit OperationReader(Definitions& shared) : shared_(shared) {}

  // Stores a definition, or returns the action of an operation. The action's spans are valid until the next
  // call.
  std::optional<Operation::Action> read(const Record& record, Rank rank);

  const std::string& path_of(Field file) const;
  Rank peer(Field field) const;
  const MpiFile& mpi_file(Field id) const;

  // Takes the fields that end an allocation. Returns nothing if no what-if can change the dataset.
  std::optional<Operation::Action> allocation(Fields fields);

 private:
  template <class T>
  void read_field(const OperationField& field, Field value, T& member);
  template <class Op>
  std::optional<Operation::Action> read_operation(const Record& record, Rank rank);
  std::optional<Operation::Action> read_any_operation(const Record& record, Rank rank);
  std::optional<Operation::Action> selection(Fields fields);
  void define_dataset(const Record& record);
  void define_mpi_file(Fields fields);
  const MpiFile* opened_through_mpi(const FileSet* files, std::int64_t index) const;

  Definitions& shared_;
  std::map<Field, const Communicator*> communicators_;
  std::map<Definitions::Origin, int> origins_;
  std::map<Field, Definitions::File> files_;
  std::map<Field, std::pair<Dataset*, Extents>> datasets_;  // with the shape at its definition
  Definitions::File file_{};                                // the file that the current record names
  std::map<Field, MpiFile> mpi_files_;
  std::map<std::pair<const FileSet*, std::int64_t>, Field> open_mpi_files_;
  std::vector<Field> old_fields_;
  std::vector<Bytes> blocks_;
  std::vector<std::int64_t> boxes_;
};

// Throws Malformed for an id that nothing has defined.
template <class Map>
auto& find_definition(Map& definitions, Field id) {
  const auto found = definitions.find(id);
  if (found == definitions.end()) throw Malformed("a record refers to something that is not defined");
  return found->second;
}

Seconds to_seconds(Ticks time);

}  // namespace forerun::traces::native
