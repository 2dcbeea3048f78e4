// The subcommands. Results go to stdout; progress, warnings and errors go to stderr.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "analysis/scaling.hpp"
#include "analysis/trials.hpp"
#include "cli/outputs.hpp"
#include "engine/simulate.hpp"
#include "fit/validate/validation.hpp"
#include "study/spec/study.hpp"

namespace forerun::cli {

// Parses the command line and runs it. Returns the exit status.
int run_command_line(int argc, const char* const* argv);
// Does the same, but lets exceptions through.
int dispatch(int argc, const char* const* argv);

struct RunOptions {
  bool as_json = false;
  bool is_verbose = false;
  std::string report;  // the path of the HTML report, or empty
  std::string timeline;
  bool may_replace = false;
  analysis::Trials trials = analysis::Trials::if_quick;
};

struct SweepRequest {
  std::string study;
  study::StudyOptions options;
  std::filesystem::path folder;
  std::optional<int> processes;
  bool as_json = false;
  bool is_dry_run = false;
  bool may_replace = false;
  std::optional<std::string> shard;
  std::vector<std::filesystem::path> merged;

  bool uses_slurm = false;
  int slurm_tasks = 16;
  std::vector<std::string> slurm_options;
  bool waits = false;
  std::vector<std::string> arguments;  // the command line that repeats this request in a Slurm job
};

struct TraceView {
  bool as_json = false;
  bool as_dump = false;
  std::optional<int> rank;  // the only rank to dump
};

struct CalibrateRequest {
  std::vector<std::string> files;
  fit::JobSize job;
  std::string machine;
  OutputFile output;
};

struct MeasureOptions {
  std::string launcher = "mpirun";
  std::string program;  // replaces the shipped benchmark
  double seconds = 60;
  std::string kind = "mpi";
  std::filesystem::path folder = ".";  // a folder on the file system to measure
  std::filesystem::path scratch;       // a folder on a node-local disk
  std::filesystem::path sample;        // an HDF5 file whose filter is measured instead of the benchmarks
  Bytes size{256 << 20};               // the size of each rank's file
};

struct ComputeOptions {
  std::vector<std::pair<std::string, std::string>> runs;  // pairs of a platform and a table
  std::vector<std::string> params;
  std::string recording;  // an alternative to `runs`
};

struct FrameworkOptions {
  std::string framework;
  std::vector<std::pair<std::string, std::string>> runs;  // pairs of a platform and a table
  std::vector<std::string> costs;
};

struct ValidateRequest {
  std::vector<std::string> inputs;  // nothing, a file of cases, or a platform followed by tables
  fit::ValidationOptions options;
  std::string machine;
  std::optional<double> median_limit;
  std::optional<double> p90_limit;
  std::string baseline;
  std::string junit;
  std::string report;
  bool may_replace = false;
  bool as_json = false;
};

void run(const Scenario& scenario, const RunOptions& options);
void sweep(const SweepRequest& request);
// Throws InputError if the path holds anything but a trace.
void remove_trace(const std::filesystem::path& trace);
[[noreturn]] void record(std::vector<std::string> command, const OutputFile& output, int memory_load);
void show_trace(const Scenario& scenario, const TraceView& view);
void import_trace(const Scenario& scenario, const OutputFile& output);
void export_trace(const Scenario& scenario, const OutputFile& output, std::string format);
void scale_traces(analysis::ScaleRequest request, const OutputFile& output, bool as_json);

// A command to record at several sizes. "{ranks}" in the command and in the preparation stands for each.
struct RecordingSeries {
  std::vector<int> ranks;
  std::vector<std::string> command;
  std::string preparation;  // a shell command that runs unrecorded before each recording
};
void record_and_scale(const RecordingSeries& series, analysis::ScaleRequest request, const OutputFile& output,
                      bool as_json);

void compare_traces(const Scenario& reference, const std::string& other, bool as_json);
void measure(const CalibrateRequest& request, const MeasureOptions& options);
void convert(const CalibrateRequest& request);
void fit(const CalibrateRequest& request, const Scenario& scenario);
void fit_compute(const OutputFile& output, const Scenario& scenario, const ComputeOptions& options);
void fit_framework(const OutputFile& output, const Scenario& scenario, const FrameworkOptions& options);
void validate(const ValidateRequest& request);
void check(const std::string& file, const std::vector<Override>& overrides);
void models(const std::string& name);

void write_table(Measurements rows, const CalibrateRequest& request);

void warn(const std::string& warning);
bool wants_colour();

}  // namespace forerun::cli
