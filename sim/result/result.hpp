// The result of a run, as plain data.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "core/units.hpp"
#include "ops/thread_operations.hpp"
#include "result/bottleneck.hpp"
#include "result/statistics.hpp"

namespace forerun::inline result {

// A time, divided by what it was spent on.
class Breakdown {
 public:
  static constexpr std::array categories{Category::compute, Category::gpu, Category::communication,
                                         Category::io, Category::idle};

  Seconds& operator[](Category category) { return times_[static_cast<std::size_t>(category)]; }
  Seconds operator[](Category category) const { return times_[static_cast<std::size_t>(category)]; }

 private:
  std::array<Seconds, categories.size()> times_{};
};

// A number of nodes, cores or GPUs.
struct Usage {
  std::int64_t used = 0;
  std::int64_t held = 0;       // in the nodes that the jobs run on
  std::int64_t available = 0;  // in the whole machine
};

// One epoch of a training run. The times are means over the ranks.
struct Epoch {
  Seconds time;
  Seconds data_stall;  // The time for which the GPU was idle because the rank waited for a batch.
  Seconds in_mpi;      // The time in communication, which includes waiting for ranks that had no batch.
};

// Returns the mean of all epochs except the first.
std::optional<Epoch> steady_epoch(const std::vector<Epoch>& epochs);

// One of several jobs on a machine. All copies of a job share one result.
struct JobResult {
  std::string name;
  int copies = 1;
  int ranks = 0;  // in all copies together
  int nodes = 0;
  std::string node_list;  // such as "0-15,32-47"
  Seconds start;          // the time of submission
  Seconds wait;           // from submission until the nodes are free
  Seconds time;           // from the end of the wait until the last rank ends
  Seconds alone;          // The time of one copy on the same nodes of an otherwise empty machine.

  double slowdown() const { return alone > Seconds() ? time / alone : 1; }
};

struct Interval {
  Seconds low;
  Seconds high;
};

// An assumption of the prediction.
struct Note {
  std::string text;
  double weight = 0;     // A rough estimate of the relative error of the time if the assumption is wrong.
  std::string omission;  // Set if the note is about an effect that forerun does not model.
};

// Returns the note "Not modelled: OMISSION.", followed by the sentence `detail`.
Note omission_note(const std::string& omission, double weight, const std::string& detail = {});

std::vector<std::string> texts_of(const std::vector<Note>& notes);

// A sentence on a model's statistics, with the short label that precedes it in reports.
struct SummaryLine {
  std::string label;
  std::string text;
  bool operator==(const SummaryLine&) const = default;
};

// A part of the time that would change with the hardware in reality, but does not in the simulation. A study
// cannot rank two designs that differ in that hardware unless their times differ by more than this part.
struct InsensitiveTime {
  std::string reason;         // A clause that names the input that forerun lacks.
  double share = 0;           // the fraction of the run's time
  std::vector<double> rates;  // The hardware's rates. Their ratios between two designs bound the change.
  std::string setting;        // A digest of the hardware settings whose effect has no such bound.
};

// The change that forerun advises, with the time that a simulation of the changed run gave.
struct Advice {
  Remedy remedy;                // may be empty
  std::optional<Seconds> time;  // empty if the change was not tried
};

struct Result {
  std::string platform;
  std::string workload;
  std::uint64_t seed = 0;
  bool exact = false;

  Seconds time;
  Seconds skipped;          // The part of `time` that was extrapolated from the steady state of a loop.
  Breakdown breakdown;      // The mean over the ranks, which adds up to `time`.
  Bottlenecks bottlenecks;  // in descending order of busy time
  Statistics statistics;

  // The 90% interval of the time. It includes `compute_bounds`.
  std::optional<Interval> interval;
  bool is_calibrated = false;  // whether there is an interval, and the platform has a calibration
  // The range of the time over the properties that the workload does not state, such as its memory-bound
  // share.
  std::optional<Interval> compute_bounds;
  // The categories of time that have no calibrated error. If there are any, the run has no interval.
  std::vector<std::string> left_out;
  // The ways in which the run goes beyond the measurements of the platform's calibration.
  std::vector<std::string> outside;

  int ranks = 0;
  int simulated_ranks = 0;  // fewer than `ranks` if equal nodes were folded
  Usage nodes;
  Usage cores;
  Usage gpus;
  Bytes host_memory;  // on the fullest node
  Bytes gpu_memory;   // on the fullest GPU
  std::vector<Epoch> epochs;
  std::vector<JobResult> jobs;  // empty if one job has the machine to itself

  std::vector<std::string> warnings;  // reasons to doubt the prediction or its inputs
  std::vector<Note> notes;            // in descending order of weight
  std::vector<SummaryLine> summary_lines;
  std::vector<InsensitiveTime> insensitive_times;
  std::vector<std::string> recipes;  // commands and code that give real files the settings of this run

  // Other settings that cost nothing and may be faster, with the most modest first.
  std::vector<Remedy> alternatives;
  Advice advice;
  double effort = 0;   // The operations and the links of all flows, as a measure of the simulation's cost.
  Seconds slowest_io;  // The longest time that a rank spends in I/O.
  std::optional<Seconds> recorded_time;
  std::optional<Seconds> recorded_io;  // the recorded I/O time of the slowest rank
  Seconds unexplained_time;            // The part of the recorded time that replays as fixed delays.

  double share_of(Category category) const { return time > Seconds() ? breakdown[category] / time : 0; }
  // The fraction of the time for the largest bottleneck whose parameter starts with `prefix`.
  double share_of(std::string_view prefix) const;
};

}  // namespace forerun::inline result
