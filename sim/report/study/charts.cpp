#include "report/study/charts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "core/arithmetic.hpp"
#include "core/random.hpp"
#include "report/study/reasoning.hpp"
#include "report/study/tables.hpp"
#include "report/terminal.hpp"

namespace forerun::report {
namespace {

constexpr std::size_t max_dots = 1500;

// The quantity that a chart plots: the time or the score.
struct Measure {
  bool is_time;

  std::string title() const { return is_time ? "Time" : "Score"; }
  std::string unit() const { return is_time ? "s" : ""; }
  double value_in(const study::Row& row) const { return is_time ? row.time.value() : row.score.value_or(0); }
  bool prefers(double a, double b) const { return is_time ? a < b : a > b; }
};

bool is_charted(const study::Row& row) {
  return row.score && !row.point.is_reference;
}

// A large study is sampled evenly, but the best design and the Pareto front are always included.
std::vector<Chart::Series> design_dots(const study::Study& study, const study::Findings& findings,
                                       Measure measure,
                                       const std::function<double(const study::Row&)>& x_of) {
  std::vector<Chart::Series> series{
      {"Best", "best"}, {"Designs", "design"}, {"Outside the limits", "excluded"}};
  const auto stride = divide_up(findings.rows.size(), max_dots);
  for (std::size_t i = 0; i < findings.rows.size(); ++i) {
    const study::Row& row = findings.rows[i];
    const bool is_best = i == findings.verdict.best;
    if (!is_charted(row) || (mix(i) % stride != 0 && !is_best && !row.is_on_front)) continue;
    series[is_best                           ? 0
           : row.status == study::Status::ok ? 1
                                             : 2]
        .dots.push_back({x_of(row), measure.value_in(row), name_of(study, row.point)});
  }
  return series;
}

Chart price_chart(const study::Study& study, const study::Findings& findings, Measure measure, bool is_cost,
                  bool has_front) {
  const auto price_of = [&](const study::Row& row) {
    return is_cost ? row.cost.value_or(0) : row.power.value_or(Watts()).value();
  };
  Chart chart{Chart::Kind::points,
              measure.title() + (is_cost ? " against cost" : " against power"),
              !is_cost                 ? "Power (W)"
              : study.currency.empty() ? "Cost"
                                       : "Cost (" + study.currency + ")",
              measure.title(),
              "",
              measure.unit()};
  chart.series = design_dots(study, findings, measure, price_of);
  Chart::Series front{"Pareto front", "line"};
  double low = HUGE_VAL;
  double high = 0;
  for (const auto& row : findings.rows) {
    if (!is_charted(row)) continue;
    if (has_front && row.is_on_front)
      front.dots.push_back({price_of(row), measure.value_in(row), name_of(study, row.point)});
    low = std::min(low, measure.value_in(row));
    high = std::max(high, measure.value_in(row));
  }
  std::ranges::sort(front.dots, {}, &Chart::Dot::x);
  if (front.dots.size() > 1) chart.series.push_back(front);
  if (const double limit = is_cost ? study.budget.value_or(0) : study.power_cap.value_or(Watts()).value();
      limit > 0) {
    chart.series.push_back(
        {is_cost ? "Budget" : "Power cap", "limit", {{limit, high / low > 30 ? low : 0}, {limit, high}}});
  }
  return chart;
}

}  // namespace

std::vector<Chart> price_charts(const study::Study& study, const study::Findings& findings) {
  const auto first = std::ranges::find_if(findings.rows, is_charted);
  if (first == findings.rows.end() || (!first->cost && !first->power)) return {};
  const bool by_time = ranks_by_time(study, findings);
  std::vector charts{price_chart(study, findings, {true}, first->cost.has_value(), by_time)};
  if (!by_time) charts.push_back(price_chart(study, findings, {false}, first->cost.has_value(), true));
  return charts;
}

std::vector<Chart> axis_charts(const study::Study& study, const study::Findings& findings) {
  const Measure measure{ranks_by_time(study, findings)};
  std::vector<Chart> charts;
  for (std::size_t i = 0; i < study.axes.size(); ++i) {
    const auto& axis = study.axes[i];
    if (axis.steps.size() < 2) continue;
    Chart chart{Chart::Kind::points, measure.title() + " by " + name_of(study, axis), "", measure.title(), "",
                measure.unit()};
    for (std::size_t step = 0; step < axis.steps.size(); ++step) chart.labels.push_back(axis.label(step));
    chart.series = design_dots(study, findings, measure, [&](const study::Row& row) {
      return static_cast<double>(row.point.steps[i]);
    });
    std::map<std::size_t, double> best;
    for (const auto& row : findings.rows) {
      if (row.status != study::Status::ok || !is_charted(row)) continue;
      auto& value = best.try_emplace(row.point.steps[i], measure.value_in(row)).first->second;
      if (measure.prefers(measure.value_in(row), value)) value = measure.value_in(row);
    }
    Chart::Series line{"Best at each value", "line"};
    for (const auto& [step, value] : best) line.dots.push_back({static_cast<double>(step), value});
    if (axis.is_ordered()) chart.series.push_back(line);
    charts.push_back(std::move(chart));
  }
  return charts;
}

std::vector<Chart> breakdown_charts(const study::Study& study, const study::Findings& findings) {
  constexpr std::size_t max_bars = 12;
  auto rows = study.applications.size() > 1 ? contenders(study, findings) : rows_to_show(findings, max_bars);
  std::erase_if(rows, [&](std::size_t pos) { return !findings.rows[pos].has_run(); });
  std::vector<Chart> charts;
  for (std::size_t application = 0; application < study.applications.size(); ++application) {
    Chart chart{
        Chart::Kind::stacked_bars, study.applications[application].name, "", "Mean time per rank", "", "s"};
    for (const auto i : rows) chart.labels.push_back(name_of(study, findings.rows[i].point));
    for (const auto category : Breakdown::categories) {
      Chart::Series series{title_of(category), std::string(name_of(category))};
      for (const auto i : rows)
        series.dots.push_back(
            {0, findings.rows[i].applications[application].mean.breakdown[category].value()});
      if (std::ranges::any_of(series.dots, [](const Chart::Dot& dot) { return dot.y > 0; }))
        chart.series.push_back(series);
    }
    charts.push_back(std::move(chart));
  }
  return charts;
}

std::vector<Chart> sensitivity_charts(const study::Study& study, const study::Findings& findings) {
  constexpr std::size_t max_bars = 8;
  std::vector<Chart> charts;
  if (findings.effects.size() > 1) {
    Chart chart{Chart::Kind::bars,
                "Effect of each swept parameter, with the others fixed",
                "",
                "Typical spread from lowest to highest",
                "",
                "%"};
    chart.series = {{"Time"}, {"Score"}};
    for (const auto& [axis, on_time, on_score] : findings.effects) {
      chart.labels.push_back(name_of(study, study.axes[axis]));
      chart.series[0].dots.push_back({0, on_time - 1});
      if (!ranks_by_time(study, findings)) chart.series[1].dots.push_back({0, on_score - 1});
    }
    charts.push_back(std::move(chart));
  }
  if (!findings.sensitivities.empty()) {
    Chart chart{Chart::Kind::bars,
                "Effect of halving and doubling the best design's parameters",
                "",
                "Change in time",
                "",
                "%"};
    chart.series = {{"Halved"}, {"Doubled"}};
    for (const auto& [path, halved, doubled] : findings.sensitivities) {
      if (chart.labels.size() == max_bars) break;
      chart.labels.push_back(path.substr(path.find('.') + 1));
      chart.series[0].dots.push_back({0, halved.value_or(1) - 1});
      chart.series[1].dots.push_back({0, doubled.value_or(1) - 1});
    }
    charts.push_back(std::move(chart));
  }
  return charts;
}

Table heat_map(const study::Study& study, const study::Findings& findings, std::size_t down,
               std::size_t across) {
  constexpr std::size_t max_cells = 12;  // per side; further values share cells
  const Measure measure{ranks_by_time(study, findings)};
  const auto stride = [&](std::size_t axis) { return divide_up(study.axes[axis].steps.size(), max_cells); };
  const auto labels = [&](std::size_t pos) {
    const auto& axis = study.axes[pos];
    std::vector<std::string> texts;
    for (std::size_t first = 0; first < axis.steps.size(); first += stride(pos)) {
      const auto last = std::min(first + stride(pos), axis.steps.size()) - 1;
      texts.push_back(axis.label(first) + (last > first ? " to " + axis.label(last) : ""));
    }
    return texts;
  };
  Table table{labels(across)};
  table.head.insert(table.head.begin(), "");
  for (const auto& label : labels(down)) {
    auto& cells = table.lines.emplace_back().cells;
    cells.resize(table.head.size());
    cells.front().text = label;
  }
  std::set<Cell*> filled;
  for (const auto& row : findings.rows) {
    if (row.status != study::Status::ok || row.score <= 0.0) continue;
    auto& cell =
        table.lines[row.point.steps[down] / stride(down)].cells[1 + row.point.steps[across] / stride(across)];
    if (cell.value && !measure.prefers(measure.value_in(row), *cell.value)) continue;
    cell =
        measure.is_time ? cell_of(row.time) : Cell{fmt::format("{:.3g}", measure.value_in(row)), row.score};
    filled.insert(&cell);
  }
  const auto merit = [&](const Cell* cell) {
    return std::log(cell->value.value_or(1)) * (measure.is_time ? -1 : 1);
  };
  if (filled.empty()) return table;
  const auto [worst, best] = std::ranges::minmax(filled, {}, merit);
  // Differences below the uncertainty stay pale.
  const double span = std::max({merit(best) - merit(worst), std::log1p(study.uncertainty), 1e-9});
  for (Cell* cell : filled) cell->heat = (merit(cell) - merit(worst)) / span;
  return table;
}

}  // namespace forerun::report
