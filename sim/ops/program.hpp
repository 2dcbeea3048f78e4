// A source of operations for each rank. The engine cannot tell a synthetic program from a recorded one.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ops/epoch_window.hpp"
#include "ops/operation.hpp"
#include "ops/outline.hpp"
#include "ops/phases.hpp"
#include "ops/recording_summary.hpp"
#include "ops/transformer_facts.hpp"
#include "platform/placement.hpp"

namespace forerun::inline ops {

// A command, or a line of code, that gives real files the settings of a workload.
struct Recipe {
  std::string text;
  std::string storage_model;  // the platform.storage.model that the command is for, or empty for all
};

struct ProgramFacts {
  JobShape job;
  bool has_recorded_compute = false;
  std::vector<std::string> warnings;
  std::vector<std::string> notes;
  std::vector<std::string> omissions;  // effects in the program that forerun does not model, as noun phrases
  std::vector<std::filesystem::path> read_from;  // the files and folders of a trace
  std::optional<Seconds> recorded_time;
  std::optional<RecordingSummary> recorded;     // set for a trace from forerun's own recorder
  std::map<std::string, std::string> settings;  // the keys of the workload that a trace was exported from
  bool has_timed_compute = false;               // Some step gives its compute as a time.
  bool has_counters_throughout = false;         // All compute that is given as a time has counter readings.
  Phases phases;
  std::vector<const FileSet*> files;
  std::vector<const Dataset*> datasets;
  std::vector<Recipe> recipes;
  bool is_changed = false;  // What-ifs have changed the trace that was read.
  int loader_workers = 0;   // for each rank

  std::vector<std::string> details;  // assumptions that cannot change the prediction
  std::string failed_self_check;     // the failure of a learned model's self-check, if any
  bool is_learned = false;
  std::optional<double> scaling_error;  // of the time of a learned model
  std::optional<Seconds> recorded_io;   // the recorded I/O time of the slowest rank
  Seconds longest_gaps;                 // The longest total of one rank's gaps that may be work or waiting.
  Seconds unexplained_time;             // The part of the recorded time that replays as fixed delays.
  Seconds logged_compute;               // The part of a Darshan log's time that replays as compute.
  Bytes logged_bytes;                   // that a Darshan log's job read and wrote
  bool is_gpu_profile = false;
  std::string not_scalable;  // a reason against more ranks that a profile's operations do not show
  std::shared_ptr<const TransformerFacts> transformer;
};

class Program {
 public:
  virtual ~Program() = default;

  const ProgramFacts& facts() const { return facts_; }

  // Returns one stream for each thread of the rank, with the main thread first. Several jobs may run one
  // program at once, each with its own `instance`.
  virtual std::vector<std::unique_ptr<OperationStream>> open(Rank rank, int instance) = 0;

  // Describes all threads of the rank. Returns false if the program cannot know its operations in advance.
  virtual bool outline(Rank /*rank*/, Outline& /*outline*/) { return false; }

  // Returns null unless the program can simulate a sample of its steps. The window may be changed before the
  // first `open`.
  virtual EpochWindow* window() { return nullptr; }

  // Returns null unless the program asks for a search of its layout.
  virtual LayoutChoices* layouts() { return nullptr; }

 protected:
  ProgramFacts facts_;
};

}  // namespace forerun::inline ops
