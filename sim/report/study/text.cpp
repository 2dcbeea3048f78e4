// A study's output for the terminal.
#include <fmt/core.h>

#include <numeric>

#include "core/text.hpp"
#include "report/study/outputs.hpp"
#include "report/study/reasoning.hpp"
#include "report/study/tables.hpp"
#include "report/terminal.hpp"

namespace forerun::report {

std::string plan_to_text(const study::Study& study, const study::Findings& findings) {
  if (study.search) {
    auto text = fmt::format("{}\nA search of up to {} among {}\n\n", printable(study.title),
                            format_count(static_cast<std::int64_t>(study.search->runs), "design"),
                            format_count(static_cast<std::int64_t>(study.combinations()), "combination"));
    Table table{{"axis", "values", "from", "to"}};
    for (const auto& axis : study.axes) {
      table.lines.push_back({{{join_words(axis.paths, "with")},
                              {std::to_string(axis.steps.size()), axis.steps.size()},
                              {axis.label(0)},
                              {axis.label(axis.steps.size() - 1)}}});
    }
    return text + to_text(table);
  }
  std::vector<std::size_t> all_rows(findings.rows.size());
  std::iota(all_rows.begin(), all_rows.end(), 0);
  return fmt::format("{}\n{}: {}\n\n{}", printable(study.title), scope_of(study, findings),
                     format_count(static_cast<std::int64_t>(findings.simulations), "simulation"),
                     to_text(designs_table(study, findings, all_rows, true)));
}

std::string to_text(const study::Study& study, const study::Findings& findings, bool in_colour) {
  constexpr std::size_t max_rows = 24;
  constexpr std::size_t max_parameters = 6;
  const auto reasoning = explain_verdict(study, findings);
  auto text = fmt::format("{}\n{}\n\n  {}\n\n", printable(study.title), scope_of(study, findings),
                          highlighted(printable(reasoning.headline), in_colour));
  for (const auto& [label, point] : reasoning.points) text += wrapped(fmt::format("  {:<13}", label), point);

  const bool has_mix = study.applications.size() > 1 || findings.has_throughput;
  if (has_mix) text += "\n" + to_text(applications_table(study, findings));
  if (!has_mix || contenders(study, findings).size() < findings.rows.size()) {
    text += "\n" + to_text(designs_table(study, findings, rows_to_show(findings, max_rows), false));
    if (findings.rows.size() > max_rows)
      text += fmt::format("  and {} more\n", format_integer(std::ssize(findings.rows) - max_rows));
  }
  if (!findings.sensitivities.empty()) text += "\n" + to_text(sensitivity_table(findings, max_parameters));
  return text + recipe_lines(recipes_of_best(findings));
}

}  // namespace forerun::report
