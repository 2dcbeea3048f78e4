#include <fmt/core.h>

#include <algorithm>

#include "core/text.hpp"
#include "report/table.hpp"
#include "report/trace/outputs.hpp"
#include "traces/native/converted.hpp"
#include "traces/native/process_rank_map.hpp"

namespace forerun::report {
namespace {

using namespace traces::native;

std::string value_of(Kind kind, std::string_view name, Field field) {
  constexpr std::array<std::string_view, 13> amounts{
      "time",          "flops",  "memory", "bytes",  "offset",     "blocks",     "stripe_size",
      "recorded_time", "amount", "size",   "buffer", "read_sieve", "write_sieve"};
  if (name == "kind")
    return std::string(name_of(static_cast<CollectiveKind>(field % kind_on_gpu))) +
           (field < kind_on_gpu ? "" : " on GPUs");
  if (kind == Kind::kernel && name == "precision" && field > 0 && field < precisions)
    return std::string(name_of(static_cast<Precision>(field)));
  return field < none && std::ranges::count(amounts, name) > 0 ? fmt::format("{}", to_amount(field))
                                                               : std::to_string(field);
}

std::string line_of(const Record& record) {
  std::vector<std::string_view> names;
  split_words(layouts.at(static_cast<std::size_t>(record.kind)), names);
  if (!names.back().ends_with("...")) names.emplace_back("more...");  // fields of a later release
  std::string line(names.front());
  for (std::size_t at = 0; at < record.fields.size(); ++at) {
    auto name = names[std::min(at + 1, names.size() - 1)];
    name = name.substr(0, name.find_first_of(".?"));
    line += at + 1 < names.size() ? fmt::format(" {}=", name) : ",";
    line += value_of(record.kind, name, record.fields[at]);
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

void dump_recording(const ProgramFacts& facts, std::optional<Rank> only, std::ostream& out) {
  const Archive archive(facts.read_from);
  const ProcessRankMap cast(archive);
  out << "# In brackets, microseconds: of compute and off the CPU before the call, and in it.\n";
  for (Rank rank = 0; rank < std::ssize(cast.ranks); ++rank) {
    if (only.value_or(rank) != rank) continue;
    out << "rank number=" << rank << '\n';
    for (const Process* process : cast.ranks[rank].processes)
      Archive::read(*process->part, [&](const Record& record) { out << line_of(record); });
  }
}

}  // namespace

void dump(Program& program, const ProgramFacts& facts, std::optional<Rank> only, std::ostream& out) {
  if (facts.recorded && !facts.is_changed) return dump_recording(facts, only, out);
  bool is_shown = true;
  write_converted(program, facts, [&](const Record& record) {
    if (record.kind == Kind::rank) is_shown = only.value_or(record.fields[0]) == record.fields[0];
    if (is_shown || record.kind == Kind::communicator || record.kind == Kind::file) out << line_of(record);
  });
}

}  // namespace forerun::report
