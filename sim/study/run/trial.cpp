#include "study/run/trial.hpp"

#include <algorithm>

#include "analysis/predict.hpp"
#include "core/error.hpp"
#include "core/text.hpp"
#include "model/gpu/gpu_memory.hpp"
#include "model/storage/statistics.hpp"
#include "model/training/transformer_model.hpp"
#include "study/run/store.hpp"

namespace forerun::study {
namespace {

// Shortens a message so that it fits in a table row.
std::string in_one_line(std::string_view message) {
  constexpr int max_lines = 3;
  constexpr std::size_t max_length = 400;
  std::string text;
  for (int line = 0; line < max_lines && !message.empty(); ++line) {
    const auto end = std::min(message.find('\n'), message.size());
    text += (text.empty() ? "" : "; ") + std::string(trimmed(message.substr(0, end)));
    message = trimmed(message.substr(end));
  }
  return text.size() > max_length ? text.substr(0, text.rfind(' ', max_length)) + " ..." : text;
}

std::map<std::string, double> statistic_columns_of(const Result& result) {
  std::map<std::string, double> values;
  for (const auto& entry : result.statistics.entries) {
    if (entry.is_relevant && !entry.statistic->column.empty())
      values.emplace(entry.statistic->column, entry.value);
  }
  // A run that does nothing but I/O is a benchmark, whose result is a rate.
  if (result.share_of(Category::io) > 0 &&
      result.breakdown[Category::compute] + result.breakdown[Category::gpu] == Seconds()) {
    using namespace model::statistic;
    const auto& counts = result.statistics;
    values["io_bytes_per_s"] = (counts[data_bytes_read] + counts[data_bytes_written]) / result.time.value();
    values["files_per_s"] = counts[file_operations] / result.time.value();
  }
  for (const auto& epoch : result.epochs) {
    values.emplace("first_epoch_s", epoch.time.value());
    values["gpu_wait_s"] += epoch.data_stall.value();
  }
  if (const auto steady = steady_epoch(result.epochs)) values["steady_epoch_s"] = steady->time.value();
  return values;
}

Prediction prediction_of(const Result& result) {
  Prediction prediction{.time = result.time,
                        .breakdown = result.breakdown,
                        .ranks = result.ranks,
                        .nodes = result.nodes,
                        .host_memory = result.host_memory,
                        .gpu_memory = result.gpu_memory,
                        .jobs = result.jobs,
                        .warnings = result.warnings,
                        .notes = texts_of(result.notes),
                        .interval = result.interval ? result.interval : result.compute_bounds,
                        .is_calibrated = result.is_calibrated,
                        .recipes = result.recipes,
                        .layout = result.statistics.text_of(model::statistic::transformer_layout),
                        .data_metrics = statistic_columns_of(result),
                        .insensitive_times = result.insensitive_times};
  if (result.bottlenecks.empty()) return {Status::failed, "the workload takes no time"};
  for (const auto& note : result.notes) {
    if (!note.omission.empty()) prediction.omissions.push_back(note.omission);
  }
  // Otherwise a design with large caches and slow disks would win by leaving its work undone.
  const Seconds drain(result.statistics[model::statistic::drain_time]);
  prediction.time += drain;
  prediction.breakdown[Category::io] += drain;
  if (auto& interval = prediction.interval) interval = {interval->low + drain, interval->high + drain};
  prediction.limited_by = result.bottlenecks.front().resource.parameter;
  prediction.cause = describe(result.bottlenecks.front(), prediction.time);
  return prediction;
}

Prediction failure_prediction(const ChildResult& end, const ChildLimits& limits) {
  if (end.cause == ChildResult::Cause::out_of_time && limits.time) {
    return {Status::time_limit, "the simulation took longer than the limit of " + to_string(*limits.time),
            limits.time->value()};
  }
  if (end.cause == ChildResult::Cause::out_of_memory && limits.memory) {
    return {Status::memory_limit, "the simulation needed more than the limit of " + to_string(*limits.memory),
            limits.memory->value()};
  }
  return {Status::failed, "the simulation stopped: " + in_one_line(end.text)};
}

}  // namespace

std::string check_trial(const Scenario& scenario, traces::Recordings& recordings) {
  try {
    return engine::Simulation(scenario, recordings).fingerprint();
  } catch (const Conflict& conflict) {
    return encode({.status = Status::invalid, .reason = conflict.cause(), .cause = conflict.what()});
  } catch (const ProgramFailure& failure) {
    return encode({Status::does_not_fit, in_one_line(failure.what())});
  }
}

std::optional<Prediction> read_fault(const ChildResult& end, const ChildLimits& limits) {
  return end.cause == ChildResult::Cause::returned ? decode(end.text) : failure_prediction(end, limits);
}

std::string run_trial(const Scenario& scenario, traces::Recordings& recordings,
                      const std::string& fingerprint) {
  engine::Simulation simulation(scenario, recordings);
  if (simulation.fingerprint() != fingerprint) return {};
  try {
    return encode(prediction_of(analysis::predict(simulation)));
  } catch (const InputError& error) {
    return encode({Status::invalid, error.cause()});
  } catch (const model::OutOfGpuMemory& failure) {
    return encode({Status::does_not_fit, in_one_line(failure.what())});
  } catch (const ProgramFailure& failure) {
    return encode({Status::failed, in_one_line(failure.what())});
  }
}

Prediction read_run(const ChildResult& end, const ChildLimits& limits) {
  if (end.cause != ChildResult::Cause::returned) return failure_prediction(end, limits);
  if (auto prediction = decode(end.text)) return *prediction;
  throw InputError({}, "an input was edited while the study ran", "run it again; what still applies is kept");
}

bool is_final(const ChildResult& end, const ChildLimits& limits) {
  return end.cause == ChildResult::Cause::returned ||
         failure_prediction(end, limits).status != Status::failed;
}

bool still_holds(const Prediction& prediction, const ChildLimits& limits) {
  if (prediction.status == Status::time_limit) return limits.time && limits.time->value() <= prediction.limit;
  if (prediction.status == Status::memory_limit)
    return limits.memory && limits.memory->value() <= prediction.limit;
  return true;
}

}  // namespace forerun::study
