// The storage benchmarks, and the shipped workloads that simulate them.
#pragma once

#include <set>

#include "result/measurement.hpp"

namespace forerun::model {

struct FileBenchmark {
  enum class Kind : std::uint8_t { calls, metadata, array, image };

  enum class Trait : std::uint8_t {
    writes,
    random,
    shared_file,
    strided,
    no_sync,
    scratch,
    cached,
    hdf5,
    open_only,
    creates,
    removes,
    shared_directory,
    same_file
  };

  Kind kind;
  std::set<Trait> traits;

  bool has(Trait trait) const { return traits.contains(trait); }
  bool writes() const { return has(Trait::writes); }
  // Returns the overrides, without "workload.", that make the shipped workload run this benchmark.
  std::vector<std::string> settings() const;
};

// The benchmark of a row whose workload is a Darshan log, and whose time is that of the log's I/O.
constexpr std::string_view logged_io_benchmark = "darshan.io";

inline bool is_log(const Measurement& row) {
  return row.benchmark == logged_io_benchmark;
}

std::vector<std::string> file_benchmark_names();

// Returns null if the row is not a storage benchmark.
const FileBenchmark* file_benchmark_of(const Measurement& row);

// In a row's `settings`, the first setting marks writes that end without a sync. The second gives the number
// of calls that each rank made before its sync or its end.
constexpr std::string_view no_sync_setting = "workload.params.syncs=0";
constexpr std::string_view calls_setting = "workload.params.repeats=";

struct FileRun {
  std::string workload;  // the file name among the shipped benchmarks
  std::vector<std::string> settings;
  double repeats;                   // The run's time is divided by this number.
  std::vector<std::string> sample;  // settings that shorten a long run, applied after the row's own
};

FileRun run_for(const FileBenchmark& benchmark, const Measurement& row);

}  // namespace forerun::model
