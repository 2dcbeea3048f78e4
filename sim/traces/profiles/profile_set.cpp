#include "traces/profiles/profile_set.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "config/document.hpp"
#include "config/section.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "platform/nodes.hpp"
#include "platform/parts.hpp"

namespace forerun::traces::profiles {
namespace {

// ROCm's events number the GPUs after the CPUs, so their numbers need not be in the list of devices.
std::string name_of_used_device(const Profile& profile) {
  if (profile.used_devices.empty() || profile.devices.empty()) return {};
  if (const auto used = profile.devices.find(*profile.used_devices.begin()); used != profile.devices.end())
    return used->second;
  const auto& first = profile.devices.begin()->second;
  return std::ranges::all_of(profile.devices, [&](const auto& device) { return device.second == first; })
             ? first
             : "";
}

}  // namespace

std::vector<std::filesystem::path> list_files(const std::filesystem::path& folder,
                                              bool (*accepts)(const std::filesystem::path& file)) {
  std::vector<std::filesystem::path> files;
  std::error_code error_code;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error_code)) {
    if (entry.is_regular_file(error_code) && accepts(entry)) files.push_back(entry);
  }
  std::ranges::sort(files);
  return files;
}

ProfileSet::ProfileSet(std::vector<std::filesystem::path> files)
    : facts{.has_recorded_compute = true, .read_from = std::move(files), .is_gpu_profile = true} {}

void ProfileSet::add(Profile& profile, bool drops_profiler_overhead) {
  const Rank rank = profile.rank.value_or(static_cast<Rank>(summaries_.size()));
  if (drops_profiler_overhead) estimate_profiler_costs(profile, rank, profiler_costs_);
  Launches launches(profile);
  const auto& used = profile.used_devices;
  RankSummary summary{.where = profile.where,
                      .ranks = profile.ranks,
                      .host_end = launches.host_end,
                      .end = profile.end_of(profile.last),
                      .used_devices = used.size(),
                      .visible_devices = profile.devices.size(),
                      .device = name_of_used_device(profile),
                      .has_memory = !launches.memory.empty(),
                      .resident = launches.resident,
                      .inferences = replay(launches, rank, collectives, steps)};
  if (profile.first_barrier) summary.first_barrier = profile.end_of(profile.first_barrier);
  add(rank, std::move(summary));
}

void ProfileSet::add(Rank rank, RankSummary summary) {
  if (summaries_.contains(rank))
    throw InputError(
        summary.where,
        fmt::format("this profile is for rank {}, and so is {}", rank, to_string(summaries_.at(rank).where)),
        "give one profile for each rank");
  summaries_.emplace(rank, std::move(summary));
}

void ProfileSet::set_world_size(int ranks) {
  world_size_ = ranks;
  recording->world() = Communicator::world(ranks);
}

std::unique_ptr<Program> ProfileSet::finish() {
  const auto part = describe_devices();
  const int needed = std::max(world_size_, collectives.finish_counting(link_within_node(part)));
  facts.job.ranks =
      needed > 0 ? std::max(needed, summaries_.rbegin()->first + 1) : static_cast<int>(summaries_.size());
  recording->world() = Communicator::world(facts.job.ranks);
  write_ranks(needed > 0);
  collectives.add_notes(facts.notes);
  describe_inferences();
  std::ranges::move(fixed_communication.warnings(), std::back_inserter(facts.warnings));
  if (collectives.has_model_parallel_calls())
    facts.not_scalable = "its collectives exchange the activations of a tensor-parallel model";
  recording->finish(std::move(facts));
  return std::move(recording);
}

// Returns the shipped part that all ranks were recorded on, if there is one.
std::optional<std::string> ProfileSet::describe_devices() {
  std::set<std::string> names;
  Bytes resident;
  for (const auto& [rank, summary] : summaries_) {
    if (summary.used_devices > 1)
      facts.warnings.push_back(fmt::format("{} uses {} GPUs; all their work replays on one GPU",
                                           to_string(summary.where), summary.used_devices));
    if (!summary.device.empty()) names.insert(summary.device);
    if (summary.has_memory) facts.settings["gpu_allocator"] = "caching";
    facts.job.uses_gpus |= summary.used_devices > 0 || summary.has_memory;
    resident = std::max(resident, summary.resident);
  }
  if (!facts.job.uses_gpus) {
    facts.warnings.emplace_back("the profile holds no GPU work, so all its time counts as compute");
    return std::nullopt;
  }
  facts.settings["ranks_per_gpu"] = "1";
  if (resident > Bytes()) facts.settings["memory.gpu"] = fmt::format("{}", resident.value());
  auto part = names.size() == 1 ? part_of_device(*names.begin()) : std::nullopt;
  if (part) {
    facts.settings["recorded_on.gpu.part"] = *part;
  } else if (names.empty()) {
    facts.notes.emplace_back("The profile does not name its GPU.");
  } else {
    facts.warnings.push_back(
        fmt::format("the profile was recorded on {}, which is not one of the shipped parts",
                    join_words({names.begin(), names.end()})));
  }
  return part;
}

