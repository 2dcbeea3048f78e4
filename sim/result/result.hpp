// What a run produced, as plain data.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/units.hpp"
#include "ops/operation.hpp"

namespace forerun::inline result {

// Time by what it was spent on.
class Breakdown {
 public:
  static constexpr std::array categories{Category::compute, Category::gpu, Category::communication,
                                         Category::io, Category::idle};

  Seconds& operator[](Category category) { return times_[static_cast<std::size_t>(category)]; }
  Seconds operator[](Category category) const { return times_[static_cast<std::size_t>(category)]; }

 private:
  std::array<Seconds, categories.size()> times_{};
};

// Something that a run can be limited by.
struct Resource {
  std::string parameter;  // the path that governs it
  std::string area;       // "storage"
  std::string subject;    // "the busiest target writes at its 4 GB/s limit"
  std::string remedy;     // an option to try; may be empty
  std::string equipment;  // "node links", for a timeline
};

// A resource with the time for which it is needed. No run can be shorter than that.
struct Bottleneck {
  Resource resource;
  Seconds busy;
  Seconds busy_in_turn;  // for links, how long one or another of them is busy
};

// "storage: the busiest target writes at its limit of 4 GB/s, for 97% of the run"
std::string describe(const Bottleneck& limit, Seconds time);

struct Usage {
  std::int64_t used = 0;
  std::int64_t held = 0;       // in the nodes that the job runs on
  std::int64_t available = 0;  // in the machine
};

struct IoCounts {
  std::int64_t data_reads = 0;
  Bytes data_bytes_read;
  std::int64_t data_writes = 0;
  Bytes data_bytes_written;
  std::int64_t metadata_calls = 0;
  Bytes bytes_wanted;   // that reads of datasets asked for
  Bytes bytes_fetched;  // from the targets: without what caches held, and with whole pages and readahead
  Bytes bytes_staged;
  Seconds staging_time;
};

// Of a training run. Times are means over the ranks.
struct Epoch {
  Seconds time;
  Seconds data_stall;  // for which the rank, and so its GPU, waited for a batch
  Seconds in_mpi;      // which includes waiting for ranks that had no batch
};

// The mean of all but the first.
std::optional<Epoch> steady_epoch(const std::vector<Epoch>& epochs);

// One of several jobs on a machine. Its copies count as one.
struct JobResult {
  std::string name;
  int copies = 1;
  int ranks = 0;  // of all its copies
  int nodes = 0;
  std::string node_list;  // "0-15,32-47"
  Seconds start;
  Seconds wait;   // from then, for its nodes
  Seconds time;   // from then, until its last rank ends
  Seconds alone;  // of one copy, on the same nodes of an empty machine

  double slowdown() const { return alone > Seconds() ? time / alone : 1; }
};

struct Interval {
  Seconds low;
  Seconds high;
};

// Of the allocators on the fullest GPU.
struct GpuMemoryUse {
  Bytes peak_live;
  Bytes peak_reserved;
  Bytes reserved;  // at the end
  std::int64_t segments = 0;
  std::int64_t driver_calls = 0;
  double fragmentation = 0;  // the most that the largest hole fell short of the free bytes, as a part of them
  std::string allocator;     // empty if the workload allocates nothing
};

// Something that the prediction assumes.
struct Note {
  std::string text;
  double weight = 0;  // about how far the answer could move if it is wrong, as a part of the time
};

std::vector<std::string> texts_of(const std::vector<Note>& notes);

// A part of the time that does not respond to the hardware as it should. Two designs that differ in that
// hardware cannot be told apart by less than this part.
struct InsensitiveTime {
  std::string reason;         // a clause, with what forerun would need to know
  double share = 0;           // of the time
  std::vector<double> rates;  // of the hardware; their ratios bound the change
  std::string setting;        // a digest of hardware whose effect has no bound
};

struct Result {
  std::string platform;
  std::string workload;
  std::uint64_t seed = 0;
  bool exact = false;

  Seconds time;
  Breakdown breakdown;                  // the mean over ranks; it sums to `time`
  std::vector<Bottleneck> bottlenecks;  // the tightest first

  std::optional<Interval> interval;        // holds the truth 9 times in 10, and spans these:
  std::optional<Interval> compute_bounds;  // with none and with all of unknown compute bound by memory
  std::vector<std::string>
      left_out;                      // the parts of the time whose error is unknown, and which so rule it out
  std::vector<std::string> outside;  // the ways in which the run goes beyond what was measured

  int ranks = 0;
  Usage nodes;
  Usage cores;
  Usage gpus;

  std::int64_t messages = 0;  // the program's own point-to-point sends
  Bytes bytes_sent;
  IoCounts io;
  std::vector<Epoch> epochs;
  std::vector<std::string> recipes;  // commands and code that give real files the settings of this run
  Bytes host_memory;                 // on the fullest node
  Bytes gpu_memory;                  // on the fullest GPU

  std::vector<JobResult> jobs;  // empty for a job that has the machine to itself

  std::vector<std::string> warnings;  // reasons to doubt the answer or the set-up
  std::vector<Note> notes;            // the heaviest first
  std::vector<InsensitiveTime> insensitive_times;

  GpuMemoryUse allocations;
  Seconds skipped;  // the part of the time that steady states stand for

  std::optional<Seconds> recorded_time;
  std::optional<Seconds> recorded_io;  // of the slowest rank
  Seconds unexplained_time;            // of the recorded time; it replays as fixed delays

  double share_of(Category category) const { return time > Seconds() ? breakdown[category] / time : 0; }

  // Of the tightest limit whose parameter starts with `prefix`.
  double share_of(std::string_view prefix) const;
};

}  // namespace forerun::inline result
