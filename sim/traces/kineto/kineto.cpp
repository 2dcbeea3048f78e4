#include "traces/kineto/kineto.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/error.hpp"
#include "core/text.hpp"
#include "platform/parts.hpp"
#include "traces/kineto/json_text.hpp"
#include "traces/kineto/replay.hpp"

namespace forerun::traces {
namespace {

namespace fs = std::filesystem;
using namespace kineto;

std::vector<fs::path> list_profiles(const fs::path& folder) {
  std::vector<fs::path> files;
  std::error_code error_code;
  for (const auto& entry : fs::directory_iterator(folder, error_code)) {
    const auto name = entry.path().filename().string();
    if ((name.ends_with(".json") || name.ends_with(".json.gz")) &&
        (has_any_key_near_start(entry, {"traceEvents", "schemaVersion"}) || is_event_list(entry)))
      files.push_back(entry);
  }
  std::ranges::sort(files);
  return files;
}

// The properties of a profile that are kept besides its steps.
struct Summary {
  Location where;
  int ranks = 1;
  Seconds host_end;
  Seconds end;
  std::size_t devices = 0;  // the number of GPUs in use
  std::string device;       // the name of the first GPU
  bool has_memory = false;
  Bytes resident;
  Inferences inferences;
};

std::map<Rank, Summary> read_profiles(const std::vector<fs::path>& files, TraceWarnings& trace_warnings,
                                      Collectives& collectives, Steps& steps) {
  std::map<Rank, Summary> summaries;
  for (const auto& file : files) {
    Profile profile(file, trace_warnings);
    const Rank rank = profile.rank.value_or(static_cast<Rank>(summaries.size()));
    if (summaries.contains(rank))
      throw InputError(
          profile.where,
          fmt::format("this profile is for rank {}, and so is {}", rank, to_string(summaries.at(rank).where)),
          "give one profile for each rank");
    Launches launches(profile);
    const auto& used = profile.used_devices;
    summaries[rank] = {profile.where,
                       profile.ranks,
                       profile.host_end,
                       profile.end,
                       used.size(),
                       used.empty() ? "" : profile.devices[*used.begin()],
                       !launches.memory.empty(),
                       launches.resident,
                       replay(launches, rank, collectives, steps)};
  }
  return summaries;
}

void describe_devices(const std::map<Rank, Summary>& summaries, ProgramFacts& facts) {
  std::set<std::string> names;
  Bytes resident;
  for (const auto& [rank, summary] : summaries) {
    if (summary.devices > 1)
      facts.warnings.push_back(fmt::format("{} uses {} GPUs; all their work replays on one GPU",
                                           to_string(summary.where), summary.devices));
    if (!summary.device.empty()) names.insert(summary.device);
    if (summary.has_memory) facts.settings["gpu_allocator"] = "caching";
    facts.job.uses_gpus |= summary.devices > 0 || summary.has_memory;
    resident = std::max(resident, summary.resident);
  }
  if (!facts.job.uses_gpus) {
    facts.warnings.emplace_back("the profile holds no GPU work, so all its time counts as compute");
    return;
  }
  facts.settings["ranks_per_gpu"] = "1";
  if (resident > Bytes()) facts.settings["memory.gpu"] = fmt::format("{}", resident.value());
  if (const auto part = names.size() == 1 ? part_of_device(*names.begin()) : std::nullopt) {
    facts.settings["recorded_on.gpu.part"] = *part;
  } else if (!names.empty()) {
    facts.notes.push_back(
        fmt::format("The profile was recorded on {}, which is not one of the shipped parts.",
                    join_words({names.begin(), names.end()})));
  }
}

}  // namespace

// A PyTorch execution trace is accepted here too, so that the reader can explain why such a file cannot be
// replayed.
bool is_kineto(const fs::path& path, std::string_view /*head*/) {
  if (std::error_code error_code; fs::is_directory(path, error_code)) return !list_profiles(path).empty();
  return has_any_key_near_start(path, {"traceEvents", "schemaVersion", "start_ts"}) || is_event_list(path);
}

std::unique_ptr<Program> read_kineto(const std::vector<fs::path>& files) {
  ProgramFacts facts{.has_recorded_compute = true,
                     .read_from = fs::is_directory(files.front()) ? list_profiles(files.front()) : files};
  auto recording = std::make_unique<Recording>(Pairing::Unpaired::keep);
  Collectives collectives(*recording);
  Steps steps;
  const auto summaries = read_profiles(facts.read_from, recording->trace_warnings, collectives, steps);
  const int ranks_in_groups = collectives.finish_counting();
  facts.job.ranks = ranks_in_groups > 0 ? std::max(ranks_in_groups, summaries.rbegin()->first + 1)
                                        : static_cast<int>(summaries.size());
  recording->world() = Communicator::world(facts.job.ranks);
  describe_devices(summaries, facts);

  Inferences inferences;
  auto next_step = steps.read();
  for (int position = 0; const auto& [rank, summary] : summaries) {
    ThreadWriter thread(recording->spool, ranks_in_groups > 0 ? rank : position++);
    for (; next_step && next_step->rank == rank; ++next_step) {
      Step step = *next_step;
      collectives.convert(rank, step.candidate, step.operation);
      thread.write(step);
    }
    thread.work_until(summary.host_end, summary.where);
    inferences = {inferences.dependencies + summary.inferences.dependencies,
                  inferences.launches + summary.inferences.launches};
    if (facts.recorded_time && summary.end <= *facts.recorded_time) continue;
    facts.recorded_time = summary.end;
    facts.unexplained_time = summary.inferences.unexplained;
  }
  if (const Seconds simulated = collectives.simulated_time(); simulated > Seconds())
    facts.notes.push_back(fmt::format(
        "A rank's NCCL kernels took up to {} in the profile, including their waits for other ranks. They are "
        "simulated on the platform's network instead.",
        to_string(simulated)));
  if (const int ranks = summaries.begin()->second.ranks; std::ssize(summaries) < ranks)
    facts.notes.push_back(
        fmt::format("The profiles cover {} of {}. The other ranks are assumed to join each collective on "
                    "time, and to send nothing else.",
                    summaries.size(), format_count(ranks, "rank")));
  if (inferences.dependencies > 0)
    facts.notes.push_back(
        fmt::format("The profile does not say what its streams wait for, so the order of its work was used "
                    "to infer {}; set enable_cuda_sync_events in the profiler to record the waits.",
                    format_count(inferences.dependencies, "such wait")));
  if (inferences.launches > 0)
    facts.warnings.push_back(
        fmt::format("the profile lacks the launch call of {}; each is launched at its recorded start time",
                    format_count(inferences.launches, "GPU operation")));
  recording->finish(std::move(facts));
  return recording;
}

}  // namespace forerun::traces