// A job is taken to have run in one node if a process could see as many GPUs as the job has ranks.
Bandwidth ProfileSet::link_within_node(const std::optional<std::string>& part) const {
  const auto& summary = summaries_.begin()->second;
  if (!part || std::cmp_less(summary.visible_devices, summary.ranks)) return {};
  Document document{load_part(Node::scalar(*part)), Units::needed};
  const Scope no_names;
  const auto link = read_gpu(Section(document, no_names), 1).peer_link;
  return link ? link->bandwidth : Bandwidth();
}

// The ranks' profiles begin at different times, and their clocks may differ. They are aligned at a call that
// all ranks left at the same time. A rank without that call starts at 0.
std::map<Rank, Seconds> ProfileSet::start_times() const {
  std::map<Rank, Seconds> times;
  for (const auto& [rank, summary] : summaries_) {
    if (summary.first_barrier) times[rank] = *summary.first_barrier;
  }
  if (times.size() < summaries_.size()) times = collectives.simultaneous_times();
  if (times.empty()) return {};
  const Seconds latest = std::ranges::max(times | std::views::values);
  for (auto& [rank, time] : times) time = latest - time;
  return times;
}

void ProfileSet::write_ranks(bool keeps_numbers) {
  auto starts = start_times();
  auto next_step = steps.read();
  auto next_cost = profiler_costs_.read();
  Seconds dropped;
  for (int position = 0; const auto& [rank, summary] : summaries_) {
    OverheadFilter overhead(next_cost, rank);
    ThreadWriter thread(recording->spool, keeps_numbers ? rank : position++, overhead);
    thread.start_at(starts[rank], summary.where);
    for (; next_step && next_step->rank == rank; ++next_step) {
      Step step = *next_step;
      if (const Seconds wait = collectives.convert(rank, step.candidate, step.operation); wait > Seconds()) {
        const op::Kernel delay{.time = wait, .stream = step.stream, .is_recorded = true, .is_fixed = true};
        thread.write({.from = step.from, .to = step.to, .operation = {delay, step.operation.where}});
      }
      thread.write(step);
    }
    thread.work_until(summary.host_end, summary.where);
    dropped = std::max(dropped, overhead.dropped());
    if (!summary.end || (facts.recorded_time && starts[rank] + *summary.end <= *facts.recorded_time))
      continue;
    facts.recorded_time = starts[rank] + *summary.end;
    facts.unexplained_time = summary.inferences.unexplained;
  }
  if (dropped > Seconds())
    facts.notes.push_back(fmt::format(
        "The profiler slowed the host down by an estimated {}, which is left out. To replay the profiled run "
        "itself, add --set workload.profiler_overhead=keep.",
        to_string(dropped)));
  if (const Seconds latest = std::ranges::max(starts | std::views::values); latest > Seconds())
    facts.notes.push_back(
        fmt::format("The ranks' profiles begin up to {} apart, and each rank starts as late as its profile.",
                    to_string(latest)));
}

void ProfileSet::describe_inferences() {
  if (const int ranks = summaries_.begin()->second.ranks; std::ssize(summaries_) < ranks)
    facts.notes.push_back(fmt::format(
        "The profiles cover {} of {}. The other ranks are assumed to join each collective, and to "
        "send nothing else.",
        summaries_.size(), format_count(ranks, "rank")));
  Inferences all;
  for (const auto& [rank, summary] : summaries_) {
    all.dependencies += summary.inferences.dependencies;
    all.launches += summary.inferences.launches;
  }
  if (all.dependencies > 0)
    facts.notes.push_back(fmt::format(
        "The profile does not say what its streams wait for, so the order of its work was used to "
        "infer {}; PyTorch records the waits with enable_cuda_sync_events, and Nsight Systems with "
        "--cuda-event-trace=true.",
        format_count(all.dependencies, "such wait")));
  if (all.launches > 0)
    facts.warnings.push_back(
        fmt::format("the profile lacks the launch call of {}; each is launched at its recorded start time",
                    format_count(all.launches, "GPU operation")));
}

}  // namespace forerun::traces::profiles
