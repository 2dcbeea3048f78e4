// The commands trace show, import, export, scale and compare.
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <iostream>

#include "analysis/listing.hpp"
#include "cli/commands.hpp"
#include "cli/record_series.hpp"
#include "core/error.hpp"
#include "core/io/files.hpp"
#include "core/io/input_files.hpp"
#include "core/text.hpp"
#include "model/machine.hpp"
#include "report/table.hpp"
#include "report/trace/outputs.hpp"
#include "report/trace/scaling.hpp"
#include "traces/native/native.hpp"
#include "traces/otf2/writer.hpp"
#include "traces/simgrid/writer.hpp"

namespace forerun::cli {
namespace {

namespace fs = std::filesystem;

ProgramFacts read_facts_and_warn(analysis::Listing& listing) {
  auto facts = listing.facts();
  for (const auto& warning : facts.warnings) warn(report::printable(warning));
  return facts;
}

void report_written(const OutputFile& output, const ProgramFacts& facts) {
  std::cerr << fmt::format("Wrote {}, with {}.\n", output.path.string(),
                           format_count(facts.job.ranks, "rank"));
}

FlopRate core_speed_of(const Scenario& scenario) {
  const Platform platform(scenario.platform.empty() ? "gpu-cluster" : scenario.platform, scenario.overrides);
  model::check_platform_keys(platform);
  if (platform.simgrid_xml())
    throw InputError({}, "an export to OTF2 needs a YAML platform, from which it takes the core speed");
  return read_nodes(platform.top())[0].cpu.sustained_speed();
}

// OTF2 writes the definitions and the folder of events beside the anchor file.
void require_replaceable_otf2_files(const OutputFile& anchor) {
  const OutputClaim definitions({fs::path(anchor.path).replace_extension(".def"), anchor.may_replace});
  require_replaceable_folder({fs::path(anchor.path).replace_extension(), anchor.may_replace},
                             R"(\d+\.(evt|def))");
}

}  // namespace

void show_trace(const Scenario& scenario, const TraceView& view) {
  analysis::Listing listing(scenario);
  const auto facts = read_facts_and_warn(listing);
  if (view.rank >= facts.job.ranks)
    throw InputError({}, fmt::format("there is no rank {}: the trace has {}", *view.rank,
                                     format_count(facts.job.ranks, "rank")));
  if (view.as_dump) return report::dump(listing.program(), facts, view.rank, std::cout);
  const analysis::OperationCounts counts(listing.program());
  std::cout << (view.as_json ? report::to_json(listing.name(), facts, counts)
                             : report::to_text(listing.name(), facts, counts));
}

void import_trace(const Scenario& scenario, const OutputFile& output) {
  register_input(scenario.workload);
  const OutputClaim claim(output);
  analysis::Listing listing(scenario);
  const auto facts = read_facts_and_warn(listing);
  // A trace cannot extend its window of simulated batches later, when work queues up on the GPU streams of
  // some platform. Such a workload is therefore written in full.
  if (EpochWindow* window = listing.program().window(); window != nullptr && window->uses_streams)
    window->make_whole();
  // A packed recording cannot store settings, so a recording with other settings than its own is converted.
  const bool is_as_recorded =
      facts.recorded && !facts.is_changed && facts.settings == listing.program().facts().settings;
  write_file(output.path, [&](std::ostream& out) {
    is_as_recorded ? traces::pack_recording(facts.read_from, out)
                   : traces::write_native(listing.program(), facts, out);
  });
  report_written(output, facts);
}

void export_trace(const Scenario& scenario, const OutputFile& output, std::string format) {
  const auto extension = lower_case(output.path.extension().string());
  if (format.empty())
    format = extension == ".otf2" ? "otf2" : extension == ".txt" || extension == ".ti" ? "simgrid" : "native";
  if (format == "native") return import_trace(scenario, output);
  const bool is_otf2 = format == "otf2";
  const OutputFile index{
      is_otf2 && output.path.extension() != ".otf2" ? output.path / "traces.otf2" : output.path,
      output.may_replace};
  register_input(scenario.workload);
  const OutputClaim claim(index);
  if (is_otf2) {
    require_replaceable_otf2_files(index);
  } else {
    require_replaceable_folder({index.path.string() + "_files", index.may_replace}, R"(rank-\d+\.txt)");
  }
  analysis::Listing listing(scenario);
  const auto facts = read_facts_and_warn(listing);
  const std::string title = is_otf2 ? "OTF2" : "SimGrid's format";
  for (const auto& loss : is_otf2 ? traces::write_otf2(listing.program(), core_speed_of(scenario), index.path)
                                  : traces::write_simgrid_trace(listing.program(), index.path))
    warn(report::printable(fmt::format("{} cannot represent everything: {}", title, loss)));
  if (!facts.settings.empty() || (!is_otf2 && !facts.job.recorded_hosts.empty()))
    warn(title + " cannot store the placement of the ranks, their memory use or their processor");
  report_written(index, facts);
}

void scale_traces(analysis::ScaleRequest request, const OutputFile& output, bool as_json) {
  for (const auto& trace : request.traces) register_input(trace);
  const OutputClaim claim(output);
  if (!request.on_progress && isatty(STDERR_FILENO) != 0) request.on_progress = show_stage;
  const auto scaling = analysis::learn_scaling(request);
  for (const auto& warning : scaling.warnings) warn(report::printable(warning));
  write_file(output.path, scaling.text);
  std::cout << (as_json ? report::to_json(scaling, output.path) : report::to_text(scaling, output.path));
}

// The traces stay beside the model, so that more sizes can be added to them.
void record_and_scale(const RecordingSeries& series, analysis::ScaleRequest request, const OutputFile& output,
                      bool as_json) {
  const auto folder = fs::path(output.path).replace_extension(".traces");
  if (folder == output.path)
    throw InputError({}, folder.string() + " is where the traces go",
                     "give the model a name that ends in .yaml");
  for (const int ranks : series.ranks) request.traces.push_back(folder / std::to_string(ranks));
  analysis::check_request(request);
  const OutputClaim claim(output);
  record_series(series, {folder, output.may_replace});
  request.on_progress = show_stage;
  scale_traces(request, output, as_json);
}

void compare_traces(const Scenario& reference, const std::string& other, bool as_json) {
  const auto comparison = analysis::compare_workloads(reference, other);
  for (const auto& warning : comparison.warnings) warn(report::printable(warning));
  std::cout << (as_json ? report::to_json(comparison) : report::to_text(comparison));
}

}  // namespace forerun::cli
