// Writes a study's rows for other programs, with the same fields in CSV and in JSON.
#include <fmt/core.h>

#include <algorithm>

#include "core/io/csv.hpp"
#include "report/json_values.hpp"
#include "report/study/assumptions.hpp"
#include "report/study/outputs.hpp"
#include "report/study/reasoning.hpp"
#include "report/study/tables.hpp"

namespace forerun::report {
namespace {

constexpr int format_version = 1;

// Adds the fields of one application for a row that has run. `prefix` distinguishes the applications of a
// mix.
void add_application(Json& record, const std::string& prefix, const study::ApplicationResult& result,
                     const study::Row& row) {
  const auto& run = result.mean;
  if (!prefix.empty()) record[prefix + "time_s"] = run.time.value();
  record[prefix + "speedup"] = result.speedup > 0 ? Json(result.speedup) : Json();
  record[prefix + "limited_by"] = run.limited_by;
  record[prefix + "nodes"] = run.nodes.used;
  record[prefix + "ranks"] = run.ranks;
  record[prefix + "host_memory_bytes"] = run.host_memory.value();
  record[prefix + "gpu_memory_bytes"] = run.gpu_memory.value();
  if (!prefix.empty() && row.power) record[prefix + "energy_j"] = result.energy.value();
  if (result.copies > 0) {
    record[prefix + "copies"] = result.copies;
    record[prefix + "throughput_per_s"] = result.throughput({});
  }
  for (const auto& [name, value] : run.data_metrics) record[prefix + name] = value;
  for (const auto& job : run.jobs) {
    const auto name = fmt::format("{}jobs.{}.", prefix, job.name);
    record[name + "time_s"] = job.time.value();
    record[name + "wait_s"] = job.wait.value();
    record[name + "slowdown"] = job.slowdown();
  }
}

Json row_json(const study::Study& study, const study::Row& row) {
  auto record = Json::object();
  const auto labels = labels_of(study, row.point);
  for (const auto& axis : study.axes) {
    for (const auto& path : axis.paths) {
      const auto& label = labels[record.size()];
      record[path] = label;
    }
  }
  const auto if_run = [&](const Json& value) { return row.has_run() ? value : Json(); };
  record["time_s"] = if_run(row.time.value());
  record["cost"] = or_null(row.cost);
  record["score"] = or_null(row.score);
  record["status"] = name_of(row.status);
  record["reason"] = row.reason;
  record["pareto"] = row.is_on_front;
  record["spread"] = or_null(row.spread);
  record["power_w"] = row.power ? Json(row.power->value()) : Json();
  record["energy_j"] = row.power ? if_run(row.energy.value()) : Json();
  for (const auto category : Breakdown::categories)
    record[fmt::format("{}_s", name_of(category))] = if_run(row.breakdown[category].value());
  for (std::size_t i = 0; i < row.applications.size() && row.has_run(); ++i) {
    add_application(record, row.applications.size() > 1 ? "app." + study.applications[i].name + "." : "",
                    row.applications[i], row);
  }
  if (row.interval) {
    record["time_low_s"] = row.interval->low.value();
    record["time_high_s"] = row.interval->high.value();
    record["calibrated"] = row.is_calibrated;
  }
  for (const auto& [name, amount] : row.costs) record["cost." + name] = amount;
  return record;
}

std::string csv_field(const Json& value) {
  if (value.is_string()) return csv_text(value.get<std::string>());
  if (value.is_number_float()) return fmt::format("{}", value.get<double>());
  return value.is_null() ? "" : value.dump();
}

Json verdict_json(const study::Study& study, const study::Findings& findings) {
  const auto& verdict = findings.verdict;
  auto other_winners = Json::array();
  for (const auto& [formula, row, margin] : verdict.other_winners)
    other_winners.push_back({{"formula", formula}, {"row", row}, {"margin", margin}});
  const auto reasoning = explain_verdict(study, findings);
  auto reasons = Json::array();
  for (const auto& point : reasoning.points) reasons.push_back(point.text);
  return {{"headline", reasoning.headline},
          {"reasons", reasons},
          {"reference", or_null(verdict.reference)},
          {"best", or_null(verdict.best)},
          {"runner_up", or_null(verdict.runner_up)},
          {"break_even_cost", or_null(verdict.break_even)},
          {"best_value", or_null(verdict.best_value)},
          {"too_close", verdict.too_close},
          {"other_winners", other_winners},
          {"recipes", recipes_of_best(findings)}};
}

}  // namespace

std::string to_csv(const study::Study& study, const study::Findings& findings) {
  // A row that did not run lacks some columns, so the rows that ran determine the column order.
  std::vector<std::string> columns;
  std::set<std::string> seen;
  for (const bool has_run : {true, false}) {
    for (const auto& row : findings.rows) {
      if (row.has_run() != has_run) continue;
      const auto record = row_json(study, row);
      for (const auto& field : record.items()) {
        if (seen.insert(field.key()).second) columns.push_back(field.key());
      }
    }
  }
  std::string text;
  for (const auto& column : columns) text += csv_text(column) + (&column == &columns.back() ? "\n" : ",");
  for (const auto& row : findings.rows) {
    const auto record = row_json(study, row);
    for (const auto& column : columns)
      text += csv_field(record.value(column, Json())) + (&column == &columns.back() ? "\n" : ",");
  }
  return text;
}

std::string to_json(const study::Study& study, const study::Findings& findings) {
  Json json{{"format", format_version}, {"title", study.title}, {"simulations", findings.simulations}};
  const bool is_plan = std::ranges::any_of(
      findings.rows, [](const study::Row& row) { return row.status == study::Status::planned; });
  json["verdict"] = is_plan ? Json() : verdict_json(study, findings);
  for (const auto* list : {"rows", "effects", "sensitivity", "warnings"}) json[list] = Json::array();
  for (const auto& row : findings.rows) json["rows"].push_back(row_json(study, row));
  for (const auto& [axis, on_time, on_score] : findings.effects) {
    json["effects"].push_back(
        {{"paths", study.axes[axis].paths}, {"time_ratio", on_time}, {"score_ratio", on_score}});
  }
  for (const auto& [path, halved, doubled] : findings.sensitivities) {
    json["sensitivity"].push_back(
        {{"path", path}, {"halved", or_null(halved)}, {"doubled", or_null(doubled)}});
  }
  for (const auto& warning : findings.warnings) json["warnings"].push_back(to_string(warning, findings));
  json["assumptions"] = assumptions_of(study, findings);
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace forerun::report
