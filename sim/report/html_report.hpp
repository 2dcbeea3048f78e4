// Builds a single HTML file that works offline. All text is escaped here, so callers pass user-supplied names
// unchanged.
#pragma once

#include <string>
#include <vector>

#include "report/table.hpp"

namespace forerun::report {

struct Chart {
  enum class Kind : std::uint8_t { points, stacked_bars, bars, stacked_area, lines };

  struct Dot {
    double x;  // an index into `labels`, if the chart has labels
    double y;
    std::string name;
  };

  struct Series {
    std::string name;
    std::string role;  // selects the colour and the shape in page.js
    std::vector<Dot> dots;
  };

  Kind kind;
  std::string title;
  std::string x_title;
  std::string y_title;
  std::string x_unit;  // "s", "%", "B" or empty
  std::string y_unit;
  std::vector<std::string> labels;
  std::vector<Series> series;
};

class HtmlReport {
 public:
  struct Item {
    std::string label;
    std::string text;
  };

  HtmlReport(std::string title, const std::string& subtitle);

  // Adds the summary at the top: the headline, the key results and the reasons.
  void lead(const std::string& headline, const std::vector<Item>& results, const std::vector<Item>& reasons,
            bool is_in_doubt);

  void section(const std::string& title, const std::string& explanation = {});
  void charts(const std::vector<Chart>& row_of_charts);
  void table(const Table& content, const std::string& caption = {}, bool is_sortable = false);
  void list(const std::vector<std::string>& lines);
  void listing(const std::string& title, const std::string& code);

  // Adds a section of commands to copy, unless `lines` is empty.
  void recipes(const std::vector<std::string>& lines);

  std::string html() const;

 private:
  std::string title_;
  std::string body_;
};

}  // namespace forerun::report
