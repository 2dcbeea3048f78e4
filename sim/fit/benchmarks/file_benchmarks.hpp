// The benchmarks of storage, and the shipped workloads that stand for them.
#pragma once

#include "fit/measurement.hpp"

namespace forerun::fit {

struct FileBenchmark {
  enum class Kind : std::uint8_t { calls, metadata, array, image };

  Kind kind;
  std::string settings;  // of the workload, between blanks

  bool has(std::string_view setting) const { return settings.find(setting) != std::string::npos; }
  bool writes() const { return has("writes=1"); }
};

std::vector<std::string> file_benchmark_names();

// Null for a row of anything else.
const FileBenchmark* file_benchmark_of(const Measurement& row);

// In a row's `settings`, these mark writes that end without a sync, and the calls that each rank made up to
// its sync or its end.
constexpr std::string_view no_sync_setting = "workload.params.syncs=0";
constexpr std::string_view calls_setting = "workload.params.repeats=";

struct FileRun {
  std::string workload;  // its file among the shipped benchmarks
  std::vector<std::string> settings;
  double repeats;                   // by which to divide its time
  std::vector<std::string> sample;  // settings that follow the row's own, and shorten a long run
};

FileRun run_for(const FileBenchmark& benchmark, const Measurement& row);

}  // namespace forerun::fit
