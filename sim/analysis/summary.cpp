#include "analysis/summary.hpp"

#include <fmt/format.h>

#include <set>

#include "analysis/assumptions.hpp"
#include "analysis/coverage.hpp"
#include "analysis/interval.hpp"
#include "analysis/overridden.hpp"
#include "core/text.hpp"
#include "model/gpu/gpu_model.hpp"
#include "model/mpiio/mpi_io_model.hpp"
#include "model/nccl/nccl_model.hpp"
#include "model/storage/file_system.hpp"
#include "model/training/training_model.hpp"
#include "platform/node_list.hpp"
#include "result/advice.hpp"
#include "workload/passes/hint_recipes.hpp"

namespace forerun::analysis {
namespace {

using Copies = std::vector<const engine::JobCopy*>;

constexpr Statistic messages_sent{"messages"};
constexpr Statistic bytes_sent{"bytes_sent", Statistic::Unit::bytes};

template <class T>
void append(std::vector<T>& to, const std::vector<T>& more) {
  to.insert(to.end(), more.begin(), more.end());
}

// Keeps the first of the items that have the same key. The copies of a job report the same things.
template <class T, class Key = std::identity>
void drop_repeats(std::vector<T>& items, Key key = {}) {
  std::set<std::string> seen;
  std::erase_if(items, [&](const T& item) { return !seen.insert(std::invoke(key, item)).second; });
}

// A trace of a few ranks of a larger job has ranks without operations, which only fill its NCCL
// communicators.
bool has_absent_ranks(const engine::JobCopy& copy) {
  return copy.get<model::NcclModel>().has_absent_members();
}

std::int64_t gpus_used_by(const engine::JobCopy& copy) {
  return has_absent_ranks(copy) ? copy.placement.ranks() : copy.get<model::GpuModel>().devices.used();
}

// A rank's time is that of its main thread. It is idle from its own end until the end of the run.
void add_breakdown(Result& result, const Copies& copies) {
  Seconds longest_work;
  Rank busiest = 0;
  int present = 0;
  for (const auto* copy : copies) {
    const bool may_be_absent = has_absent_ranks(*copy);
    for (const auto& thread : copy->threads) {
      result.effort += static_cast<double>(thread.operations());
      if (!thread.is_main() || (may_be_absent && thread.clock() == copy->began)) continue;
      const int ranks = copy->fold.multiplicity(thread.rank());
      present += ranks;
      const auto& times = thread.account.times;
      for (const auto category : Breakdown::categories) result.breakdown[category] += times[category] * ranks;
      result.breakdown[Category::idle] += (result.time - thread.clock()) * ranks;
      result.slowest_io = std::max(result.slowest_io, times[Category::io]);
      if (const Seconds work = times[Category::compute] + times[Category::gpu]; work > longest_work) {
        longest_work = work;
        busiest = thread.rank();
      }
    }
  }
  for (const auto category : Breakdown::categories)
    result.breakdown[category] = result.breakdown[category] / present;

  // Ranks that share a GPU also wait for each other's kernels, which is no imbalance of the load.
  const auto gpus = gpus_used_by(*copies.front());
  const bool shares_gpus = gpus > 0 && gpus < result.ranks;
  const Seconds mean_work = result.breakdown[Category::compute] + result.breakdown[Category::gpu];
  if (longest_work - mean_work > result.time * 0.1 && !shares_gpus && copies.size() == 1)
    result.notes.push_back({fmt::format("The load is uneven: rank {} works for {}, and the mean rank for {}.",
                                        busiest, to_string(longest_work), to_string(mean_work)),
                            (longest_work - mean_work) / result.time});
}

// Each epoch is the mean over the threads that have as many epochs as the first.
void add_epochs(Result& result, const Copies& copies) {
  double threads = 0;
  for (const auto* copy : copies) {
    for (const auto& [index, stats] : copy->get<model::TrainingModel>().threads()) {
      if (stats.epochs.empty() || (threads > 0 && stats.epochs.size() != result.epochs.size())) continue;
      result.epochs.resize(stats.epochs.size());
      ++threads;
      for (std::size_t i = 0; const auto& [time, data_stall, in_mpi] : stats.epochs) {
        auto& mean = result.epochs[i++];
        mean = {mean.time + (time - mean.time) / threads,
                mean.data_stall + (data_stall - mean.data_stall) / threads,
                mean.in_mpi + (in_mpi - mean.in_mpi) / threads};
      }
    }
  }
}

void add_statistics(Result& result, const Copies& copies, const std::vector<const model::Model*>& models) {
  result.statistics = engine::statistics_of(models);
  for (const auto* copy : copies) {
    copy->fast_forward.extrapolate(result.statistics);
    model::Account total;
    for (const auto& thread : copy->threads) {
      const int ranks = copy->fold.multiplicity(thread.rank());
      total.messages += thread.account.messages * ranks;
      total.sent += thread.account.sent * ranks;
    }
    result.statistics.add(messages_sent, std::round(total.messages));
    result.statistics.add(bytes_sent, total.sent.value());
  }
  result.gpu_memory = Bytes(result.statistics[model::statistic::gpu_peak_live]);
}

// In a pipeline no single link is busy for long, and yet the run waits for one link after another.
void count_links_in_turn(Bottlenecks& bottlenecks, Seconds time) {
  if (std::ranges::any_of(bottlenecks,
                          [&](const Bottleneck& bottleneck) { return bottleneck.busy > time / 2; }))
    return;
  for (auto& [resource, busy, busy_in_turn] : bottlenecks) {
    if (busy_in_turn < std::max(busy * 2, time / 3)) continue;
    busy = std::min(busy_in_turn, time);
    resource.cause += ", and others like it are busy in turn";
    // Only a faster resource helps here. A remedy that adds more of them does not.
    if (!resource.remedy.sets(resource.parameter)) resource.remedy = {};
  }
}

void add_bottlenecks(Result& result, const Copies& copies, const std::vector<const model::Model*>& models) {
  auto& bottlenecks = result.bottlenecks = engine::bottlenecks_of(copies.front()->engine.links(), models);
  copies.front()->fast_forward.extrapolate(bottlenecks);
  for (const auto* model : models) model->refine_remedies(bottlenecks);
  count_links_in_turn(bottlenecks, result.time - engine::time_outside_windows(copies));
  std::erase_if(bottlenecks, [](const Bottleneck& bottleneck) {
    return bottleneck.busy == Seconds() || !bottleneck.resource.is_reported;
  });
  // The times are rounded, so that links that are equally busy stay in the order of their first use.
  std::ranges::stable_sort(bottlenecks, std::greater(), [](const Bottleneck& bottleneck) {
    return static_cast<float>(bottleneck.busy.value());
  });
  drop_repeats(bottlenecks, [](const Bottleneck& bottleneck) { return bottleneck.resource.parameter; });
  engine::extrapolate_windows(result, copies);
}

void add_usage(Result& result, const Nodes& nodes, const Copies& copies) {
  std::vector<std::int64_t> threads_on(nodes.size());  // the maximum over the jobs that take turns on a node
  std::int64_t gpus_used = 0;
  for (const auto* copy : copies) {
    const auto& placement = copy->placement;
    for (const NodeIndex node : placement.nodes())
      threads_on[node] =
          std::max(threads_on[node], std::int64_t{placement.ranks_on(node)} * placement.threads());
    gpus_used += gpus_used_by(*copy);
  }

  int oversubscribed_nodes = 0;
  for (NodeIndex node = 0; node < nodes.size(); ++node) {
    const auto& type = nodes[node];
    const auto threads = threads_on[node];
    const auto add = [&](Usage& usage, std::int64_t used, int count) {
      usage.used += used;
      usage.held += threads > 0 ? count : 0;
      usage.available += count;
    };
    add(result.nodes, threads > 0 ? 1 : 0, 1);
    add(result.cores, std::min<std::int64_t>(threads, type.cpu.cores), type.cpu.cores);
    add(result.gpus, 0, type.gpus);
    if (threads > type.cpu.cores) ++oversubscribed_nodes;
  }
  result.gpus.used = std::min(gpus_used, result.gpus.held);

  if (oversubscribed_nodes > 0)
    result.warnings.push_back(fmt::format("there are more threads than cores on {}; they share the cores",
                                          format_count(oversubscribed_nodes, "node")));
  if (const auto idle = result.gpus.held - result.gpus.used; idle > 0)
    result.warnings.push_back(fmt::format("{} of the {} in the job's nodes {} idle{}", idle,
                                          format_count(result.gpus.held, "GPU"), idle == 1 ? "is" : "are",
                                          result.gpus.used == 0 ? ": the workload runs nothing on them"
                                                                : "; see ranks_per_node and ranks_per_gpu"));
  if (result.gpus.used > 0 && result.gpus.used == result.gpus.held && result.ranks > gpus_used &&
      result.jobs.empty())
    result.notes.push_back({fmt::format("{} take turns on {}.", format_count(result.ranks, "rank"),
                                        format_count(result.gpus.used, "GPU")),
                            result.share_of(Category::gpu)});
}

void add_findings(Result& result, const std::vector<const model::Model*>& models) {
  model::Findings findings;
  for (const auto* model : models) model->explain(result, findings);
  append(result.warnings, findings.warnings);
  append(result.notes, findings.notes);
  append(result.alternatives, findings.alternatives);
  append(result.summary_lines, findings.summary_lines);
  append(result.insensitive_times, findings.insensitive_times);
  for (const auto& entry : result.statistics.entries) {
    if (entry.is_relevant && !entry.statistic->title.empty())
      result.summary_lines.push_back(
          {"Stat", fmt::format("{}: {}.", entry.statistic->title, value_text(entry))});
  }
}

void add_recipes(Result& result, const model::Machine& machine, const engine::Job& job) {
  const auto* file_system = machine.find<model::FileSystem>();
  const auto storage_model = file_system != nullptr ? file_system->kind().name : "";
  for (const auto& recipe : job.workload().program().facts().recipes) {
    if (recipe.storage_model.empty() || recipe.storage_model == storage_model)
      result.recipes.push_back(recipe.text);
  }
}

// The hints' recipe depends on the library that the platform uses, and on whether they have changed a call.
void add_hint_recipes(Result& result, const model::MpiIoModel& mpi_io) {
  for (const auto& [files, library, has_effect] : mpi_io.hinted_files()) {
    if (!has_effect) continue;
    for (auto& line : workload::hint_recipes(*files, library, mpi_io.is_cray())) {
      if (std::ranges::count(result.recipes, line) == 0) result.recipes.push_back(std::move(line));
    }
  }
}

JobResult make_job_result(const engine::Job& job, Seconds alone) {
  const auto& workload = job.workload();
  const auto copies = static_cast<int>(job.copies().size());
  return {.name = workload.name(),
          .copies = copies,
          .ranks = copies * workload.job().ranks,
          .nodes = static_cast<int>(job.nodes().size()),
          .node_list = to_node_list(job.nodes()),
          .start = workload.start(),
          .wait = std::max(job.began() - workload.start(), Seconds()),
          .time = job.ended() - job.began(),
          .alone = alone};
}

}  // namespace

Result summarise(engine::Simulation& simulation, const std::vector<Seconds>& alone,
                 std::optional<Interval> bounds) {
  const auto& machine = simulation.machine;
  Result result{.platform = simulation.platform.name(),
                .workload = simulation.workload_name(),
                .seed = simulation.scenario.seed,
                .exact = simulation.scenario.exact,
                .skipped = machine.engine.skipped(),
                .ranks = machine.ranks,
                .warnings = simulation.input_warnings()};
  Copies copies;
  std::vector<const model::Model*> models;
  models.reserve(machine.models.size());
  for (const auto& shared : machine.models) models.push_back(shared.get());
  for (const auto& job : simulation.jobs) {
    if (!job.has_started()) throw std::logic_error("the scheduler never started " + job.workload().name());
    for (const auto& copy : job.copies()) {
      copies.push_back(&copy);
      result.simulated_ranks += copy.simulated_ranks();
      for (const auto& job_model : copy.models) models.push_back(job_model.get());
    }
    result.time = std::max(result.time, job.ended());
    result.effort += job.fold_effort();
    result.host_memory = std::max(result.host_memory, job.host_memory());
    add_recipes(result, machine, job);
    add_hint_recipes(result, job.copies().front().get<model::MpiIoModel>());
    if (!alone.empty()) result.jobs.push_back(make_job_result(job, alone[result.jobs.size()]));
  }
  if (const auto& facts = copies.front()->facts; simulation.jobs.size() == 1) {
    result.recorded_time = facts.recorded_time;
    result.recorded_io = facts.recorded_io;
    result.unexplained_time = facts.unexplained_time;
  }
  if (bounds)
    result.compute_bounds = {std::min(bounds->low, result.time), std::max(bounds->high, result.time)};

  add_breakdown(result, copies);
  add_usage(result, machine.network->nodes(), copies);
  add_epochs(result, copies);
  add_statistics(result, copies, models);
  add_bottlenecks(result, copies, models);
  add_assumptions(result, simulation);
  add_findings(result, models);
  warn_of_overridden_settings(result, simulation.platform, simulation.jobs);
  add_interval(result, simulation.platform, simulation.jobs);
  mark_outside_calibration(result, simulation.platform, simulation.jobs);

  result.advice.remedy = remedy_for(result);
  result.effort += machine.engine.hops_used();
  drop_repeats(result.warnings);
  drop_repeats(result.summary_lines, &SummaryLine::text);
  drop_repeats(result.notes, &Note::text);
  std::ranges::stable_sort(result.notes, std::greater(), &Note::weight);
  std::erase_if(result.insensitive_times, [](const InsensitiveTime& part) { return part.share == 0; });
  drop_repeats(result.insensitive_times, &InsensitiveTime::reason);
  return result;
}

}  // namespace forerun::analysis
