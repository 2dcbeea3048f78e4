#include "report/run_html.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"
#include "report/html_report.hpp"
#include "report/terminal.hpp"
#include "result/advice.hpp"

namespace forerun::report {
namespace {

constexpr int chart_periods = 128;

std::vector<Chart::Dot> utilisation_dots(const Load& load, Seconds end, double instances) {
  std::vector<Chart::Dot> dots;
  for (const double share : load.shares(end, chart_periods)) {
    dots.push_back({end.value() * (static_cast<double>(dots.size()) + 0.5) / chart_periods,
                    std::min(share / instances, 1.0)});
  }
  return dots;
}

Chart breakdown_chart(const Result& result) {
  Chart chart{Chart::Kind::stacked_bars, "Time per rank, averaged over all ranks", "", "Time", "", "s", {""}};
  for (const auto category : Breakdown::categories) {
    if (result.breakdown[category] == Seconds()) continue;
    chart.series.push_back(
        {title_of(category), std::string(name_of(category)), {{0, result.breakdown[category].value()}}});
  }
  return chart;
}

Chart activity_chart(const Result& result, const Timeline& timeline) {
  Chart chart{Chart::Kind::stacked_area, "What the ranks are doing", "Time", "Share of the ranks", "s", "%"};
  for (const auto category : Breakdown::categories) {
    const auto& load = timeline.activity(category);
    if (load.total() == Seconds()) continue;
    chart.series.push_back({title_of(category), std::string(name_of(category)),
                            utilisation_dots(load, result.time, result.ranks)});
  }
  return chart;
}

Chart equipment_chart(const Result& result, const Timeline& timeline) {
  constexpr std::size_t max_kinds = 6;
  Chart chart{Chart::Kind::lines,
              "Mean utilisation of the links and storage targets in use",
              "Time",
              "Busy",
              "s",
              "%"};
  for (const auto& [name, kind] : timeline.busiest_equipment()) {
    if (chart.series.size() == max_kinds) break;
    chart.series.push_back(
        {name, "", utilisation_dots(kind->all, result.time, static_cast<double>(kind->used))});
  }
  return chart;
}

void add_memory(HtmlReport& page, const Timeline& timeline) {
  const auto levels = timeline.fullest_memory();
  if (levels.empty()) return;
  Chart chart{Chart::Kind::lines, "GPU memory of the rank with the highest peak", "Time", "Memory", "s", "B"};
  for (const auto& [name, field] : {std::pair("Live", &MemoryLevel::live),
                                    {"Reserved", &MemoryLevel::reserved},
                                    {"Largest hole", &MemoryLevel::largest_hole}}) {
    auto& dots = chart.series.emplace_back(Chart::Series{name}).dots;
    for (const auto& level : levels) dots.push_back({level.time.value(), (level.*field).value()});
  }
  page.section("GPU memory",
               "An allocation fails if it exceeds the largest hole, even if more memory is free in total.");
  page.charts({chart});
}

Table bottlenecks_table(const Result& result) {
  Table table{{"Parameter", "Busy time", "Share of the run", "Cause", "Try"}};
  for (const auto& [resource, busy, busy_in_turn] : result.bottlenecks) {
    table.lines.push_back({{{resource.parameter},
                            cell_of(busy),
                            percent(std::min(busy / result.time, 1.0)),
                            {resource.cause},
                            {resource.remedy.options()}}});
  }
  return table;
}

}  // namespace

std::string to_html(const Result& result, const Timeline& timeline, const std::string& inputs) {
  HtmlReport page(fmt::format("{} on {}", result.workload, result.platform),
                  fmt::format("{} on {}, with seed {}", format_count(result.ranks, "rank"),
                              format_count(result.nodes.used, "node"), result.seed));
  std::vector<HtmlReport::Item> key_times;
  for (const auto category : Breakdown::categories) {
    if (result.breakdown[category] > Seconds())
      key_times.push_back({title_of(category), to_string(result.breakdown[category])});
  }
  std::vector<HtmlReport::Item> reasons;
  if (const auto interval = interval_of(result); !interval.empty())
    reasons.push_back({"Uncertainty", interval});
  if (const auto range = range_of(result); !range.empty()) reasons.push_back({"Range", range});
  if (result.recorded_time) reasons.push_back({"Recorded time", recorded_time_of(result)});
  if (!result.bottlenecks.empty())
    reasons.push_back({"Bottleneck", describe(result.bottlenecks.front(), result.time) + "."});
  if (!result.advice.remedy.empty()) reasons.push_back({"Try", describe(result.advice)});
  for (const auto& [label, line] : data_findings(result)) reasons.push_back({label, line});
  for (const auto& warning : result.warnings) reasons.push_back({"Warning", warning});
  page.lead("Predicted time: " + to_string(result.time), key_times, reasons, !result.warnings.empty());

  if (!result.jobs.empty()) {
    page.section("Jobs", "A job's slowdown is its time here over its time alone on the same nodes.");
    page.table(jobs_table(result));
  }
  if (result.time > Seconds()) {
    page.section("Where the time goes");
    page.charts({breakdown_chart(result)});
    std::vector over_time{activity_chart(result, timeline)};
    if (!timeline.equipment().empty()) over_time.push_back(equipment_chart(result, timeline));
    page.charts(over_time);
    page.section("Bottlenecks",
                 "The time for which the busiest instance of each resource is in use. The run cannot be "
                 "shorter than any of these times.");
    page.table(bottlenecks_table(result), "", true);
  }
  add_memory(page, timeline);
  page.section("Assumptions");
  page.list(texts_of(result.notes));
  page.listing("The platform and the workload, with every default", inputs);
  page.recipes(result.recipes);
  return page.html();
}

std::string to_failure_page(const std::string& title, const std::string& cause, const Timeline& timeline,
                            const std::string& inputs) {
  HtmlReport page(title, "");
  page.lead("The run fails", {}, {{"Cause", cause}}, true);
  add_memory(page, timeline);
  page.listing("The platform and the workload, with every default", inputs);
  return page.html();
}

}  // namespace forerun::report
