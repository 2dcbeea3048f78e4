// The program that every imported trace is converted to.
#pragma once

#include <deque>
#include <vector>

#include "ops/program.hpp"
#include "traces/pairing.hpp"
#include "traces/spool.hpp"
#include "traces/trace_warnings.hpp"

namespace forerun::traces {

class Recording : public Program {
 public:
  explicit Recording(Pairing::Unpaired unpaired) : pairing(unpaired) {}

  // Adds a rank thread, and returns its number in the spool. A rank's main thread has the rank's number, and
  // further threads are numbered after the last rank.
  int add_thread(Rank rank, int ranks);

  // The first communicator is the world, which a reader may resize until it calls `finish`.
  Communicator& world() { return communicators_.front(); }
  const Communicator& add_communicator(std::vector<Rank> members);
  FileSet& add_files(FileSet files);
  Dataset& add_dataset(Dataset dataset) { return datasets_.emplace_back(std::move(dataset)); }

  // Returns the file set and the index for a path. Files whose names differ only in their digits form one
  // set, so that they spread over the storage targets like files that are created one after another. Files
  // that first come with a different `kind` get different sets.
  std::pair<FileSet*, std::int64_t> file_at(const std::string& path, const std::string& kind = {});

  void finish(ProgramFacts facts);
  std::vector<std::unique_ptr<OperationStream>> open(Rank rank, int instance) override;
  bool outline(Rank rank, Outline& outline) override;

  Spool spool;
  Pairing pairing;
  TraceWarnings trace_warnings;
  Phases phases;

 private:
  std::deque<Communicator> communicators_{Communicator::world(0)};
  std::deque<FileSet> files_;
  std::deque<Dataset> datasets_;
  std::map<std::string, FileSet*> by_pattern_;
  std::map<std::string, std::pair<FileSet*, std::int64_t>> by_path_;
  std::multimap<Rank, int> threads_;
  std::map<int, Pairing> pairings_;  // repairing consumes the counts, so each instance has a copy
};

}  // namespace forerun::traces
