#include "traces/native/recorded_compute.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"
#include "platform/cpu_parts.hpp"
#include "traces/native/fields.hpp"
#include "traces/native/operations.hpp"

namespace forerun::traces::native {
namespace {

using Facts = std::map<std::string, std::string>;

std::string text_in(const Facts& facts, const std::string& name) {
  return facts.contains(name) ? facts.at(name) : "";
}

// Returns 0 for a fact that is absent or out of range.
double number_in(const Facts& facts, const std::string& name, double high = 1e18) {
  const double number = parse_number(text_in(facts, name)).value_or(0);
  return number > 0 && number <= high ? number : 0;
}

int count_in(const Facts& facts, const std::string& name, int high) {
  return std::max(static_cast<int>(number_in(facts, name, high)), 1);
}

// One core cannot measure the bandwidth of its node. A small host is taken to feed two cores fully, and a
// large host to have the usual bandwidth for each core.
CpuSpec measured_cpu(const Facts& facts, int sockets, int cores) {
  constexpr Bandwidth usual_per_core{3.5e9};
  constexpr double usual_efficiency = 0.75;
  const Bandwidth per_core(number_in(facts, "core_bytes_per_s"));
  const Bandwidth sustained = std::max(per_core * std::min(cores, 2), usual_per_core * cores);
  const FlopRate speed(number_in(facts, "core_flops_per_s"));
  const auto relative = cpu_part_with_core(text_in(facts, "core_id"));
  return {.cores = cores,
          .speed = speed,
          .sockets = sockets,
          .efficiency = 1,
          .flops_per_cycle = std::min(speed.value() / number_in(facts, "clock_hz"), 4096.0),
          .ipc = relative ? relative->socket.ipc : std::nullopt,
          .memory = {sustained / usual_efficiency, usual_efficiency, per_core}};
}

// A shipped part has a better description than a short measurement gives, unless the host is only a slice of
// it.
Facts cpu_settings(const Facts& facts) {
  const int sockets = count_in(facts, "sockets", 64);
  const int cores_per_socket = count_in(facts, "cores_per_socket", 1 << 10);
  const auto part = cpu_part_of_model(text_in(facts, "cpu"));
  if (part && part->socket.cores == cores_per_socket)
    return {{"cpu.part", part->name}, {"cpu.sockets", std::to_string(sockets)}};
  return values_of(measured_cpu(facts, sockets, sockets * cores_per_socket));
}

bool has_measured_host(const Process& process) {
  return std::ranges::all_of(std::array{"clock_hz", "core_flops_per_s", "core_bytes_per_s"},
                             [&](const char* name) { return number_in(process.facts, name) > 0; });
}

}  // namespace

RecordedHost::RecordedHost(const ProcessRankMap& rank_map) {
  std::map<std::string, int> ranks_on;
  for (const auto& rank : rank_map.ranks) ++ranks_on[rank.processes.front()->host];
  for (const auto& rank : rank_map.ranks) {
    for (const Process* process : rank.processes) {
      if (facts.empty() && has_measured_host(*process)) facts = process->facts;
      const int share_of_host =
          count_in(process->facts, "cores", 1 << 16) / ranks_on[rank.processes.front()->host];
      const double cores = number_in(process->facts, "cores");
      ranks_per_core[process->host] = cores > 0 ? ranks_on[rank.processes.front()->host] / cores : 1;
      threads = std::max(threads, process->team_threads);
      cores_per_rank =
          std::max(cores_per_rank, std::min({process->team_threads, process->team_cores, share_of_host}));
    }
  }
  flops_per_event = Flops(number_in(facts, "flops_per_event", 1e6));
  bytes_per_event = Bytes(number_in(facts, "bytes_per_event", 1e6));
}

void RecordedHost::describe(ProgramFacts& program, RecordingSummary& summary) const {
  constexpr double min_counted_share = 0.95;
  summary.threads = threads;
  summary.facts.insert(facts.begin(), facts.end());
  program.has_counters_throughout = summary.counted_compute > summary.all_compute * min_counted_share;
  if (cores_per_rank > 1) program.settings.emplace(recorded_threads.name, std::to_string(cores_per_rank));
  if (facts.empty()) return;
  for (const auto& [key, value] : cpu_settings(facts)) program.settings.emplace("recorded_on." + key, value);
}

void RecordedCompute::read_work(const Record& record) {
  const auto amount = [&](std::size_t field) {
    return checked_range(record.fields[field], 0, Field{1} << 50U);
  };
  in_regions_ = std::min(in_regions_ + Ticks(amount(0)), Ticks(Field{1} << 60U));
  total_ += to_seconds(Ticks(amount(1)));
  alone_ += to_seconds(Ticks(amount(2)));
  padded_ += to_seconds(Ticks(amount(3)));
  if (record.fields.size() > 8) critical_path_ += to_seconds(Ticks(amount(8)));
  flops_events_ += static_cast<double>(std::max<Field>(record.fields[6], 0));
  memory_events_ += static_cast<double>(std::max<Field>(record.fields[7], 0));
}

// How unevenly the threads worked counts only if each had a core, because the scheduler decides that
// otherwise.
op::Compute RecordedCompute::take_share(double share, const RecordedHost& host) {
  const auto take = [&](auto& pending) { return std::exchange(pending, pending * (1 - share)) * share; };
  const Seconds total = take(total_);
  const Seconds alone = take(alone_);
  const Seconds padded = take(padded_);
  const bool shows_balance = host.threads > 1 && host.threads == host.cores_per_rank;
  const Seconds serial = shows_balance ? alone : Seconds();
  const Seconds parallel = (shows_balance ? padded : total) / host.cores_per_rank;
  const Seconds critical_path = std::max(take(critical_path_) - serial, Seconds());
  return {.time = serial + std::max(parallel, critical_path),
          .flops = host.flops_per_event * take(flops_events_),
          .memory = host.bytes_per_event * take(memory_events_),
          .is_measured = true,
          .parallel = parallel,
          .critical_path = critical_path};
}

op::Compute RecordedCompute::take_team_work(const RecordedHost& host) {
  return take_share(1, host);
}

// Polls can divide the time that a work record describes among several records.
op::Compute RecordedCompute::take(Ticks own, const RecordedHost& host) {
  const bool has_counts = host.bytes_per_event > Bytes() && flops_events_ + memory_events_ > 0;
  if (own == Ticks() || (in_regions_ == Ticks() && !has_counts)) return {.time = to_seconds(own)};
  const Ticks in_regions = std::min(own, in_regions_);
  auto work = take_share(in_regions_ > Ticks() ? to_seconds(in_regions) / to_seconds(in_regions_) : 1, host);
  in_regions_ -= in_regions;
  work.time += to_seconds(own - in_regions);
  return work;
}

}  // namespace forerun::traces::native
