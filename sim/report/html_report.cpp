#include "report/html_report.hpp"

#include <fmt/core.h>

#include <array>
#include <nlohmann/json.hpp>

#include "core/version.hpp"
#include "report/assets.hpp"

namespace forerun::report {
namespace {

std::string escaped(std::string_view text) {
  std::string html;
  for (const char c : text) {
    html += c == '&'   ? "&amp;"
            : c == '<' ? "&lt;"
            : c == '>' ? "&gt;"
            : c == '"' ? "&quot;"
                       : std::string(1, c);
  }
  return html;
}

std::string element(std::string_view name, std::string_view text, std::string_view attributes = {}) {
  return fmt::format("<{0}{1}>{2}</{0}>", name, attributes, escaped(text));
}

std::string definition_list(const std::vector<HtmlReport::Item>& items, std::string_view kind) {
  auto html = fmt::format("<dl class=\"{}\">\n", kind);
  for (const auto& [label, text] : items)
    html += "<div>" + element("dt", label) + element("dd", text) + "</div>\n";
  return html + "</dl>\n";
}

std::string chart_to_json(const Chart& chart) {
  constexpr std::array kinds{"points", "stackedBars", "bars", "stackedArea", "lines"};
  auto series = nlohmann::json::array();
  for (const auto& [name, role, dots] : chart.series) {
    auto data = nlohmann::json::array();
    for (const auto& dot : dots)
      data.push_back(dot.name.empty() ? nlohmann::json::array({dot.x, dot.y})
                                      : nlohmann::json::array({dot.x, dot.y, dot.name}));
    if (!dots.empty()) series.push_back({{"name", name}, {"role", role}, {"dots", data}});
  }
  const nlohmann::json json{{"kind", kinds.at(static_cast<std::size_t>(chart.kind))},
                            {"x", {{"title", chart.x_title}, {"unit", chart.x_unit}}},
                            {"y", {{"title", chart.y_title}, {"unit", chart.y_unit}}},
                            {"labels", chart.labels},
                            {"series", series}};
  return json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string cell_to_html(const Cell& cell, bool is_numeric) {
  constexpr std::size_t max_unbroken = 50;
  auto attributes = cell.value ? fmt::format(" data-value=\"{}\"", *cell.value) : "";
  if (cell.heat) {
    attributes += fmt::format(" class=\"number heat\" style=\"--heat:{:.2f}\"", *cell.heat);
  } else if (is_numeric || cell.text.size() > max_unbroken) {
    attributes += is_numeric ? " class=\"number\"" : " class=\"prose\"";
  }
  return element("td", cell.text, attributes);
}

}  // namespace

HtmlReport::HtmlReport(std::string title, const std::string& subtitle)
    : title_(std::move(title)),
      body_("<header>" + element("h1", title_) + element("p", subtitle) + "</header>\n") {}

void HtmlReport::lead(const std::string& headline, const std::vector<Item>& results,
                      const std::vector<Item>& reasons, bool is_in_doubt) {
  body_ += fmt::format("<section class=\"lead{}\">{}\n{}{}</section>\n", is_in_doubt ? " doubt" : "",
                       element("h2", headline), definition_list(results, "figures"),
                       definition_list(reasons, "reasons"));
}

void HtmlReport::section(const std::string& title, const std::string& explanation) {
  body_ += element("h2", title) + (explanation.empty() ? "" : element("p", explanation)) + "\n";
}

void HtmlReport::charts(const std::vector<Chart>& row_of_charts) {
  body_ += "<div class=\"charts\">\n";
  for (const auto& chart : row_of_charts) {
    body_ += fmt::format(
        "<figure>{}<div><canvas role=\"img\" aria-label=\"{}\" data-chart=\"{}\"></canvas></div></figure>\n",
        element("figcaption", chart.title), escaped(chart.title), escaped(chart_to_json(chart)));
  }
  body_ += "</div>\n";
}

void HtmlReport::table(const Table& content, const std::string& caption, bool is_sortable) {
  if (!caption.empty()) body_ += element("h3", caption);
  body_ +=
      fmt::format("<div class=\"scroll\"><table{}>\n<thead><tr>", is_sortable ? " class=\"sortable\"" : "");
  const auto is_numeric = content.numeric_columns();
  for (std::size_t i = 0; i < content.head.size(); ++i)
    body_ += element("th", content.head[i], is_numeric[i] ? " class=\"number\"" : "");
  body_ += "</tr></thead>\n<tbody>\n";
  for (const auto& [cells, stands_out] : content.lines) {
    body_ += stands_out ? "<tr class=\"best\">" : "<tr>";
    for (std::size_t i = 0; i < cells.size(); ++i) body_ += cell_to_html(cells[i], is_numeric[i]);
    body_ += "</tr>\n";
  }
  body_ += "</tbody></table></div>\n";
}

void HtmlReport::list(const std::vector<std::string>& lines) {
  body_ += "<ul>\n";
  for (const auto& line : lines) body_ += element("li", line) + "\n";
  body_ += "</ul>\n";
}

void HtmlReport::listing(const std::string& title, const std::string& code) {
  body_ += "<details>" + element("summary", title) + element("pre", code) + "</details>\n";
}

void HtmlReport::recipes(const std::vector<std::string>& lines) {
  if (lines.empty()) return;
  section("Applying the settings", "These commands apply the same settings to real files.");
  std::string code;
  for (const auto& line : lines) code += line + "\n";
  body_ += element("pre", code) + "\n";
}

std::string HtmlReport::html() const {
  return fmt::format(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
{}
<style>
{}</style>
</head>
<body>
<main>
{}<footer>Predicted by forerun {}. Charts by Chart.js, under the MIT licence.</footer>
</main>
<script>
{}</script>
<script>
{}</script>
</body>
</html>
)",
                     element("title", title_), assets::page_style(), body_, build_version(),
                     assets::chart_library(), assets::page_script());
}

}  // namespace forerun::report
