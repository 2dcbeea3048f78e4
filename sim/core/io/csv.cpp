#include "core/io/csv.hpp"

#include <algorithm>
#include <sstream>

#include "core/io/lines.hpp"
#include "core/text.hpp"

namespace forerun::inline core {

void each_csv_line(const Source* source, char separator, const std::function<void(const CsvLine&)>& visit) {
  std::istringstream lines(source->text);
  each_csv_line(lines, source, separator, visit);
}

void each_csv_line(std::istream& lines, const Source* source, char separator,
                   const std::function<void(const CsvLine&)>& visit) {
  std::string line;
  for (std::size_t number = 1; read_line(lines, line, source, number); ++number) {
    CsvLine cells;
    for (std::size_t i = 0; i <= line.size(); ++i) {
      const auto start = i;
      std::string text;
      for (bool is_quoted = false; i < line.size() && (is_quoted || line[i] != separator); ++i) {
        if (line[i] != '"' || (!is_quoted && i > start && line[i - 1] == '"')) text += line[i];
        is_quoted ^= line[i] == '"';
      }
      cells.push_back({std::string(trimmed(text)), Location::at(source, number, start + 1, i - start)});
    }
    if (std::ranges::any_of(cells, [](const CsvCell& cell) { return !cell.text.empty(); })) visit(cells);
  }
}

std::string csv_text(std::string text) {
  const auto start = trimmed(text).substr(0, 1);
  if (!start.empty() && std::string_view("=+-@").find(start) != std::string_view::npos && !parse_number(text))
    text.insert(text.begin(), '\'');
  if (text.find_first_of(",;\t\"\r\n") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

}  // namespace forerun::inline core
