#include "analysis/assumptions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "engine/windows.hpp"
#include "platform/provenance.hpp"

namespace forerun::analysis {
namespace {

// How far a part of the time commonly moves when an assumption about it is wrong. These only rank the notes.
constexpr double for_unmeasured_values = 0.3;
constexpr double for_ideal_routing = 0.5;
constexpr double for_scaled_work = 0.3;
constexpr double for_sharing_a_gpu = 0.15;

// A workload's own notes, and those of a trace's reader, are written only where they matter.
constexpr double stated_weight = 0.25;

void add_compute_notes(Result& result, const workload::Workload& workload) {
  const double share = result.share_of(Category::compute);
  const auto& cpu = workload.recorded_cpu();
  if (!cpu) {
    if (workload.program().facts().has_recorded_compute)
      result.notes.push_back(
          {"Recorded compute keeps its duration; --set workload.recorded_on.cpu.speed=SPEED scales it.",
           share});
    return;
  }
  const auto scaled = fmt::format("Recorded compute is scaled from cores of {}", to_string(cpu->speed));
  result.notes.push_back(
      {cpu->memory_bandwidth
           ? fmt::format("{} and memory of {} to this platform's.", scaled, to_string(*cpu->memory_bandwidth))
           : scaled +
                 " to this platform's, as if memory set no limit; see workload.recorded_on.memory.bandwidth.",
       share * for_scaled_work});
  if (cpu->has_unknown_share())
    result.notes.push_back(
        {"Where workload.memory_bound gives no share, half of it counts as bound by memory. The range "
         "spans from none to all.",
         share * for_scaled_work});
}

void add_kernel_notes(Result& result, const workload::Workload& workload, const model::Gpus& gpus) {
  const auto& settings = workload.gpu_settings();
  const auto [all, of_known_work] = gpus.replayed();
  const double share = std::max(result.share_of("workload.kernel"), result.share_of("platform.node.gpu"));
  if (all > Seconds() && !settings.recorded_on) {
    result.notes.push_back(
        {"Recorded kernels keep their duration; --set workload.recorded_on.gpu.part=NAME scales them.",
         share});
  } else if (all > Seconds() && gpus.scales_kernels()) {
    result.notes.push_back(
        {fmt::format("Recorded kernels are scaled from {} to this GPU: {:.0f}% of their time by its known "
                     "work, and the rest between the bounds of arithmetic and of memory.",
                     settings.recorded_name.empty() ? "the stated figures" : "the " + settings.recorded_name,
                     100 * (of_known_work / all)),
         share * for_scaled_work});
  }
  for (const auto precision : gpus.unrated()) {
    const auto stand_in = gpus.spec_of(0).rates().rated(precision);
    result.notes.push_back(
        {fmt::format(
             "The GPU has no rate for {0}, so that runs at {1}; see platform.node.gpu.precisions.{0}.",
             name_of(precision),
             stand_in == Precision::unstated ? "gpu.speed"
                                             : fmt::format("the rate of {}", name_of(stand_in))),
         std::max(share, result.share_of(Category::gpu))});
  }
}

void add_nccl_notes(Result& result, const Platform& platform) {
  const double exposed = result.share_of(Category::communication);
  if (platform.document().tree.find("nccl") == nullptr)
    result.notes.push_back({"NCCL follows the figures of its own tuning tables, which are not a calibration.",
                            exposed * for_unmeasured_values});
  const double busy = std::max(result.share_of("platform.network"), result.share_of("platform.nccl"));
  result.notes.push_back({"Not modelled: the part of a GPU that NCCL takes from kernels beside it.",
                          std::max(busy - exposed, 0.0) * for_sharing_a_gpu});
}

// A value that is a limit's own parameter counts before one beside it, such as a latency beside a bandwidth.
double share_resting_on(const Result& result, const std::vector<std::string>& paths) {
  constexpr double for_neighbour = 0.9;
  double share = 0;
  for (const auto& path : paths) {
    const auto section = path.substr(0, path.rfind('.'));
    share = std::max(
        {share, result.share_of("platform." + path), result.share_of("platform." + section) * for_neighbour});
  }
  return share;
}

// Only the source of the values that matter most gets a weight, as the others would say the same again. On a
// calibrated platform, the notes on what lies outside the calibration say it better.
void add_source_notes(Result& result, const Platform& platform, const std::vector<std::string>& parts) {
  const auto remarks = describe_sources(platform.document(), parts);
  const auto share = [&](const SourceRemark& remark) { return share_resting_on(result, remark.paths); };
  const auto heaviest = std::ranges::max_element(remarks, {}, share);
  for (const auto& remark : remarks) {
    const bool matters = &remark == &*heaviest && !platform.calibrated();
    result.notes.push_back({remark.text, matters ? share(remark) * for_unmeasured_values : 0});
  }
}

void add_platform_notes(Result& result, const Platform& platform, const engine::Machine& machine,
                        bool uses_mpi) {
  const bool uses_files = result.io.metadata_calls + result.io.data_reads + result.io.data_writes > 0;
  const double communication = result.share_of(Category::communication);
  std::vector<std::string> parts{"node", "node_types"};
  if (result.nodes.used > 1 || uses_files || platform.simgrid_xml()) {
    parts.emplace_back("network");
    for (auto& note : machine.network->notes())
      result.notes.push_back(
          {std::move(note), result.nodes.used > 1 ? communication * for_ideal_routing : 0});
  }
  if (uses_files) parts.emplace_back("storage");
  add_source_notes(result, platform, parts);
  if (uses_mpi)
    result.notes.push_back({machine.mpi.describe(), machine.mpi.has_estimated_overhead()
                                                        ? communication * for_unmeasured_values
                                                        : 0});
  if (uses_files && machine.file_system) machine.file_system->add_remarks(result);
}

}  // namespace

void add_assumptions(Result& result, const Platform& platform, const engine::Machine& machine,
                     const std::deque<engine::Job>& jobs) {
  bool uses_mpi = false;
  for (const auto& job : jobs) {
    const auto& facts = job.workload().program().facts();
    for (const auto& note : facts.notes) result.notes.push_back({note, stated_weight});
    for (const auto& detail : facts.details) result.notes.push_back({detail});
    if (!facts.failed_self_check.empty())
      result.notes.push_back(
          {"This learned model failed its self-check: " + facts.failed_self_check + ".", 1});
    add_compute_notes(result, job.workload());
    engine::add_window_note(result, job);
    for (const auto& copy : job.copies()) {
      add_kernel_notes(result, job.workload(), copy.allocation.gpus);
      if (copy.allocation.nccl.was_used()) add_nccl_notes(result, platform);
      uses_mpi |= copy.allocation.activity.has("mpi.");
    }
  }
  add_platform_notes(result, platform, machine, uses_mpi);
}

void order_notes(Result& result) {
  std::set<std::string> seen;
  std::erase_if(result.notes, [&](const Note& note) { return !seen.insert(note.text).second; });
  std::ranges::stable_sort(result.notes, std::greater(), &Note::weight);
}

}  // namespace forerun::analysis
