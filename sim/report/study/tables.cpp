#include "report/study/tables.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <numeric>

#include "core/error.hpp"
#include "core/text.hpp"
#include "report/study/reasoning.hpp"

namespace forerun::report {
namespace {

struct Column {
  std::string name;
  std::function<Cell(const study::Row&)> cell;
  bool needs_run = true;
};

// Returns a sort key that puts the winner first, then the rows that meet the limits, each group by descending
// score.
auto ranking_key(const study::Findings& findings) {
  return [&findings](std::size_t pos) {
    const study::Row& row = findings.rows[pos];
    return std::tuple(pos != findings.verdict.best, row.status != study::Status::ok, -row.score.value_or(-1));
  };
}

std::vector<std::size_t> best_first(const study::Findings& findings) {
  std::vector<std::size_t> order(findings.rows.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, ranking_key(findings));
  return order;
}

// The cell gets a numeric value, so that 800 Mb/s sorts before 1 Gb/s.
Cell swept_cell(const std::string& label, bool is_ordered) {
  try {
    return is_ordered ? Cell{label, Expression(Node::scalar(label), {})()} : Cell{label};
  } catch (const InputError&) {
    return {label};
  }
}

std::vector<Column> result_columns(const study::Study& study, const study::Findings& findings) {
  const auto any_row = [&](auto has) { return std::ranges::any_of(findings.rows, has); };
  std::vector<Column> columns;
  if (any_row([](const study::Row& row) { return row.cost.has_value(); })) {
    columns.push_back({"cost",
                       [&](const study::Row& row) {
                         return row.cost ? Cell{study::money(*row.cost, study), row.cost} : Cell();
                       },
                       false});
  }
  if (any_row([](const study::Row& row) { return row.power.has_value(); })) {
    columns.push_back(
        {"power", [](const study::Row& row) { return row.power ? cell_of(*row.power) : Cell(); }, false});
    columns.push_back(
        {"energy", [](const study::Row& row) { return row.power ? cell_of(row.energy) : Cell(); }});
  }
  columns.push_back({ranks_by_time(study, findings) ? "speedup" : "score", [](const study::Row& row) {
                       return row.score ? Cell{fmt::format("{:.4g}", *row.score), row.score} : Cell();
                     }});
  return columns;
}

Cell cell_in(const Column& column, const study::Row& row) {
  return row.has_run() || !column.needs_run ? column.cell(row) : Cell();
}

// The result of an I/O benchmark: its bandwidth, or its files per second if the files are tiny.
Cell rate_cell(const study::Prediction& run) {
  constexpr double tiny_file = 1 << 16;
  if (!run.data_metrics.contains("files_per_s")) return {};
  const double bytes = run.data_metrics.at("io_bytes_per_s");
  const double files = run.data_metrics.at("files_per_s");
  return bytes > files * tiny_file ? Cell{to_string(Bandwidth(bytes)), bytes}
                                   : Cell{format_integer(std::llround(files)) + " op/s", files};
}

Cell status_cell(const study::Row& row) {
  if (row.status == study::Status::ok) return {row.is_on_front ? "Pareto front" : ""};
  return {std::string(name_of(row.status)) + (row.is_on_front ? ", Pareto front" : "")};
}

}  // namespace

std::vector<std::string> labels_of(const study::Study& study, const study::Point& point) {
  std::vector<std::string> labels;
  for (std::size_t axis = 0; axis < study.axes.size(); ++axis) {
    for (std::size_t i = 0; i < study.axes[axis].paths.size(); ++i) {
      labels.push_back(!point.is_reference ? study::label_of(study.axes[axis].steps[point.steps[axis]][i])
                       : axis == 0 && study.has_offers() ? "reference"
                                                         : "");
    }
  }
  return labels;
}

std::vector<std::size_t> rows_to_show(const study::Findings& findings, std::size_t max_count) {
  auto order = best_first(findings);
  std::size_t on_front = 0;
  std::vector<bool> goes_first(order.size());
  for (const auto i : order) {
    goes_first[i] = i == findings.verdict.reference || i == findings.verdict.best ||
                    (findings.rows[i].is_on_front && ++on_front < max_count / 2);
  }
  std::stable_partition(order.begin(), order.end(), [&](std::size_t pos) { return goes_first[pos]; });
  order.resize(std::min(order.size(), max_count));
  std::ranges::sort(order);
  return order;
}

std::vector<std::size_t> contenders(const study::Study& study, const study::Findings& findings) {
  constexpr std::size_t max_offers = 12;
  constexpr std::size_t max_others = 4;
  std::vector<std::size_t> selected;
  std::set<std::size_t> offers;
  for (const auto i : best_first(findings)) {
    const study::Row& row = findings.rows[i];
    if (row.point.is_reference || selected.size() == (study.has_offers() ? max_offers : max_others)) continue;
    if (study.has_offers() ? offers.insert(row.point.steps.front()).second : row.has_run())
      selected.push_back(i);
  }
  if (const auto reference = findings.verdict.reference;
      reference && std::ranges::count(selected, *reference) == 0)
    selected.push_back(*reference);
  std::ranges::sort(selected);
  return selected;
}

Table designs_table(const study::Study& study, const study::Findings& findings,
                    const std::vector<std::size_t>& rows, bool is_full) {
  const bool has_run = std::ranges::any_of(findings.rows, &study::Row::has_run);
  std::vector<Column> columns{{"time", [](const study::Row& row) { return cell_of(row.time); }}};
  if (study.seeds.size() > 1)
    columns.push_back({"spread", [](const study::Row& row) { return percent(row.spread.value_or(0)); }});
  std::ranges::move(result_columns(study, findings), std::back_inserter(columns));
  if (is_full && study.applications.size() == 1) {
    columns.push_back(
        {"bottleneck", [](const study::Row& row) { return Cell{row.applications.front().mean.limited_by}; }});
  }
  columns.push_back({"status", status_cell, false});
  if (is_full &&
      std::ranges::any_of(rows, [&](std::size_t pos) { return !findings.rows[pos].reason.empty(); })) {
    columns.push_back({"reason", [](const study::Row& row) { return Cell{row.reason}; }, false});
  }
  std::erase_if(columns, [&](const Column& column) { return column.needs_run && !has_run; });

  Table table;
  std::vector<bool> is_ordered;
  for (const auto& axis : study.axes) {
    for (const auto& path : axis.paths) table.head.emplace_back(study::short_name(study, path));
    is_ordered.resize(table.head.size(), axis.is_ordered());
  }
  for (const auto& column : columns) table.head.push_back(column.name);
  for (const auto i : rows) {
    auto& [cells, stands_out] = table.lines.emplace_back();
    stands_out = i == findings.verdict.best;
    for (const auto& label : labels_of(study, findings.rows[i].point))
      cells.push_back(swept_cell(label, is_ordered[cells.size()]));
    for (const auto& column : columns) cells.push_back(cell_in(column, findings.rows[i]));
  }
  return table;
}

Table applications_table(const study::Study& study, const study::Findings& findings) {
  std::vector<Column> lines;
  for (std::size_t i = 0; i < study.applications.size(); ++i) {
    lines.push_back(
        {study.applications[i].name, [i](const study::Row& row) {
           const auto& mean = row.applications[i].mean;
           return Cell{fmt::format("{} on {}", to_string(mean.time), format_count(mean.nodes.used, "node")),
                       mean.time.value()};
         }});
    if (std::ranges::any_of(findings.rows, [i](const study::Row& row) {
          return rate_cell(row.applications[i].mean).value.has_value();
        }))
      lines.push_back({"  rate", [i](const study::Row& row) { return rate_cell(row.applications[i].mean); }});
    if (findings.has_throughput) {
      lines.push_back(
          {"  machine full", [i](const study::Row& row) {
             const auto& result = row.applications[i];
             return Cell{fmt::format("{} in {}", format_integer(result.copies),
                                     to_string(Seconds(result.copies * result.work / result.throughput({})))),
                         result.throughput({})};
           }});
    }
    lines.push_back(
        {findings.scores_throughput ? "  throughput gain" : "  speedup", [i](const study::Row& row) {
           return row.applications[i].improvement > 0 ? times(row.applications[i].improvement) : Cell();
         }});
  }
  std::ranges::move(result_columns(study, findings), std::back_inserter(lines));
  lines.push_back({"status",
                   [&](const study::Row& row) {
                     const auto pos = static_cast<std::size_t>(&row - findings.rows.data());
                     return Cell{pos == findings.verdict.best      ? "best"
                                 : row.status == study::Status::ok ? ""
                                                                   : std::string(name_of(row.status)),
                                 0};
                   },
                   false});

  const auto rows = contenders(study, findings);
  Table table{{""}};
  for (const auto i : rows) {
    const auto& point = findings.rows[i].point;
    auto labels = labels_of(study, point);
    std::erase(labels, "");
    std::string name;
    for (const auto& label : labels) name += (name.empty() ? "" : ", ") + label;
    table.head.push_back(point.is_reference ? "reference" : name);
  }
  for (const auto& line : lines) {
    auto& cells = table.lines.emplace_back().cells;
    cells.push_back({line.name});
    for (const auto i : rows) cells.push_back(cell_in(line, findings.rows[i]));
  }
  return table;
}

Table sensitivity_table(const study::Findings& findings, std::size_t max_count) {
  const auto change = [](std::optional<double> ratio) {
    if (!ratio) return Cell{"cannot run"};
    auto cell = percent(std::abs(*ratio - 1) < 5e-5 ? 0 : *ratio - 1);
    if (cell.value > 0.0) cell.text.insert(cell.text.begin(), '+');
    return cell;
  };
  Table table{{"parameter of the best design", "time if halved", "time if doubled"}};
  for (const auto& [path, halved, doubled] : findings.sensitivities) {
    if (table.lines.size() < max_count) table.lines.push_back({{{path}, change(halved), change(doubled)}});
  }
  return table;
}

}  // namespace forerun::report
