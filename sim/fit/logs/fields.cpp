#include "fit/logs/fields.hpp"

#include <algorithm>

#include "core/io/csv.hpp"
#include "core/text.hpp"
#include "fit/logs/job_size.hpp"

namespace forerun::fit::logs {

Fields::Fields(const std::vector<std::string>& header, const std::vector<std::string>& cells) {
  for (std::size_t i = 0; i < std::min(header.size(), cells.size()); ++i)
    values_.emplace(header[i], cells[i]);
}

std::optional<double> Fields::number(const std::string& name) const {
  return parse_number(text(name));
}

std::optional<int> Fields::count(const std::string& name) const {
  return number(name) >= 1.0 ? std::optional(clamp_to_rank_count(*number(name))) : std::nullopt;
}

std::optional<std::string> first_non_number(const std::vector<std::string>& cells, std::size_t count) {
  for (std::size_t i = 0; i < count; ++i) {
    if (i >= cells.size()) return "";
    if (!parse_number(cells[i])) return cells[i];
  }
  return std::nullopt;
}

bool each_csv_row(const Source* source, const std::string& key,
                  const std::function<void(const Fields&, const Location&)>& visit) {
  std::vector<std::string> header;
  for (const char separator : {',', ';', '\t'}) {
    each_csv_line(source, separator, [&](const CsvLine& line) {
      std::vector<std::string> cells;
      for (const auto& cell : line) cells.push_back(lower_case(cell.text));
      if (cells.size() > 1 && std::ranges::count(cells, key) > 0) {
        header = cells;
      } else if (!header.empty() && 2 * cells.size() >= header.size()) {
        for (auto& cell : cells) std::ranges::replace(cell, ',', separator == ';' ? '.' : ',');
        visit(Fields(header, cells), Location::at(source, line.front().where.line, 0));
      }
    });
    if (!header.empty()) return true;
  }
  return false;
}

}  // namespace forerun::fit::logs
