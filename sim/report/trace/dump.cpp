#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"
#include "report/table.hpp"
#include "report/trace/outputs.hpp"
#include "traces/native/converted.hpp"
#include "traces/native/format/layouts.hpp"
#include "traces/native/process_rank_map.hpp"

namespace forerun::report {
namespace {

using namespace traces::native;

std::string field_text(const RecordLayout::FieldName& field, Field value) {
  if (field.name == "kind")
    return std::string(name_of(static_cast<CollectiveKind>(value % kind_on_gpu))) +
           (value < kind_on_gpu ? "" : " on GPUs");
  if (field.name == "precision" && value > 0 && value < precisions)
    return std::string(name_of(static_cast<Precision>(value)));
  return value < none && field.is_amount ? fmt::format("{}", to_amount(value)) : std::to_string(value);
}

std::string format_record(const Record& record) {
  auto [name, fields, required_fields, ends_in_list] = *layout_of(static_cast<Field>(record.kind));
  if (!ends_in_list) fields.push_back({"more", false});  // fields that a later release has added
  std::string line(name);
  for (std::size_t i = 0; i < record.fields.size(); ++i) {
    const auto& field = fields[std::min(i, fields.size() - 1)];
    line += (i < fields.size() ? fmt::format(" {}=", field.name) : ",") + field_text(field, record.fields[i]);
  }
  if (!record.text.empty()) line += " \"" + printable(std::string(record.text)) + "\"";
  if (record.site != 0) line += fmt::format(" site={}", record.site);
  if (const auto& timing = record.timing) {
    const auto microseconds = [](Ticks time) { return to_seconds(time).value() * 1e6; };
    line += fmt::format(" [{:.1f} {:.1f} {:.1f}]", microseconds(timing->compute),
                        microseconds(timing->off_cpu), microseconds(timing->call));
  }
  return line + "\n";
}

void dump_recording(const ProgramFacts& facts, std::optional<Rank> only_rank, std::ostream& out) {
  const Archive archive(facts.read_from);
  const ProcessRankMap rank_map(archive);
  out << "# Times in brackets are in microseconds: compute before the call, time off the CPU before it, and "
         "the call itself.\n";
  for (Rank rank = 0; rank < std::ssize(rank_map.ranks); ++rank) {
    if (only_rank.value_or(rank) != rank) continue;
    out << "rank number=" << rank << '\n';
    for (const Process* process : rank_map.ranks[rank].processes)
      Archive::read(*process->part, [&](const Record& record) { out << format_record(record); });
  }
}

}  // namespace

void dump(Program& program, const ProgramFacts& facts, std::optional<Rank> only_rank, std::ostream& out) {
  if (facts.recorded && !facts.is_changed) return dump_recording(facts, only_rank, out);
  bool is_shown = true;
  write_converted(program, facts, [&](const Record& record) {
    if (record.kind == Kind::rank) is_shown = only_rank.value_or(record.fields[0]) == record.fields[0];
    if (is_shown || record.kind == Kind::communicator || record.kind == Kind::file)
      out << format_record(record);
  });
}

}  // namespace forerun::report
