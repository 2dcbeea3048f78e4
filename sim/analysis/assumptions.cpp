#include "analysis/assumptions.hpp"

#include <cmath>

#include "config/yaml.hpp"
#include "core/io/digest.hpp"
#include "engine/fast_forward/window_sizing.hpp"
#include "model/storage/statistics.hpp"
#include "platform/provenance.hpp"

namespace forerun::analysis {
namespace {

constexpr double error_of_ideal_routing = 0.5;
// A workload or a trace reader writes a note only where it matters, so all such notes get this weight.
constexpr double weight_of_stated_notes = 0.25;

// Returns the largest share of the time that depends on one of the paths. A parameter counts slightly less
// if it is only in the same section as a bottleneck, such as a latency beside a bandwidth.
double time_share_of_parameters(const Result& result, const std::vector<std::string>& paths) {
  constexpr double neighbour_weight = 0.9;
  double share = 0;
  for (const auto& path : paths) {
    const auto section = path.substr(0, path.rfind('.'));
    share = std::max({share, result.share_of("platform." + path),
                      result.share_of("platform." + section) * neighbour_weight});
  }
  return share;
}

// Only the source of the most important values gets a weight, since the other notes would repeat its point.
// On a calibrated platform none does, because the notes on the calibration's coverage are more precise.
void add_source_notes(Result& result, const Platform& platform, const std::vector<std::string>& sections) {
  const auto source_notes = describe_sources(platform.document(), sections);
  const auto share = [&](const SourceNote& source_note) {
    return time_share_of_parameters(result, source_note.paths);
  };
  const auto heaviest = std::ranges::max_element(source_notes, {}, share);
  for (const auto& source_note : source_notes) {
    const bool matters = &source_note == &*heaviest && !platform.calibrated();
    result.notes.push_back(
        {source_note.text, matters ? share(source_note) * model::error_of_unmeasured_values : 0});
  }
}

void add_platform_notes(Result& result, const model::Machine& machine) {
  const bool uses_files = model::statistic::uses_files(result.statistics);
  const double communication = result.nodes.used > 1 ? result.share_of(Category::communication) : 0;
  std::vector<std::string> sections{"node", "node_types"};
  if (result.nodes.used > 1 || uses_files || machine.platform.simgrid_xml()) {
    sections.emplace_back("network");
    for (auto& note : machine.network->notes())
      result.notes.push_back({std::move(note), communication * error_of_ideal_routing});
  }
  if (uses_files) sections.emplace_back("storage");
  add_source_notes(result, machine.platform, sections);
}

// A digest of these sections of the platform, and of the job's size.
std::string digest_of(const Platform& platform, const Result& result,
                      std::initializer_list<const char*> sections) {
  Digest digest;
  for (const char* name : sections) {
    if (const Node* section = platform.document().tree.find(name)) digest.add(name).add(to_yaml(*section));
  }
  return digest.add(std::to_string(result.nodes.used)).add(std::to_string(result.ranks)).hex();
}

void add_job_notes(Result& result, const model::Machine& machine, const engine::Job& job) {
  const auto& facts = job.workload().program().facts();
  for (const auto& note : facts.notes) result.notes.push_back({note, weight_of_stated_notes});
  for (const auto& omission : facts.omissions)
    result.notes.push_back(omission_note(omission, weight_of_stated_notes));
  for (const auto& detail : facts.details) result.notes.push_back({detail});
  std::ranges::move(fast_forward_notes(machine, job), std::back_inserter(result.notes));
  if (job.host_memory() > Bytes() && !job.copies().front().first_node().memory)
    result.notes.push_back(
        {"The platform has no memory size, so the workload's footprint was not checked.", 1});
  if (facts.failed_self_check.empty()) return;
  result.notes.push_back({"This learned model failed its self-check: " + facts.failed_self_check + ".", 1});
  // The errors of two designs can go in opposite directions.
  result.insensitive_times.push_back(
      {"the learned model failed its self-check: " + facts.failed_self_check,
       1 - std::pow(1 + facts.scaling_error.value_or(HUGE_VAL), -2),
       {},
       digest_of(machine.platform, result,
                 {"node", "node_types", "network", "mpi", "nccl", "storage", "simgrid"})});
}

}  // namespace

void add_assumptions(Result& result, const engine::Simulation& simulation) {
  for (const auto& job : simulation.jobs) add_job_notes(result, simulation.machine, job);
  add_platform_notes(result, simulation.machine);
  if (const double share = result.share_of("workload.trace"); share > 0)
    result.insensitive_times.push_back(
        {"their networks or storage differ, and calls that are not modelled keep their recorded duration",
         share,
         {static_cast<double>(simulation.jobs.front().copies().front().first_node().nics)},
         digest_of(simulation.platform, result, {"network", "mpi", "nccl", "storage", "simgrid"})});
}

}  // namespace forerun::analysis
