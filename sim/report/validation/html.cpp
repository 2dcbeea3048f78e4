// A validation's HTML report.
#include "report/html_report.hpp"

#include <algorithm>
#include <map>

#include "core/text.hpp"
#include "report/validation/outputs.hpp"

namespace forerun::report {
namespace {

Chart case_chart(const fit::Validation& validation, const std::string& case_name) {
  Chart chart{Chart::Kind::points, case_name, "Measured", "Predicted", "s", "s"};
  std::map<std::string, Chart::Series> by_name;
  Seconds low = Seconds::infinite();
  Seconds high;
  for (const auto& comparison : validation.rows) {
    if (comparison.case_name != case_name || !comparison.estimate.time) continue;
    const auto name = comparison.row.is_fitted ? "Used in the fit, not scored" : comparison.row.benchmark;
    auto& series = by_name.try_emplace(name, Chart::Series{name, comparison.row.is_fitted ? "excluded" : ""})
                       .first->second;
    series.dots.push_back(
        {comparison.row.time.value(), comparison.estimate.time->value(), comparison.row.name()});
    low = std::min(low, comparison.row.time);
    high = std::max(high, comparison.row.time);
  }
  for (auto& [name, series] : by_name) chart.series.push_back(std::move(series));
  if (!by_name.empty())
    chart.series.push_back(
        {"Exact prediction", "limit", {{low.value(), low.value()}, {high.value(), high.value()}}});
  return chart;
}

}  // namespace

std::string to_html(const fit::Validation& validation) {
  constexpr std::size_t max_failures = 10;
  constexpr std::size_t max_rows = 5000;
  const auto failures = validation.failures();
  HtmlReport page("Validation of predictions against measurements",
                  format_count(std::ssize(validation.cases), "case") + ", " +
                      format_count(std::ssize(validation.rows), "row"));
  std::vector<HtmlReport::Item> reasons{{"Accuracy", summary_of(fit::Accuracy(validation.rows))}};
  for (std::size_t i = 0; i < std::min(failures.size(), max_failures); ++i)
    reasons.push_back({"Failed", failures[i]});
  page.lead(failures.empty() ? "All error limits are met" : format_count(std::ssize(failures), "failure"), {},
            reasons, !failures.empty());
  page.section("Predicted against measured");
  std::vector<Chart> charts;
  charts.reserve(validation.cases.size());
  for (const auto& part : validation.cases) charts.push_back(case_chart(validation, part.definition.name));
  page.charts(charts);
  page.table(groups_table(validation));
  page.section("All rows", "Select a heading to sort.");
  page.table(rows_table(validation, max_rows), "", true);
  return page.html();
}

}  // namespace forerun::report
