// Builds one HTML file that works offline. Every text is escaped here, so callers pass users' names as they
// are.
#pragma once

#include <string>
#include <vector>

#include "report/table.hpp"

namespace forerun::report {

struct Chart {
  enum class Kind : std::uint8_t { points, stacked_bars, bars, stacked_area, lines };

  struct Dot {
    double x;  // the position in `labels`, if there are any
    double y;
    std::string name;
  };

  struct Series {
    std::string name;
    std::string role;  // picks its colour and shape in page.js
    std::vector<Dot> dots;
  };

  Kind kind;
  std::string title;
  std::string x_title;
  std::string y_title;
  std::string x_unit;  // "s", "%", "B" or nothing
  std::string y_unit;
  std::vector<std::string> labels;
  std::vector<Series> series;
};

class Page {
 public:
  struct Item {
    std::string label;
    std::string text;
  };

  Page(std::string title, const std::string& subtitle);

  // The answer, with its main figures and the reasons for it.
  void lead(const std::string& headline, const std::vector<Item>& figures, const std::vector<Item>& reasons,
            bool is_in_doubt);

  void section(const std::string& title, const std::string& explanation = {});
  void charts(const std::vector<Chart>& side_by_side);
  void table(const Table& content, const std::string& caption = {}, bool is_sortable = false);
  void list(const std::vector<std::string>& lines);
  void listing(const std::string& title, const std::string& code);

  // Commands to copy; nothing if there are none.
  void recipes(const std::vector<std::string>& lines);

  std::string html() const;

 private:
  std::string title_;
  std::string body_;
};

}  // namespace forerun::report
