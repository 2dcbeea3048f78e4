#include "traces/allocations/allocations.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <sstream>

#include "core/error.hpp"
#include "core/io/csv.hpp"
#include "core/io/files.hpp"
#include "core/text.hpp"
#include "traces/recording.hpp"

namespace forerun::traces {
namespace {

constexpr std::array<std::string_view, 3> columns{"action", "id", "bytes"};

// Returns the separator of the first line that names all the columns, or all but one.
std::optional<char> detect_separator(std::string_view first_bytes) {
  std::istringstream lines(lower_case(first_bytes));
  for (std::string line; std::getline(lines, line);) {
    std::erase_if(line, [](char letter) { return letter == '"' || letter == ' ' || letter == '\r'; });
    for (const char separator : {',', ';', '\t'}) {
      const auto has_column = [&](std::string_view name) {
        return (separator + line + separator).find(separator + std::string(name) + separator) !=
               std::string::npos;
      };
      if (std::ranges::count_if(columns, has_column) >= 2) return separator;
    }
  }
  return std::nullopt;
}

// A size that ends in ".000" is refused, because "512.000" means 512,000 in some countries.
Bytes parse_size(const CsvCell& cell) {
  const auto size = parse_number(cell.text).value_or(-1);
  const bool is_grouped = cell.text.ends_with(".000");
  if (size < 0 || size > 1e18 || size != std::floor(size) || is_grouped)
    throw InputError(cell.where, "expected a whole number of bytes, with no separator between thousands");
  return Bytes(size);
}

class Table {
 public:
  explicit Table(Recording& recording) : recording_(recording) {}

  void read(const CsvLine& line) {
    if (!column_indices_) return find_columns(line);
    const auto cell = [&](std::size_t column) {
      return column_indices_->at(column) < line.size() ? line[column_indices_->at(column)]
                                                       : CsvCell{"", line.back().where};
    };
    const auto action = lower_case(cell(0).text);
    const bool frees = action == "free";
    if (!frees && action != "alloc") throw InputError(cell(0).where, "the action must be alloc or free");
    const Bytes size = frees ? Bytes() : parse_size(cell(2));
    const auto [block, is_new] = allocated_blocks_.try_emplace(cell(1).text, ++labels_);
    if (is_new == frees)
      throw InputError(cell(1).where,
                       frees ? "this block is not allocated" : "this block is already allocated");
    recording_.spool.append(0, {op::GpuMemory{block->second, size, 0, frees}, line.front().where});
    if (frees) allocated_blocks_.erase(block);
  }

  bool is_empty() const { return labels_ == 0; }

 private:
  void find_columns(const CsvLine& line) {
    std::array<std::size_t, columns.size()> indices{};
    std::ranges::transform(columns, indices.begin(), [&](std::string_view name) {
      return std::ranges::find(line, name, [](const CsvCell& cell) { return lower_case(cell.text); }) -
             line.begin();
    });
    if (std::ranges::count(indices, line.size()) > 1) return;
    if (const auto* missing = std::ranges::find(indices, line.size()); missing != indices.end())
      throw InputError(line.front().where, "a table of allocations needs the column " +
                                               std::string(columns.at(missing - indices.begin())));
    column_indices_ = indices;
  }

  Recording& recording_;
  std::optional<std::array<std::size_t, columns.size()>> column_indices_;
  std::map<std::string, Label> allocated_blocks_;
  Label labels_ = 0;
};

}  // namespace

bool is_allocation_table(const std::filesystem::path& /*path*/, std::string_view first_bytes) {
  return detect_separator(first_bytes).has_value();
}

std::unique_ptr<Program> read_allocation_table(const std::vector<std::filesystem::path>& files) {
  if (files.size() > 1)
    throw InputError(Location::whole_file(files[1]),
                     "a table of allocations must be the only file of the trace");
  auto recording = std::make_unique<Recording>(Pairing::Unpaired::keep);
  recording->world() = Communicator::world(1);
  std::ifstream lines(files.front());
  Table table(*recording);
  each_csv_line(lines, Source::keep({.name = files.front()}),
                detect_separator(read_head(files.front())).value(),
                [&](const CsvLine& line) { table.read(line); });
  if (table.is_empty()) throw InputError(Location::whole_file(files.front()), "the table has no rows");
  recording->finish({.job = {1, true}, .read_from = files});
  return recording;
}

}  // namespace forerun::traces
