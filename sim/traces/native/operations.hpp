// Operations as records, and back, with the communicators and files that they refer to.
#pragma once

#include <functional>
#include <map>
#include <set>

#include "traces/native/format/decoder.hpp"
#include "traces/recording.hpp"

namespace forerun::traces::native {

using Sink = std::function<void(const Record&)>;

class OperationWriter {
 public:
  OperationWriter(int ranks, Sink sink);

  void write(const Operation::Action& action);

 private:
  void put(Kind kind, std::initializer_list<Field> fields, std::span<const Field> more = {},
           std::string_view text = {});
  Field id_of(const Communicator* communicator);
  Field id_of(const FileSet* files);

  Sink sink_;
  std::vector<Field> fields_;
  std::set<int> communicators_;
  std::map<const FileSet*, Field> files_;
};

// What the processes of a trace have in common.
class Definitions {
 public:
  struct File {
    FileSet* set;
    std::int64_t index;
  };

  explicit Definitions(Recording& recording) : recording_(recording) {}

  int ranks() const { return recording_.world().size(); }

  // The processes' communicators are the same if they have the same parent and members, and as many such
  // before.
  using Origin = std::pair<const Communicator*, std::vector<Field>>;
  const Communicator& communicator(const Origin& origin, int earlier);

  File file(const Record& definition);

  // The same for all processes that describe it alike, and as large as it ever grew.
  Dataset* dataset(Dataset described);

  const Communicator& world() const { return recording_.world(); }

 private:
  Recording& recording_;
  std::map<std::pair<Origin, int>, const Communicator*> communicators_;
  std::map<std::tuple<const FileSet*, std::int64_t, std::string, std::size_t, Extents, std::int64_t>,
           Dataset*>
      datasets_;
};

// Reads the records of one process. Throws Malformed.
class OperationReader {
 public:
  explicit OperationReader(Definitions& shared) : shared_(shared) {}

  // Takes note of a definition. Of an operation, returns the action, whose spans last until the next call.
  std::optional<Operation::Action> read(const Record& record, Rank rank);

  const std::string& path_of(Field file) const;
  Rank peer(Field field) const;

 private:
  const Communicator* communicator(Field id) const;
  op::Collective collective(Fields fields, Rank rank);
  op::GpuCollective gpu_collective(Fields fields, Rank rank) const;
  op::GpuMessage gpu_message(Fields fields) const;
  op::FileAccess access(const Record& record) const;
  op::ViewAccess view_access(Fields fields, Rank rank) const;
  std::optional<Operation::Action> selection(Fields fields);

  Definitions& shared_;
  std::map<Field, const Communicator*> communicators_;
  std::map<Definitions::Origin, int> origins_;
  std::map<Field, Definitions::File> files_;
  std::map<Field, std::pair<Dataset*, Extents>> datasets_;  // with the shape that it had
  std::vector<Bytes> blocks_;
  std::vector<std::int64_t> boxes_;
};

// Throws Malformed for an id that nothing has defined.
template <class Map>
auto& defined(Map& definitions, Field id) {
  const auto found = definitions.find(id);
  if (found == definitions.end()) throw Malformed("a record refers to something that is not defined");
  return found->second;
}

Seconds to_seconds(Ticks time);

}  // namespace forerun::traces::native
