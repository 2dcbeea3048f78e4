#include "model/cpu/recorded_cpu.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/text.hpp"
#include "ops/file_settings.hpp"

namespace forerun::model {
namespace {

constexpr Parameter<FlopRate> speed{"recorded_on.cpu.speed", required,
                                    "Speed of one core of the processor on which the compute times were "
                                    "measured; they are scaled to the platform's cores",
                                    positive};
constexpr Parameter<Bandwidth> bandwidth{"recorded_on.memory.bandwidth", no_default,
                                         "Memory bandwidth of one node on which the compute times were "
                                         "measured; their memory-bound share is scaled by it",
                                         positive};
constexpr Parameter<int> ranks_per_node{"recorded_on.ranks_per_node", no_default,
                                        "Number of ranks that shared a node when the times were measured; by "
                                        "default as in the trace, or as in this run",
                                        Range{1}};
constexpr Parameter<Node> memory_bound{
    "memory_bound", no_default,
    "Memory-bound share of the compute times, from 0 to 1, or a map from patterns of phase names to shares"};
constexpr Parameter<double> share{"memory_bound", no_default, "", Range{0, 1}};

std::vector<int> read_ranks_per_node(const Section& workload, const ProgramFacts& facts) {
  std::vector<int> sharers;
  if (workload.has(ranks_per_node)) {
    sharers.assign(facts.job.ranks, workload.get(ranks_per_node));
    return sharers;
  }
  std::map<int, int> ranks_on;
  for (const int host : facts.job.recorded_hosts) ++ranks_on[host];
  for (const int host : facts.job.recorded_hosts) sharers.push_back(ranks_on[host]);
  return sharers;
}

// An entry with the phase's exact name wins. Otherwise the first pattern that matches the phase does.
std::vector<std::optional<double>> read_memory_bound_shares(const Section& workload,
                                                            const std::vector<std::string>& phases) {
  std::vector<std::optional<double>> shares(phases.size());
  const Node* setting = workload.find(memory_bound);
  if (setting == nullptr) return shares;
  if (!setting->is_map()) shares.assign(phases.size(), workload.get(share));
  for (const auto& entry : setting->children) {
    const double value = workload.formula(share, entry)();
    bool has_matched = false;
    for (std::size_t i = 0; i < phases.size(); ++i) {
      if (!matches(entry.key, phases[i])) continue;
      has_matched = true;
      if (!shares[i] || entry.key == phases[i]) shares[i] = value;
    }
    if (!has_matched)
      throw InputError(entry.place(), "no phase matches " + entry.key, "forerun trace show lists the phases");
  }
  return shares;
}

}  // namespace

const Schema recorded_cpu_schema{"recorded-on",
                                 "workload",
                                 "The processor on which the workload's compute times were measured",
                                 {speed, bandwidth, ranks_per_node, memory_bound}};

bool RecordedCpu::has_unknown_share() const {
  return memory_bandwidth && std::ranges::count(memory_bound, std::optional<double>()) > 0;
}

std::optional<RecordedCpu> read_recorded_cpu(const Section& workload, const ProgramFacts& facts) {
  if (std::ranges::none_of(recorded_cpu_schema.parameters,
                           [&](const auto& key) { return workload.has(key); }))
    return std::nullopt;
  if (!facts.has_recorded_compute && !facts.has_timed_compute)
    workload.fail(workload.has(speed) ? Declaration(speed) : Declaration(memory_bound),
                  "applies only to a workload that gives compute as time");
  if (workload.has(memory_bound) && !workload.has(bandwidth))
    workload.refuse(memory_bound, "needs recorded_on.memory.bandwidth");
  return RecordedCpu{workload.get(speed), workload.get_if_given(bandwidth),
                     read_ranks_per_node(workload, facts),
                     read_memory_bound_shares(workload, facts.phases.names())};
}

}  // namespace forerun::model
