// A source of operations. The engine cannot tell a synthetic one from a recorded one.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ops/epoch_window.hpp"
#include "ops/operation.hpp"
#include "ops/phases.hpp"
#include "ops/recording_summary.hpp"
#include "platform/placement.hpp"

namespace forerun::inline ops {

struct ProgramFacts {
  JobShape job;
  bool has_recorded_compute = false;
  std::vector<std::string> warnings;
  std::vector<std::string> notes;
  std::vector<std::filesystem::path> read_from;  // the files and folders of a trace
  std::optional<Seconds> recorded_time;
  std::optional<RecordingSummary> recorded;     // what forerun's own recorder saw
  std::map<std::string, std::string> settings;  // keys of the workload that a trace was exported from
  bool has_timed_compute = false;               // in steps
  Phases phases;
  std::vector<const FileSet*> files;
  std::vector<const Dataset*> datasets;
  std::vector<std::string> recipes;  // see Result
  bool is_changed = false;           // by what-ifs, from the trace that it was read from
  int loader_workers = 0;            // of each rank

  std::vector<std::string> details;    // like notes, but they cannot change the answer
  std::string failed_self_check;       // how a learned model failed it; empty for any other program
  std::optional<Seconds> recorded_io;  // the recorded I/O time of the slowest rank
  Seconds longest_gaps;                // between one rank's calls, if the trace cannot tell work from waiting
  Seconds unexplained_time;            // of the recorded time; it replays as fixed delays
};

class Program {
 public:
  virtual ~Program() = default;

  const ProgramFacts& facts() const { return facts_; }

  // The threads of one rank run side by side. The first is the rank's own. Several jobs may run one program
  // at once, each under its own `instance`.
  virtual std::vector<std::unique_ptr<OperationStream>> open(Rank rank, int instance) = 0;

  // Null unless the program can simulate only some of its steps. It may be changed before the first `open`.
  virtual EpochWindow* window() { return nullptr; }

 protected:
  ProgramFacts facts_;
};

}  // namespace forerun::inline ops
