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
std::optional<char> separator_of(std::string_view head) {
  std::istringstream lines(lower_case(head));
  for (std::string line; std::getline(lines, line);) {
    std::erase_if(line, [](char letter) { return letter == '"' || letter == ' ' || letter == '\r'; });
    for (const char separator : {',', ';', '\t'}) {
      const auto holds = [&](std::string_view name) {
        return (separator + line + separator).find(separator + std::string(name) + separator) !=
               std::string::npos;
      };
      if (std::ranges::count_if(columns, holds) >= 2) return separator;
    }
  }
  return std::nullopt;
}

// A size that ends in ".000" is refused, because "512.000" means 512,000 in some countries.
Bytes size_in(const CsvCell& cell) {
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
    if (!places_) return find_columns(line);
    const auto cell = [&](std::size_t column) {
      return places_->at(column) < line.size() ? line[places_->at(column)] : CsvCell{"", line.back().where};
    };
    const auto action = lower_case(cell(0).text);
    const bool frees = action == "free";
    if (!frees && action != "alloc") throw InputError(cell(0).where, "the action must be alloc or free");
    const Bytes size = frees ? Bytes() : size_in(cell(2));
    const auto [block, is_new] = live_.try_emplace(cell(1).text, ++labels_);
    if (is_new == frees)
      throw InputError(cell(1).where,
                       frees ? "this block is not allocated" : "this block is already allocated");
    recording_.spool.append(0, {op::GpuMemory{block->second, size, 0, frees}, line.front().where});
    if (frees) live_.erase(block);
  }

  bool is_empty() const { return labels_ == 0; }

 private:
  void find_columns(const CsvLine& line) {
    std::array<std::size_t, columns.size()> places{};
    std::ranges::transform(columns, places.begin(), [&](std::string_view name) {
      return std::ranges::find(line, name, [](const CsvCell& cell) { return lower_case(cell.text); }) -
             line.begin();
    });
    if (std::ranges::count(places, line.size()) > 1) return;
    if (const auto* lacking = std::ranges::find(places, line.size()); lacking != places.end())
      throw InputError(line.front().where, "a table of allocations needs the column " +
                                               std::string(columns.at(lacking - places.begin())));
    places_ = places;
  }

  Recording& recording_;
  std::optional<std::array<std::size_t, columns.size()>> places_;
  std::map<std::string, Label> live_;
  Label labels_ = 0;
};

}  // namespace

bool is_allocation_table(const std::filesystem::path& /*path*/, std::string_view head) {
  return separator_of(head).has_value();
}

std::unique_ptr<Program> read_allocation_table(const std::vector<std::filesystem::path>& files) {
  if (files.size() > 1)
    throw InputError(Location::whole_file(files[1]),
                     "a table of allocations must be the only file of the trace");
  auto recording = std::make_unique<Recording>(Pairing::Unpaired::keep);
  recording->world() = Communicator::world(1);
  std::ifstream lines(files.front());
  Table table(*recording);
  each_csv_line(lines, Source::keep({.name = files.front()}), separator_of(read_head(files.front())).value(),
                [&](const CsvLine& line) { table.read(line); });
  if (table.is_empty()) throw InputError(Location::whole_file(files.front()), "the table has no rows");
  recording->finish({.job = {1, true}, .read_from = files});
  return recording;
}

}  // namespace forerun::traces
