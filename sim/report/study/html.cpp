// A study's HTML report.
#include <fmt/core.h>

#include <algorithm>

#include "config/yaml.hpp"
#include "core/text.hpp"
#include "report/study/assumptions.hpp"
#include "report/study/charts.hpp"
#include "report/study/outputs.hpp"
#include "report/study/reasoning.hpp"
#include "report/study/tables.hpp"

namespace forerun::report {
namespace {

constexpr std::size_t max_rows = 2000;

std::vector<HtmlReport::Item> key_results(const study::Study& study, const study::Findings& findings) {
  if (!findings.verdict.best) return {};
  const study::Row& best = findings.rows[*findings.verdict.best];
  const double score = best.score.value_or(0);
  std::vector<HtmlReport::Item> results{
      ranks_by_time(study, findings) ? HtmlReport::Item{"Speedup", times(score).text}
                                     : HtmlReport::Item{"Score", fmt::format("{:.3g}", score)},
      {study.applications.size() > 1 ? "Weighted time of the mix" : "Predicted time", to_string(best.time)}};
  if (best.cost) results.push_back({"Cost", study::money(*best.cost, study)});
  if (best.power)
    results.insert(results.end(),
                   {{"Power", to_string(*best.power)}, {"Energy to solution", to_string(best.energy)}});
  return results;
}

void add_charts(HtmlReport& page, const std::string& title, const std::string& explanation,
                const std::vector<Chart>& charts) {
  if (charts.empty()) return;
  page.section(title, explanation);
  page.charts(charts);
}

// Adds a heat map for each pair among the three axes with the largest effects.
void add_heat_maps(HtmlReport& page, const study::Study& study, const study::Findings& findings) {
  std::vector<std::size_t> axes;
  axes.reserve(findings.effects.size());
  for (const auto& effect : findings.effects) axes.push_back(effect.axis);
  axes.resize(std::min<std::size_t>(axes.size(), 3));
  if (axes.size() < 2) return;
  page.section("Heat maps",
               fmt::format("The best {} within the limits for each pair of values. Darker is better.",
                           ranks_by_time(study, findings) ? "time" : "score"));
  for (std::size_t first = 0; first < axes.size(); ++first) {
    for (std::size_t second = first + 1; second < axes.size(); ++second) {
      page.table(heat_map(study, findings, axes[first], axes[second]),
                 fmt::format("{} (rows) and {} (columns)", name_of(study, study.axes[axes[first]]),
                             name_of(study, study.axes[axes[second]])));
    }
  }
}

// Parameters without an effect are listed by name only.
void add_sensitivities(HtmlReport& page, const study::Findings& findings) {
  std::vector<std::string> without_effect;
  for (const auto& sensitivity : findings.sensitivities) {
    if (sensitivity.swing() < 1.001) without_effect.push_back(sensitivity.path);
  }
  if (const auto with_effect = findings.sensitivities.size() - without_effect.size(); with_effect > 0)
    page.table(sensitivity_table(findings, with_effect));
  if (!without_effect.empty())
    page.list({"These parameters change the time by less than 0.1%, or cannot be changed: " +
               join_words(without_effect) + "."});
}

void add_jobs(HtmlReport& page, const study::Study& study, const study::Findings& findings) {
  if (!findings.verdict.best) return;
  Table table{{"job", "wait", "time", "alone", "slowdown"}};
  const auto& applications = findings.rows[*findings.verdict.best].applications;
  for (std::size_t i = 0; i < applications.size(); ++i) {
    for (const auto& job : applications[i].mean.jobs) {
      table.lines.push_back(
          {{{applications.size() > 1 ? study.applications[i].name + ": " + job.name : job.name},
            cell_of(job.wait),
            cell_of(job.time),
            cell_of(job.alone),
            times(job.slowdown())}});
    }
  }
  if (table.lines.empty()) return;
  page.section(
      "Jobs on the best design",
      "A job's slowdown is its time beside the other jobs, divided by its time alone on the same nodes.");
  page.table(table);
}

}  // namespace

std::string to_html(const study::Study& study, const study::Findings& findings) {
  HtmlReport page(study.title, scope_of(study, findings));
  const auto reasoning = explain_verdict(study, findings);
  page.lead(reasoning.headline, key_results(study, findings), reasoning.points, reasoning.is_in_doubt);

  if (study.has_offers() || study.applications.size() > 1 || findings.has_throughput) {
    page.section(study.has_offers() ? "Applications by offer" : "Applications by design",
                 findings.has_throughput ? "For each application: its time alone, and then the number of "
                                           "copies that fill the machine and their time together."
                                         : "");
    page.table(applications_table(study, findings));
  }
  if (findings.verdict.reference) {
    add_charts(page, "Performance against cost or power",
               "A design is on the Pareto front if no other design is better on both axes.",
               price_charts(study, findings));
    add_charts(page, "Results by swept parameter", "", axis_charts(study, findings));
    add_charts(page, "Time breakdown", "", breakdown_charts(study, findings));
    add_heat_maps(page, study, findings);
    add_charts(page, "Sensitivity",
               findings.has_throughput
                   ? "These results are for applications that run alone, not with the machine full."
                   : "",
               sensitivity_charts(study, findings));
    add_sensitivities(page, findings);
    add_jobs(page, study, findings);
  }
  page.section(
      "All designs",
      findings.rows.size() > max_rows
          ? fmt::format("The best {} of {} designs; runs.csv lists all of them. Select a heading to sort.",
                        format_integer(max_rows), format_integer(std::ssize(findings.rows)))
          : "Select a heading to sort.");
  page.table(designs_table(study, findings, rows_to_show(findings, max_rows), true), "", true);

  if (!findings.warnings.empty()) {
    std::vector<std::string> warnings;
    warnings.reserve(findings.warnings.size());
    for (const auto& warning : findings.warnings) warnings.push_back(to_string(warning, findings));
    page.section("Warnings");
    page.list(warnings);
  }
  page.section("Assumptions");
  page.list(assumptions_of(study, findings));
  auto changes = Node::map();
  for (const auto& [path, value] : study.options.overrides) changes.children.emplace_back(value).key = path;
  page.listing("The study file", to_yaml(study.tree));
  if (!changes.children.empty()) page.listing("Changes from the command line", to_yaml(changes));
  for (std::size_t i = 0; i < findings.best_inputs.size(); ++i) {
    page.listing(
        "The best design's inputs for " + study.applications[i].name + ", with every default and source",
        findings.best_inputs[i]);
  }
  page.recipes(recipes_of_best(findings));
  return page.html();
}

}  // namespace forerun::report
