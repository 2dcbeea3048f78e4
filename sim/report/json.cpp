#include "report/json.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "result/advice.hpp"

namespace forerun::report {
namespace {

using Json = nlohmann::ordered_json;

constexpr int format_version = 1;

Json integer_json(double value) {
  constexpr double beyond_integers = 0x1p63;
  return value < beyond_integers ? Json(static_cast<std::int64_t>(value)) : Json(value);
}

Json interval_json(const std::optional<Interval>& interval) {
  return interval ? Json{interval->low.value(), interval->high.value()} : Json();
}

Json usage_json(const Usage& usage) {
  return {{"used", usage.used}, {"held", usage.held}, {"available", usage.available}};
}

Json bottlenecks_json(const std::vector<Bottleneck>& bottlenecks) {
  auto list = Json::array();
  for (const auto& [resource, busy, busy_in_turn] : bottlenecks) {
    list.push_back({{"parameter", resource.parameter},
                    {"busy_s", busy.value()},
                    {"cause", resource.cause},
                    {"try", resource.remedy.empty() ? Json() : Json(resource.remedy.options())}});
  }
  return list;
}

Json jobs_json(const std::vector<JobResult>& jobs) {
  auto list = Json::array();
  for (const auto& job : jobs) {
    list.push_back({{"name", job.name},
                    {"copies", job.copies},
                    {"ranks", job.ranks},
                    {"nodes", job.nodes},
                    {"node_list", job.node_list},
                    {"start_s", job.start.value()},
                    {"wait_s", job.wait.value()},
                    {"time_s", job.time.value()},
                    {"alone_s", job.alone.value()},
                    {"slowdown", job.slowdown()}});
  }
  return list;
}

Json statistic_json(const Statistics::Entry& entry) {
  switch (entry.statistic->unit) {
    case Statistic::Unit::count:
    case Statistic::Unit::bytes: return integer_json(entry.value);
    case Statistic::Unit::text: return entry.text.empty() ? Json() : Json(entry.text);
    default: return entry.value;
  }
}

Json training_json(const std::vector<Epoch>& epochs) {
  if (epochs.empty()) return {};
  const auto epoch_json = [](const Epoch& epoch) {
    return Json{{"time_s", epoch.time.value()},
                {"gpu_wait_s", epoch.data_stall.value()},
                {"communication_s", epoch.in_mpi.value()}};
  };
  const auto steady = steady_epoch(epochs);
  auto list = Json::array();
  Seconds data_stall;
  for (const auto& epoch : epochs) {
    list.push_back(epoch_json(epoch));
    data_stall += epoch.data_stall;
  }
  return {{"gpu_wait_s", data_stall.value()},
          {"first_epoch", list.front()},
          {"steady_epoch", steady ? epoch_json(*steady) : Json()},
          {"epochs", list}};
}

}  // namespace

std::string to_json(const Result& result) {
  const auto time_of = [&](Category category) { return result.breakdown[category].value(); };
  const auto& [remedy, tried_time] = result.advice;
  Json json{
      {"format", format_version},
      {"platform", result.platform},
      {"workload", result.workload},
      {"time_s", result.time.value()},
      {"skipped_s", result.skipped.value()},
      {"interval_s", interval_json(result.interval)},
      {"compute_bounds_s", interval_json(result.compute_bounds)},
      {"calibrated", result.is_calibrated},
      {"interval_leaves_out", result.left_out},
      {"outside_calibration", result.outside},
      {"ranks", result.ranks},
      {"simulated_ranks", result.simulated_ranks},
      {"breakdown_s",
       {{"compute", time_of(Category::compute)},
        {"gpu", time_of(Category::gpu)},
        {"communication", time_of(Category::communication)},
        {"io", time_of(Category::io)},
        {"idle", time_of(Category::idle)}}},
      {"limited_by", result.bottlenecks.empty() ? "nothing" : result.bottlenecks.front().resource.parameter},
      {"limits", bottlenecks_json(result.bottlenecks)},
      {"try", remedy.empty() ? Json() : Json(remedy.options())},
      {"tried_time_s", tried_time ? Json(tried_time->value()) : Json()},
      {"training", training_json(result.epochs)},
      {"host_memory", {{"peak_bytes", integer_json(result.host_memory.value())}}},

      {"nodes", usage_json(result.nodes)},
      {"cores", usage_json(result.cores)},
      {"gpus", usage_json(result.gpus)},
      {"jobs", jobs_json(result.jobs)},
      {"seed", result.seed},
      {"exact", result.exact},
      {"warnings", result.warnings},
      {"notes", texts_of(result.notes)},
      {"recipes", result.recipes},
  };
  for (const auto& entry : result.statistics.entries) {
    auto path = "/" + std::string(entry.statistic->name);
    std::ranges::replace(path, '.', '/');
    if (path != "/") json[Json::json_pointer(path)] = statistic_json(entry);
  }
  if (result.recorded_time) {
    json["recorded_time_s"] = result.recorded_time->value();
    json["unexplained_time_s"] = result.unexplained_time.value();
  }
  if (result.recorded_io) {
    json["recorded_io_s"] = result.recorded_io->value();
    json["predicted_io_s"] = result.slowest_io.value();
  }
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace forerun::report
